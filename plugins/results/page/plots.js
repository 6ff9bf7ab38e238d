// Draws the plots of a report. All text reaches it through the page's attributes, and goes only to canvases and
// textContent.

/** @typedef {{button: HTMLElement, readout: HTMLElement, points: Float64Array, upper: Float64Array, colour: string,
 *     isLimit: boolean}} Line A band has `upper` points too. */
/** @typedef {{low: number, high: number}} Range */

const margin = {left: 78, right: 14, top: 10, bottom: 24};

/**
 * @param {ParentNode} parent
 * @param {string} selector
 * @returns {HTMLElement[]}
 */
function all(parent, selector) {
    return /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
}

/**
 * @param {string} name
 * @returns {string}
 */
function themeColour(name) {
    return getComputedStyle(document.documentElement).getPropertyValue(name);
}

/**
 * @param {string} text Pairs of time and value, as doubles in base64.
 * @returns {Float64Array}
 */
function decode(text) {
    const binary = atob(text);
    const bytes = new Uint8Array(binary.length);
    for (let i = 0; i < binary.length; ++i) bytes[i] = binary.charCodeAt(i);
    return new Float64Array(bytes.buffer);
}

/**
 * @param {Float64Array} points
 * @param {number} time
 * @returns {number} The number of the point that holds at that time; -1 before the first.
 */
function pointAt(points, time) {
    let first = 0;
    for (let end = points.length / 2; first < end;) {
        const middle = (first + end) >> 1;
        if (points[2 * middle] <= time) first = middle + 1;
        else end = middle;
    }
    return first - 1;
}

/**
 * @param {Range} range
 * @param {number} wanted
 * @returns {[number, string][]} Round values in the range, with their labels.
 */
function ticksIn({low, high}, wanted) {
    const rough = (high - low) / wanted;
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
    const size = Math.max(Math.abs(low), Math.abs(high));
    const order = Math.floor(Math.log10(step) + 1e-9);
    /** @type {[number, string][]} */
    const ticks = [];
    for (let i = 0; i <= wanted && (Math.ceil(low / step) + i) * step <= high; ++i) {
        const value = (Math.ceil(low / step) + i) * step;
        const digits = Math.min(Math.max(Math.floor(Math.log10(size)) - order, 0), 16);
        const plain = size < 1e7 && size >= 1e-4;
        ticks.push([value, value === 0 ? "0" : plain ? value.toFixed(Math.min(Math.max(-order, 0), 20)) : value.toExponential(digits)]);
    }
    return ticks;
}

/** The stretch of time that all plots show, and where the pointer is in it. */
class Timeline {
    /** @param {HTMLElement} element */
    constructor(element) {
        const low = Number(element.dataset.start);
        /** @type {Range} */
        this.whole = {low, high: Math.max(Number(element.dataset.end), low + 1e-9)};
        this.shown = this.whole;
        this.markers = all(element, ".marker").map((each) => ({
            time: Number(each.getAttribute("value")),
            label: each.title,
            colour: each.classList.contains("bad") ? "--bad" : "--faint",
        }));
        /** @type {number | null} */
        this.cursor = null;
        /** @type {number | null} Where a drag has started. */
        this.anchor = null;
        /** @type {Plot[]} */
        this.plots = [];
        this.readout = all(element, "#cursor")[0];
        this.reset = all(element, "#whole")[0];
        this.reset.addEventListener("click", () => this.show(this.whole.low, this.whole.high));
        this.pending = false;
    }

    /**
     * @param {number} low
     * @param {number} high
     */
    show(low, high) {
        const span = Math.min(Math.max(high - low, 1e-8, this.whole.high * 1e-13), this.whole.high - this.whole.low);
        const start = Math.max(Math.min(low, this.whole.high - span), this.whole.low);
        this.shown = {low: start, high: start + span};
        this.reset.toggleAttribute("disabled", span === this.whole.high - this.whole.low);
        this.repaint();
    }

    /** Has the plots drawn afresh. */
    repaint() {
        for (const plot of this.plots) plot.isStale = true;
        this.update();
    }

    update() {
        if (this.pending) return;
        this.pending = true;
        requestAnimationFrame(() => this.draw());
    }

