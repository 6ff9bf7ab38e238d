// What the run reports: its warnings, checks and log, and the meaning of its colours.

import {formatValue, plainPath} from "../run/protocol.js";
import type {Run} from "../run/run.js";
import type {Stage} from "../time/stage.js";
import {byId, fill, make, secondsText} from "./dom.js";

export function setUpNotes(run: Run): void {
    run.on("status", () => {
        const checks = (run.status?.checks ?? []).map(({name, claim, passed, reason}) => ({name: plainPath(name), claim, passed, reason}));
        byId("checks").hidden = checks.length === 0;
        fill(byId("verdicts"), checks, ({name, claim, passed, reason}) =>
            make("li", {title: claim, className: passed === null ? "open" : passed ? "passed" : "failed"}, passed === false ? `${name}: ${reason}` : name));
    });
    const showLog = (): void => {
        byId("logbook").hidden = run.log.length === 0;
        fill(byId("log"), run.log.toReversed(), (line) => make("li", {className: line.severity}, `${secondsText(line.time)}  ${line.text}`));
    };
    for (const topic of ["hello", "log"] as const) run.on(topic, showLog);
}

/** The signs again as text, for screen readers and for signs that are out of sight. */
export function showLegends(stage: Stage): void {
    fill(byId("warnings"), stage.signs.filter((sign) => sign.warns).map((sign) => sign.text), (text) => make("li", {}, text));
    fill(byId("scales"), stage.scales, ({title, lowest, highest, logarithmic}) =>
        make("div", {}, make("b", {}, title + (logarithmic ? ", logarithmic" : "")), make("span", {}, formatValue(lowest)), make("i"), make("span", {}, formatValue(highest))));
}
