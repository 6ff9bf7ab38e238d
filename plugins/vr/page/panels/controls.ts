// A slider for each wheel and lever, and an editor or button for whatever else the model marks as operable.

import type {Run} from "../run/run.js";
import type {Control} from "../time/stage.js";
import {byId, fill, make} from "./dom.js";
import {editorOf, showValues} from "./inspector.js";

/** Milliseconds between the commands of a slider. */
const commandInterval = 100;

function sliderOf(run: Run, {sets, label, low, high}: Pick<Control, "sets" | "label" | "low" | "high">): HTMLElement {
    const slider = make("input", {type: "range", ariaLabel: label, name: sets, disabled: !run.maySet(sets)});
    Object.assign(slider, {min: Math.min(low, high), max: Math.max(low, high), step: Math.abs(high - low) / 120});
    let timer = 0;
    slider.oninput = () => {
        const value = (): number => Number(slider.dataset.wanted);
        slider.dataset.wanted = slider.value;
        timer ||= window.setTimeout(() => {
            timer = 0;
            run.command("set", sets, value(), true);
        }, commandInterval);
    };
    const reading = make("span");
    reading.dataset.path = sets;
    return make("tr", {}, make("th", {}, label), make("td", {}, slider), make("td", {}, reading));
}

function rowOf(run: Run, path: string): HTMLElement {
    const member = run.members.get(path);
    const input = member ? editorOf(run, path, member) : make("button", {onclick: () => run.command("call", path)}, "Press");
    input.toggleAttribute("disabled", !run.maySet(path));
    return make("tr", {}, make("th", {}, path), make("td", {colSpan: 2}, input));
}

export function setUpControls(run: Run): void {
    const update = (): void => {
        const controls = (run.playback.newest?.controls ?? []).map(({sets, label, low, high}) => ({sets, label, low, high, may: run.maySet(sets)}));
        const others = (run.hello?.operable ?? []).filter((path) => !controls.some((control) => control.sets === path));
        run.follow("controls", [...controls.map((control) => control.sets), ...others]);
        byId("controls").hidden = controls.length + others.length === 0;
        fill(byId("sliders"), controls, (control) => sliderOf(run, control));
        fill(byId("operable"), others.map((path) => ({path, known: run.members.has(path), may: run.maySet(path)})), ({path}) => rowOf(run, path));
        showValues(run, byId("controls"));
        for (const slider of byId("sliders").querySelectorAll("input")) {
            if (!slider.matches(":active")) slider.valueAsNumber = Number(run.values.get(slider.name) ?? 0);
        }
    };
    for (const topic of ["stage", "status", "values"] as const) run.on(topic, update);
}