    draw() {
        this.pending = false;
        const digits = Math.min(Math.max(3 - Math.floor(Math.log10(this.shown.high - this.shown.low)), 0), 9);
        this.readout.textContent = this.cursor === null ? "" : `t = ${this.cursor.toFixed(digits)} s`;
        for (const plot of this.plots) plot.draw();
    }
}

class Plot {
    /**
     * @param {HTMLElement} figure
     * @param {Timeline} timeline
     */
    constructor(figure, timeline) {
        this.timeline = timeline;
        this.canvas = /** @type {HTMLCanvasElement} */ (all(figure, "canvas")[0]);
        this.picture = document.createElement("canvas");  // without the cursor, so that moving that is quick
        this.isStale = true;
        this.unit = figure.dataset.unit ?? "";
        this.levels = all(figure, ".level").map((each) => each.getAttribute("value") ?? "");
        /** @type {Line[]} */
        this.lines = all(figure, ".line").map((button, index) => {
            const isLimit = button.classList.contains("limit");
            const colour = button.dataset.colour ?? (isLimit ? "--faint" : `--line${index % 6}`);
            button.style.setProperty("--colour", `var(${colour})`);
            button.addEventListener("click", () => {
                button.setAttribute("aria-pressed", String(button.getAttribute("aria-pressed") !== "true"));
                timeline.repaint();
            });
            const [points, upper] = [decode(button.dataset.points ?? ""), decode(button.dataset.upper ?? "")];
            return {button, readout: all(button, "output")[0], points, upper, colour, isLimit};
        });
        this.listen();
    }

    get width() {
        return this.canvas.clientWidth - margin.left - margin.right;
    }

    get height() {
        return this.canvas.clientHeight - margin.top - margin.bottom;
    }

    /**
     * @param {number} time
     * @returns {number}
     */
    xOf(time) {
        const {low, high} = this.timeline.shown;
        return margin.left + this.width * (time - low) / (high - low);
    }

    /**
     * @param {MouseEvent} event
     * @returns {number}
     */
    timeOf(event) {
        const {low, high} = this.timeline.shown;
        return low + (high - low) * Math.min(Math.max((event.offsetX - margin.left) / this.width, 0), 1);
    }

    listen() {
        const {canvas, timeline} = this;
        canvas.addEventListener("pointerdown", (event) => {
            if (event.button !== 0) return;
            canvas.setPointerCapture(event.pointerId);
            timeline.anchor = timeline.cursor = this.timeOf(event);
        });
        canvas.addEventListener("pointermove", (event) => {
            timeline.cursor = this.timeOf(event);
            if (timeline.anchor !== null && event.shiftKey) {
                const shift = timeline.anchor - timeline.cursor;
                timeline.show(timeline.shown.low + shift, timeline.shown.high + shift);
                timeline.cursor = timeline.anchor;
            }
            timeline.update();
        });
        canvas.addEventListener("pointerup", (event) => {
            const [from, to] = [timeline.anchor, this.timeOf(event)];
            timeline.anchor = null;
            if (from === null || event.shiftKey || Math.abs(this.xOf(from) - this.xOf(to)) < 4) return;
            timeline.show(Math.min(from, to), Math.max(from, to));
            timeline.cursor = this.timeOf(event);
        });
        for (const name of ["pointerleave", "pointercancel"]) {
            canvas.addEventListener(name, () => {
                timeline.anchor = timeline.cursor = null;
                timeline.update();
            });
        }
        canvas.addEventListener("dblclick", () => timeline.show(timeline.whole.low, timeline.whole.high));
        canvas.addEventListener("wheel", (event) => {
            if (!event.ctrlKey && !event.metaKey) return;
            event.preventDefault();
            const [at, factor] = [this.timeOf(event), Math.exp(Math.sign(event.deltaY) * 0.25)];
            timeline.show(at + (timeline.shown.low - at) * factor, at + (timeline.shown.high - at) * factor);
        }, {passive: false});
    }

    /**
     * @param {Line} line
     * @returns {Float64Array} Its points that hold in the shown stretch.
     */
    shownPoints({points, button}) {
        if (button.getAttribute("aria-pressed") !== "true") return points.subarray(0, 0);
        const {low, high} = this.timeline.shown;
        return points.subarray(2 * Math.max(pointAt(points, low), 0), 2 * pointAt(points, high) + 2);
    }

