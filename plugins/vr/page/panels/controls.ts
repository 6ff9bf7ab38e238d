// A slider for each wheel and lever, and an editor or button for whatever else the model marks as operable.

import {labelOf, plainPath} from "../run/protocol.js";
import type {Run} from "../run/run.js";
import {byId, fill, make} from "./dom.js";
import {editorOf, showValues} from "./inspector.js";

/** Milliseconds between the commands of a slider. */
const commandInterval = 100;

interface Slider {
    sets: string;
    label: string;
    range: [least: number, most: number];
    may: boolean;
}

/** For each slider, how many of its commands are still to be sent or answered. Until then it stays where it was put. */
const unanswered = new WeakMap<HTMLInputElement, number>();

function showSlider(run: Run, slider: HTMLInputElement): void {
    const value = run.values.get(slider.name);
    if (typeof value === "number" && !unanswered.get(slider) && !slider.matches(":active")) slider.valueAsNumber = value;
}

function sliderOf(run: Run, {sets, label, range: [min, max], may}: Slider): HTMLElement {
    const slider = make("input", {type: "range", ariaLabel: label, name: sets, disabled: !may});
    Object.assign(slider, {min, max, step: (max - min) / 120});
    const count = (change: number): unknown => unanswered.set(slider, (unanswered.get(slider) ?? 0) + change);
    let isWaiting = false;
    const send = async (): Promise<void> => {
        isWaiting = false;
        await run.command("set", sets, slider.valueAsNumber, true);
        count(-1);
        showSlider(run, slider);
    };
    slider.oninput = () => {
        if (isWaiting) return;
        isWaiting = true;
        count(1);
        setTimeout(() => void send(), commandInterval);
    };
    const reading = make("span");
    reading.dataset.path = sets;
    return make("tr", {}, make("th", {}, label), make("td", {}, slider), make("td", {}, reading));
}

function rowOf(run: Run, path: string): HTMLElement {
    const member = run.members.get(path);
    const input = member ? editorOf(run, path, member) : make("button", {onclick: () => void run.command("call", path)}, "Press");
    input.toggleAttribute("disabled", !run.maySet(path));
    return make("tr", {}, make("th", {}, plainPath(path)), make("td", {colSpan: 2}, input));
}

export function setUpControls(run: Run): void {
    const update = (): void => {
        const controls = (run.playback.newest?.controls ?? []).map((control): Slider =>
            ({sets: control.sets, label: labelOf(control), range: run.rangeOf(control), may: run.maySet(control.sets)}));
        const others = (run.hello?.operable ?? []).filter((path) => !controls.some((control) => control.sets === path));
        run.follow("controls", [...controls.map((control) => control.sets), ...others]);
        byId("controls").hidden = controls.length + others.length === 0;
        fill(byId("sliders"), controls, (control) => sliderOf(run, control));
        fill(byId("operable"), others.map((path) => ({path, known: run.members.has(path), may: run.maySet(path)})), ({path}) => rowOf(run, path));
        showValues(run, byId("controls"));
        for (const slider of byId("sliders").querySelectorAll("input")) showSlider(run, slider);
    };
    for (const topic of ["stage", "status", "watching", "values"] as const) run.on(topic, update);
}
