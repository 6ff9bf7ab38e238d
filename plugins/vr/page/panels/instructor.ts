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

/** The report knows of them, whoever has injected them, and which a rewind has undone. */
async function showInjected(run: Run): Promise<void> {
    const labels = (run.hello?.malfunctions ?? []).map(({name, label}) => label || name);
    if (!run.isConnected) return;
    const entries = labels.length > 0 ? ((await run.ask({type: "report"})) ?? []) as Entry[] : [];
    const lines = entries.filter(({kind, undone, refusal}) => kind === "action" && !undone && !refusal).flatMap(({time, text}) =>
        labels.filter((label) => text.startsWith(`${label} (`)).map((label) => `Injected at ${secondsText(time)}: ${label}`));
    fill(byId("injected"), lines, (line) => make("li", {}, line));
}

function onSubmit(id: string, action: (text: string, button: string) => unknown): void {
    byId(id).onsubmit = (event) => {
        event.preventDefault();
        action(byId(id).querySelector("input")?.value ?? "", event.submitter?.getAttribute("value") ?? "");
    };
}

export function setUpInstructor(run: Run): void {
    onSubmit("rewind", (time, button) => run.ask({type: "rewind", time: Number(time), retry: button === "retry"}).then(() => showInjected(run)));
    onSubmit("save", (name) => run.ask({type: "save", name}));
    byId("show-report").onclick = () => void showReport(run);
    run.on("hello", () => {
        byId("instructor").hidden = run.hello?.role !== "instructor";
        byId("rewind").hidden = byId("save").hidden = !run.hello?.rewinds;
        fill(byId("malfunctions"), run.hello?.malfunctions ?? [], ({name, label}) =>
            make("button", {onclick: () => void run.ask({type: "inject", name}).then(() => showInjected(run))}, `Inject: ${label || name}`));
        void showInjected(run);
    });
    let history = "";
    run.on("status", () => {
        // Under run-ahead every command starts a course, which is too often to fetch the report.
        const present = JSON.stringify([run.status?.reviewing, run.status?.state === "paused", run.hello?.ahead || run.status?.course]);
        if (present !== history) void showInjected(run);
        history = present;
        fill(byId("snapshots"), run.status?.snapshots ?? [], (name) => make("button", {onclick: () => void run.ask({type: "restore", name})}, `Go to: ${name}`));
        fill(byId("clients"), run.status?.clients ?? [], ({name, role}) => make("li", {}, `${name} (${role})`));
    });
}