    /** @returns {Range} */
    valueRange() {
        if (this.levels.length > 0) return {low: -0.25, high: this.levels.length - 0.75};
        let [low, high] = [Infinity, -Infinity];
        for (const points of this.lines.flatMap((line) => [this.shownPoints(line), this.shownPoints({...line, points: line.upper})])) {
            for (let i = 1; i < points.length; i += 2) {
                if (!Number.isFinite(points[i])) continue;
                low = Math.min(low, Math.max(points[i], -1e306));
                high = Math.max(high, Math.min(points[i], 1e306));
            }
        }
        if (low > high) return {low: 0, high: 1};
        const room = high - low > Math.abs(high) * 1e-13 ? (high - low) * 0.06 : Math.abs(high) * 0.05 || 1;
        return {low: low - room, high: high + room};
    }

    /**
     * @param {CanvasRenderingContext2D} pen
     * @param {Range} range
     * @param {(value: number) => number} yOf
     */
    paintAxes(pen, range, yOf) {
        pen.font = `11px ${getComputedStyle(this.canvas).fontFamily}`;
        const rule = themeColour("--rule");
        const faint = themeColour("--faint");
        /** @type {[number, string][]} */
        const levels = this.levels.map((name, index) => [index, name]);
        pen.textAlign = "right";
        pen.textBaseline = "middle";
        for (const [value, label] of levels.length > 0 ? levels : ticksIn(range, 7)) {
            pen.fillStyle = rule;
            pen.fillRect(margin.left, Math.round(yOf(value)), this.width, 1);
            pen.fillStyle = faint;
            pen.fillText(label, margin.left - 8, yOf(value), margin.left - (this.unit ? 22 : 8));
        }
        pen.textAlign = "center";
        for (const [time, label] of ticksIn(this.timeline.shown, Math.max(Math.floor(this.width / 75), 2))) {
            pen.fillStyle = rule;
            pen.fillRect(Math.round(this.xOf(time)), margin.top, 1, this.height);
            pen.fillStyle = faint;
            const rightmost = this.canvas.clientWidth - pen.measureText(`${label} s`).width / 2;
            pen.fillText(`${label} s`, Math.min(this.xOf(time), rightmost), margin.top + this.height + 13);
        }
        pen.save();
        pen.rotate(-Math.PI / 2);
        pen.fillText(this.unit, -margin.top - this.height / 2, 8);
        pen.restore();
    }

    /**
     * Values hold until the next point. Points in one column of pixels become one stroke from lowest to highest.
     * @param {CanvasRenderingContext2D} pen
     * @param {Line} line
     * @param {(value: number) => number} yOf
     */
    paintLine(pen, line, yOf) {
        const points = this.shownPoints(line);
        pen.beginPath();
        let last = NaN;
        for (let i = 0; i < points.length;) {
            const x = Math.max(this.xOf(points[i]), 0);
            if (!Number.isNaN(last)) pen.lineTo(x, last);
            let [top, bottom] = Number.isNaN(last) ? [Infinity, -Infinity] : [last, last];
            do {
                last = yOf(points[i + 1]);
                if (!Number.isNaN(last)) [top, bottom] = [Math.min(top, last), Math.max(bottom, last)];
                i += 2;
            } while (i < points.length && this.xOf(points[i]) < x + 0.5);
            if (top > bottom) continue;
            pen.moveTo(x, top);
            pen.lineTo(x, bottom);
            if (!Number.isNaN(last)) pen.moveTo(x, last);
        }
        if (!Number.isNaN(last)) pen.lineTo(margin.left + this.width, last);
        pen.strokeStyle = themeColour(line.colour);
        pen.lineWidth = line.isLimit || line.upper.length > 0 ? 1 : 1.5;
        pen.lineCap = "round";
        pen.setLineDash(line.isLimit ? [4, 4] : []);
        pen.stroke();
    }

    /**
     * @param {CanvasRenderingContext2D} pen
     * @param {Line} line
     * @param {(value: number) => number} yOf
     */
    paintBand(pen, line, yOf) {
        const [lower, upper] = [this.shownPoints(line), this.shownPoints({...line, points: line.upper})];
        const times = [...lower, ...upper].filter((_, i) => i % 2 === 0).sort((a, b) => a - b);
        pen.beginPath();
        times.forEach((time, i) => {
            const [left, right] = [time, times[i + 1] ?? this.timeline.shown.high].map((each) => Math.max(this.xOf(each), 0));
            const [bottom, top] = [lower, upper].map((points) => yOf(points[2 * pointAt(points, time) + 1]));
            pen.rect(left, top, right - left, bottom - top);
        });
        pen.fillStyle = themeColour(line.colour);
        pen.globalAlpha = 0.2;
        pen.fill();
        pen.globalAlpha = 1;
        this.paintLine(pen, {...line, points: line.upper}, yOf);
    }

