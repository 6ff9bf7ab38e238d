// Malfunctions, snapshots, rewinding, who is there, and the training report.

import type {Run} from "../run/run.js";
import {byId, fill, make, secondsText} from "./dom.js";

/** As docs/training.md describes it. */
type Entry = {time: number; kind: string; text: string; who?: string; refusal?: string; undone?: boolean};

/** Each client's actions have a column, beside one for alarms and failed checks. */
function tableOf(entries: readonly Entry[]): HTMLElement {
    const columns = [...new Set([undefined, ...entries.map((entry) => entry.who)])];
    const cellOf = ({text, kind, refusal, undone}: Entry): HTMLElement => {
        const remark = refusal ? ` (refused: ${refusal})` : undone ? " (rewound)" : "";
        return make("td", {className: kind === "alarm" || kind === "check" ? "failed" : ""}, text + remark);
    };
    const head = make("tr", {}, ...["Time", ...columns.map((who) => who ?? "Alarms and failed checks")].map((title) => make("th", {}, title)));
    return make("table", {}, head, ...entries.map((entry) =>
        make("tr", {}, make("td", {}, secondsText(entry.time)), ...columns.map((who) => (who === entry.who ? cellOf(entry) : make("td"))))));
}

async function showReport(run: Run): Promise<void> {
    const report = await run.ask({type: "report"});
    if (report === undefined) return;
    byId("report-body").replaceChildren(tableOf(report as Entry[]));
    byId<HTMLDialogElement>("report").showModal();
}

function onSubmit(id: string, action: (text: string) => unknown): void {
    byId(id).onsubmit = (event) => {
        event.preventDefault();
        action(byId(id).querySelector("input")?.value ?? "");
    };
}

export function setUpInstructor(run: Run): void {
    onSubmit("rewind", (time) => run.ask({type: "rewind", time: Number(time)}));
    onSubmit("save", (name) => run.ask({type: "save", name}));
    byId("show-report").onclick = () => void showReport(run);
    run.on("hello", () => {
        byId("instructor").hidden = run.hello?.role !== "instructor";
        byId("rewind").hidden = byId("save").hidden = !run.hello?.rewinds;
        fill(byId("malfunctions"), run.hello?.malfunctions ?? [], ({name, label}) =>
            make("button", {onclick: () => void run.ask({type: "inject", name})}, `Inject: ${label || name}`));
    });
    run.on("status", () => {
        fill(byId("snapshots"), run.status?.snapshots ?? [], (name) => make("button", {onclick: () => void run.ask({type: "restore", name})}, `Go to: ${name}`));
        fill(byId("clients"), run.status?.clients ?? [], ({name, role}) => make("li", {}, `${name} (${role})`));
    });
}
