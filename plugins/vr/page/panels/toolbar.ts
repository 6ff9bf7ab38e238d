// The run's name, state and time, and the buttons that drive it.

import type {Run} from "../run/run.js";
import {byId, make, secondsText, setText} from "./dom.js";

/** What keeps the run from moving, or "". */
export function noticeOf(run: Run): string {
    const {state, failure} = run.status ?? {state: "running"};
    const isOver = state === "finished" || state === "failed";
    if (!run.isConnected && !isOver) return run.hello ? `Connecting again… ${run.parting}`.trim() : "Connecting…";
    return {running: "", paused: "Paused", finished: "Finished", failed: `Failed: ${failure ?? ""}`}[state];
}

export function setUpToolbar(run: Run): void {
    const speed = byId<HTMLSelectElement>("speed");
    for (const type of ["run", "pause", "step"]) byId(type).onclick = () => void run.ask({type});
    speed.onchange = () => void run.ask({type: "speed", factor: Number(speed.value)});
    run.on("hello", () => {
        const {model = "", name = "", role = ""} = run.hello ?? {};
        document.title = `${model} · vtb`;
        setText(byId("model"), model);
        setText(byId("role"), name ? `${name} (${role})` : role);
        byId("driving").hidden = role !== "instructor";
    });
    run.on("status", () => {
        const {status, isConnected} = run;
        setText(byId("state"), noticeOf(run) || "Running");
        byId("state").className = isConnected ? (status?.state ?? "") : "failed";
        byId("login").hidden = run.hello !== null;
        byId<HTMLButtonElement>("run").disabled = byId<HTMLButtonElement>("step").disabled = !isConnected || status?.state !== "paused";
        byId<HTMLButtonElement>("pause").disabled = !isConnected || status?.state !== "running";
        if (!status) return;
        setText(byId("time"), secondsText(status.time) + (status.stop === null ? "" : ` of ${status.stop} s`));
        const factor = String(status.speed);
        if (![...speed.options].some((option) => option.value === factor)) speed.add(make("option", {value: factor}, `× ${factor}`));
        if (document.activeElement !== speed) speed.value = factor;
    });
}