    paint() {
        for (const canvas of [this.canvas, this.picture]) {
            canvas.width = this.canvas.clientWidth * devicePixelRatio;
            canvas.height = this.canvas.clientHeight * devicePixelRatio;
        }
        const pen = /** @type {CanvasRenderingContext2D} */ (this.picture.getContext("2d"));
        pen.scale(devicePixelRatio, devicePixelRatio);
        const range = this.valueRange();
        const height = this.height;
        /** @type {(value: number) => number} */
        const yOf = (value) => margin.top + height * Math.min(Math.max((range.high - value) / (range.high - range.low), -1), 2);
        this.paintAxes(pen, range, yOf);
        pen.rect(margin.left - 1, 0, this.width + 3, margin.top + height + 1);
        pen.clip();
        for (const line of this.lines) {
            if (line.upper.length > 0) this.paintBand(pen, line, yOf);
            this.paintLine(pen, line, yOf);
        }
        this.paintMarkers(pen);
    }

    /**
     * The first plot shows their labels, each in the highest row that has room.
     * @param {CanvasRenderingContext2D} pen
     */
    paintMarkers(pen) {
        /** @type {Range[][]} */
        const rows = [];
        pen.textAlign = "left";
        for (const {time, label, colour} of this.timeline.markers) {
            const x = this.xOf(time);
            pen.fillStyle = themeColour(colour);
            pen.fillRect(Math.round(x), 0, 1, margin.top + this.height);
            if (this !== this.timeline.plots[0] || x < margin.left || x > margin.left + this.width) continue;
            const width = pen.measureText(label).width;
            const low = x + width + 5 > margin.left + this.width ? x - width - 4 : x + 5;
            let row = 0;
            while (rows[row]?.some((taken) => low < taken.high && taken.low < low + width + 4)) ++row;
            (rows[row] ??= []).push({low, high: low + width + 4});
            if (row < 8) pen.fillText(label, low, 6 + 13 * row);
        }
    }

    /**
     * @param {number | undefined} value
     * @returns {string}
     */
    describe(value) {
        if (value === undefined || Number.isNaN(value)) return "undefined";
        return this.levels[value] ?? `${Number(value.toPrecision(7))} ${this.unit}`;
    }

    draw() {
        const box = this.canvas.getBoundingClientRect();
        if (box.bottom < -2 * innerHeight || box.top > 3 * innerHeight || this.width <= 0) return;
        if (this.isStale) this.paint();
        this.isStale = false;
        const {cursor, anchor} = this.timeline;
        const pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
        pen.resetTransform();
        pen.globalAlpha = 1;
        pen.clearRect(0, 0, this.canvas.width, this.canvas.height);
        pen.drawImage(this.picture, 0, 0);
        for (const {points, upper, readout} of this.lines) {
            const ends = upper.length > 0 ? [points, upper] : [points];
            readout.textContent = cursor === null ? "" : ends.map((end) => this.describe(end[2 * pointAt(end, cursor) + 1])).join(" to ");
        }
        if (cursor === null) return;
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.fillStyle = themeColour("--faint");
        pen.fillRect(Math.round(this.xOf(cursor)), margin.top, 1, this.height);
        pen.globalAlpha = 0.2;
        if (anchor !== null) pen.fillRect(this.xOf(anchor), margin.top, this.xOf(cursor) - this.xOf(anchor), this.height);
    }
}

for (const element of all(document, "#timeline")) {
    const timeline = new Timeline(element);
    timeline.plots = all(document, ".plot").map((figure) => new Plot(figure, timeline));
    for (const link of all(document, "a.time")) {
        const reach = (timeline.whole.high - timeline.whole.low) / 20;
        link.addEventListener("click", () => timeline.show(Number(link.dataset.time) - reach, Number(link.dataset.time) + reach));
    }
    addEventListener("scroll", () => timeline.update());
    addEventListener("resize", () => timeline.repaint());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => timeline.repaint());
    timeline.draw();
}
