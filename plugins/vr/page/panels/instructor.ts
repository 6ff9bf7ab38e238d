// Malfunctions, snapshots, rewinding, who is there, and the training report.

import {formatValue} from "../run/protocol.js";
import type {Value} from "../run/protocol.js";
import type {Run} from "../run/run.js";
import {byId, fill, make} from "./dom.js";

type Fields = Record<string, Value>;
const isFields = (value: Value): value is Fields => typeof value === "object" && value !== null && !Array.isArray(value);

/** A list of objects is a table, with a column for each key. */
function render(value: Value): Node {
    if (isFields(value)) return make("div", {}, ...Object.entries(value).flatMap(([key, part]) => [make("h2", {}, key), render(part)]));
    if (!Array.isArray(value) || !value.every(isFields)) return make("span", {}, formatValue(value));
    const keys = [...new Set(value.flatMap((row) => Object.keys(row)))];
    const rows = value.map((row) => make("tr", {}, ...keys.map((key) => make("td", {}, render(row[key] ?? "")))));
    return make("table", {}, make("tr", {}, ...keys.map((key) => make("th", {}, key))), ...rows);
}

async function showReport(run: Run): Promise<void> {
    const report = await run.ask({type: "report"});
    if (report === undefined) return;
    byId("report-body").replaceChildren(render(report));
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
