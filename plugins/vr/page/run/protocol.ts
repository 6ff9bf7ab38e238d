// The messages of docs/live.md that the page reads.

/** The newest that this page speaks. */
export const protocol = 1;

export type Value = number | boolean | string | null | Value[] | {[key: string]: Value};

export interface Hello {
    type: "hello";
    protocol: number;
    run: string;
    model: string;
    role: "instructor" | "trainee" | "viewer";
    name: string;
    rewinds: boolean;
    ahead: number;
    operable?: string[];
    malfunctions?: {name: string; label: string}[];
}

export interface Status {
    type: "status";
    state: "running" | "paused" | "finished" | "failed";
    time: number;
    frontier: number;
    stop: number | null;
    speed: number;
    course: number;
    branchedAt: number;
    reviewing: boolean;
    failure?: string;
    checks?: {name: string; claim: string; passed: boolean | null; time: number | null; reason: string}[];
    snapshots?: string[];
    clients?: {name: string; role: string}[];
}

export interface Member {
    type: string;
    unit: string;
    role: string;
    writable: boolean;
    /** For a trainee, their own range. */
    low?: number | null;
    high?: number | null;
    choices?: string[];
}

export interface LogLine {
    n: number;
    time: number;
    severity: string;
    text: string;
}

export interface Reply {
    type: "reply";
    id?: number;
    error?: string;
    value?: Value;
}

export interface Node {
    path: string;
    class: string;
    shape: string;
}

export interface Structure {
    type: "structure";
    reset?: boolean;
    classes?: Record<string, {name: string; role: string}[]>;
    removed?: string[];
    added?: Node[];
}

export type Message =
    | Hello
    | Status
    | Reply
    | {type: "watching"; members: Record<string, Member>}
    | {type: "values"; time: number; values: Record<string, Value>}
    | Structure
    | {type: "log"; lines: LogLine[]}
    | {type: "visitor"; path: string | null};

export interface Request {
    type: string;
    [key: string]: unknown;
}

export const stageKind = 1;
export const binaryHeadBytes = 8;

/** The node and the member of a path. A backslash escapes a colon in a node's name. */
export function splitPath(path: string): [node: string, member: string] {
    const node = /^(?:\\.|[^\\:])*/s.exec(path)?.[0] ?? "";
    return [node, path.slice(node.length + 1)];
}

/** As people read it, without the backslashes that escape parts of its names. */
export const plainPath = (path: string): string => path.replace(/\\(.)/gs, "$1");

/** Without a label of its own, a control has its path for one. */
export const labelOf = ({label, sets}: {label: string; sets: string}): string => (label === sets ? plainPath(label) : label);

/** With all its digits and parts, as a model file would have it. */
export function exactText(value: Value | undefined): string {
    if (Array.isArray(value)) return value.map((part) => exactText(part) || "nan").join(" ");
    if (value === null || value === undefined) return "";
    return typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function formatValue(value: Value | undefined): string {
    if (value === null || value === undefined) return "–";
    if (typeof value === "number") return formatNumber(value);
    if (Array.isArray(value)) return value.slice(0, 4).map(formatValue).join(" ") + (value.length > 4 ? " …" : "");
    return typeof value === "object" ? JSON.stringify(value) : String(value);
}

function formatNumber(x: number): string {
    if (Number.isSafeInteger(x)) return String(x);
    const rounded = Number(x.toPrecision(4));
    return Math.abs(x) < 1e-3 || Math.abs(x) >= 1e6 ? rounded.toExponential() : String(rounded);
}
