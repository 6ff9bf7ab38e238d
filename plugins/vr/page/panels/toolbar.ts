// The run's name, state and time, and the buttons that drive it.

import type {Run} from "../run/run.js";
import {byId, make, secondsText, setText} from "./dom.js";

/** What keeps the run from going on as usual, or "". */
export function noticeOf(run: Run): string {
    if (run.mismatch) return run.mismatch;
    if (run.refusal) return `Refused: ${run.refusal}`;
    const {state, failure, reviewing} = run.status ?? {state: "running"};
    const isOver = state === "finished" || state === "failed";
    if (!run.isConnected && !isOver) return `${run.parting || "The simulator does not answer"}. Connecting again…`;
    if (reviewing && !isOver) return state === "paused" ? "Paused in a review" : "Reviewing";
    return {running: "", paused: "Paused", finished: "Finished", failed: `Failed: ${failure ?? ""}`}[state];
}

export function setUpToolbar(run: Run): void {
    const speed = byId<HTMLSelectElement>("speed");
    for (const type of ["run", "pause", "step"]) byId(type).onclick = () => void run.ask({type});
    speed.onchange = () => void run.ask({type: "speed", factor: Number(speed.value)});
    byId<HTMLInputElement>("login-name").value = new URLSearchParams(location.search).get("name") ?? "";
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
        byId("login").hidden = run.refusal === "";
        setText(byId("refusal"), `Cannot join: ${run.refusal}.`);
        byId<HTMLButtonElement>("run").disabled = byId<HTMLButtonElement>("step").disabled = !isConnected || status?.state !== "paused";
        byId<HTMLButtonElement>("pause").disabled = !isConnected || status?.state !== "running";
        if (!status) return;
        setText(byId("time"), secondsText(status.time) + (status.stop === null ? "" : ` of ${status.stop} s`));
        const factor = String(status.speed);
        if (![...speed.options].some((option) => option.value === factor)) speed.add(make("option", {value: factor}, `× ${factor}`));
        if (document.activeElement !== speed) speed.value = factor;
    });
}
