// Values over simulated time, from when each plot was opened.

import {formatValue, plainPath} from "../run/protocol.js";
import type {Value} from "../run/protocol.js";
import type {Run} from "../run/run.js";
import {byId, make, setText} from "./dom.js";

const mostPoints = 4000;
const lineColours = ["#1f6fd6", "#e07b00", "#13946b", "#b03ba8"];

interface Point {
    time: number;
    /** One for each line: a vector has three. */
    numbers: number[];
}

function numbersOf(value: Value | undefined): number[] {
    const parts = Array.isArray(value) ? value.slice(0, lineColours.length) : [value];
    return parts.map((part) => (typeof part === "number" || typeof part === "boolean" ? Number(part) : NaN));
}

class Plot {
    points: Point[] = [];
    readonly canvas = make("canvas");
    readonly reading = make("span");

    record(time: number, value: Value | undefined): void {
        while ((this.points.at(-1)?.time ?? -Infinity) >= time) this.points.pop();
        if (this.points.push({time, numbers: numbersOf(value)}) > mostPoints) this.points.shift();
    }

    /** The last value holds until `now`. */
    draw(now: number): void {
        const {canvas, points} = this;
        const [width, height] = [canvas.clientWidth, canvas.clientHeight];
        Object.assign(canvas, {width: width * devicePixelRatio, height: height * devicePixelRatio});
        const context = canvas.getContext("2d");
        const all = points.flatMap((point) => point.numbers).filter(Number.isFinite);
        if (!context || all.length === 0) return;
        const [least, most] = [Math.min(...all), Math.max(...all)];
        const room = most > least ? 0 : Math.abs(most) / 10 || 1;
        const [low, high, start] = [least - room, most + room, points[0].time];
        const end = Math.max(now, points[points.length - 1].time, start + 1e-9);
        const box = {left: 62, right: width - 8, top: 8, bottom: height - 20};
        const x = (time: number): number => box.left + ((time - start) / (end - start)) * (box.right - box.left);
        const y = (value: number): number => box.bottom - ((value - low) / (high - low)) * (box.bottom - box.top);

        context.scale(devicePixelRatio, devicePixelRatio);
        Object.assign(context, {font: "11px system-ui, sans-serif", fillStyle: "#7c8696", strokeStyle: "#7c869655", textAlign: "right"});
        context.strokeRect(box.left, box.top, box.right - box.left, box.bottom - box.top);
        for (const value of [low, (low + high) / 2, high]) context.fillText(formatValue(value), box.left - 5, y(value) + 4);
        context.fillText(`${formatValue(end)} s`, box.right, height - 5);
        context.textAlign = "left";
        context.fillText(`${formatValue(start)} s`, box.left, height - 5);
        lineColours.forEach((colour, line) => {
            Object.assign(context, {strokeStyle: colour, lineWidth: 1.5});
            context.beginPath();
            points.forEach((point, index) => {
                const level = y(point.numbers[line]);
                context[Number.isFinite(points[index - 1]?.numbers[line]) ? "lineTo" : "moveTo"](x(point.time), level);
                context.lineTo(x(points[index + 1]?.time ?? end), level);
            });
            context.stroke();
        });
    }
}

export class Plots {
    private readonly plots = new Map<string, Plot>();
    private isStale = false;

    constructor(private readonly run: Run) {
        run.on("values", () => {
            for (const [path, plot] of this.plots) if (run.values.has(path)) plot.record(run.valuesTime, run.values.get(path));
            this.isStale = true;
        });
        run.on("rewound", () => {
            const kept = run.status?.course === 0 ? -Infinity : (run.status?.branchedAt ?? 0);
            for (const plot of this.plots.values()) plot.points = plot.points.filter((point) => point.time <= kept);
        });
        run.on("status", () => (this.isStale = true));
        new ResizeObserver(() => (this.isStale = true)).observe(byId("plots"));
    }

    add(path: string): void {
        if (this.plots.has(path)) return;
        const plot = new Plot();
        plot.record(this.run.status?.time ?? 0, this.run.values.get(path));
        const close = make("button", {ariaLabel: `Close the plot of ${plainPath(path)}`}, "×");
        const figure = make("figure", {}, make("figcaption", {}, make("b", {}, plainPath(path)), plot.reading, close), plot.canvas);
        close.onclick = () => {
            figure.remove();
            this.plots.delete(path);
            this.follow();
        };
        byId("plots").append(figure);
        this.plots.set(path, plot);
        this.follow();
    }

    draw(): void {
        if (!this.isStale) return;
        this.isStale = false;
        for (const [path, plot] of this.plots) {
            setText(plot.reading, this.run.reading(path));
            plot.draw(this.run.status?.time ?? 0);
        }
    }

    private follow(): void {
        this.run.follow("plots", [...this.plots.keys()]);
        this.isStale = true;
    }
}
