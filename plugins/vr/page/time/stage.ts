// One instant of a run, and the reading of it from the format in docs/scene.md.

import type {Rotation, Vector} from "../space/vectors.js";

export const forms = ["box", "sphere", "cylinder", "cone", "capsule", "plane", "none"] as const;
export type Form = (typeof forms)[number];

/** Nodes are named by their paths; "" is none. */
export interface Item {
    /** The same in each stage that has this item. */
    key: string;
    look: string;
    subject: string;
    form: Form;
    file: string;
    size: Vector;
    position: Vector;
    orientation: Rotation;
    colour: Vector;
    opacity: number;
    visible: boolean;
    solid: boolean;
}

export interface Crowd {
    key: string;
    subject: string;
    form: Form;
    file: string;
    colour: Vector;
    upright: boolean;
    clips: string[];
    /** When it last moved, if it does so at a pace of its own. */
    since: number | null;
    ids: Float64Array;
    positions: Float32Array;
    /** One may serve all. */
    sizes: Float32Array;
    /** Empty if all are in the first. */
    states: Uint8Array;
    /** Rows, or -1; empty if none has one. */
    partners: Int32Array;
}

export interface Control {
    look: string;
    kind: "wheel" | "lever";
    label: string;
    sets: string;
    value: number;
    low: number;
    high: number;
    pivot: Vector;
    axis: Vector;
    /** Radians about the axis from `low` to `high`. */
    angle: number;
}

export interface Sign {
    subject: string;
    text: string;
    warns: boolean;
    position: Vector | null;
}

export interface Scale {
    title: string;
    lowest: number;
    highest: number;
    logarithmic: boolean;
}

export interface Ambience {
    fog: number;
    daylight: number;
    alarm: number;
}

export interface Stage {
    seconds: number;
    items: Item[];
    crowds: Crowd[];
    controls: Control[];
    signs: Sign[];
    scales: Scale[];
    ambience: Ambience;
}

type Column = [offset: number, count: number];
type Indexed<T, Keys extends keyof T> = Omit<T, Keys> & Record<Keys, number>;
type Columns = "ids" | "positions" | "sizes" | "states" | "partners";

interface Head {
    format: number;
    time: string;
    paths: string[];
    files: string[];
    items: Column;
    crowds: (Omit<Indexed<Crowd, "subject" | "form" | "file">, Columns | "key" | "since"> & Record<Columns, Column> & {since: string | null})[];
    controls: Indexed<Control, "look">[];
    signs: Indexed<Sign, "subject">[];
    scales: Scale[];
    ambience: Ambience;
}

const numbersPerItem = 19;

/** Tells apart the things that one node draws, by their order. */
function keyMaker(): (name: string) => string {
    const counts = new Map<string, number>();
    return (name) => {
        const count = counts.get(name) ?? 0;
        counts.set(name, count + 1);
        return `${count} ${name}`;
    };
}

function readItems(head: Head, numbers: Float64Array): Item[] {
    const keyOf = keyMaker();
    const items: Item[] = [];
    for (let at = 0; at + numbersPerItem <= numbers.length; at += numbersPerItem) {
        const vector = (first: number): Vector => [numbers[at + first], numbers[at + first + 1], numbers[at + first + 2]];
        const look = head.paths[numbers[at]] ?? "";
        const subject = head.paths[numbers[at + 1]] ?? "";
        const isDefined = numbers.subarray(at + 4, at + 14).every(Number.isFinite);
        items.push({
            key: keyOf(look || subject),
            look,
            subject,
            form: forms[numbers[at + 2]] ?? "none",
            file: head.files[numbers[at + 3]] ?? "",
            size: vector(4),
            position: vector(7),
            orientation: [numbers[at + 10], ...vector(11)],
            colour: vector(14),
            opacity: numbers[at + 17],
            visible: isDefined && (numbers[at + 18] & 1) !== 0,
            solid: isDefined && (numbers[at + 18] & 2) !== 0,
        });
    }
    return items;
}

/** JavaScript's numbers hold ids up to 2^53 exactly, and compare far faster than BigInts. */
function readIds(halves: Int32Array): Float64Array {
    const ids = new Float64Array(halves.length / 2);
    for (let row = 0; row < ids.length; ++row) ids[row] = (halves[2 * row] >>> 0) + halves[2 * row + 1] * 2 ** 32;
    return ids;
}

/** The stage that starts at that offset. Its columns are views of the block. Throws if that is damaged. */
export function decodeStage(block: ArrayBuffer, offset = 0): Stage {
    if (offset % 8 !== 0) return decodeStage(block.slice(offset));
    const headLength = new DataView(block).getUint32(offset, true);
    const head = JSON.parse(new TextDecoder().decode(new Uint8Array(block, offset + 4, headLength))) as Head;
    if (head.format !== 1) throw new Error(`the scene has format ${head.format}, and this page reads 1; reload it`);
    const start = offset + Math.ceil((4 + headLength) / 8) * 8;
    const pathOf = (index: number): string => head.paths[index] ?? "";
    const keyOf = keyMaker();
    const crowds = head.crowds.map((crowd): Crowd => ({
        ...crowd,
        key: keyOf(pathOf(crowd.subject)),
        subject: pathOf(crowd.subject),
        form: forms[crowd.form] ?? "none",
        file: head.files[crowd.file] ?? "",
        since: crowd.since ? Number(crowd.since) / 1e9 : null,
        ids: readIds(new Int32Array(block, start + crowd.ids[0], 2 * crowd.ids[1])),
        positions: new Float32Array(block, start + crowd.positions[0], crowd.positions[1]),
        sizes: new Float32Array(block, start + crowd.sizes[0], crowd.sizes[1]),
        states: new Uint8Array(block, start + crowd.states[0], crowd.states[1]),
        partners: new Int32Array(block, start + crowd.partners[0], crowd.partners[1]),
    }));
    if (crowds.some((crowd) => crowd.positions.length !== 3 * crowd.ids.length)) {
        throw new Error("the columns of a crowd differ in length");
    }
    return {
        seconds: Number(head.time) / 1e9,
        items: readItems(head, new Float64Array(block, start + head.items[0], head.items[1])),
        crowds,
        // Of several for one look, the last counts.
        controls: [...new Map(head.controls.map((control) => [control.look, {...control, look: pathOf(control.look)}])).values()],
        signs: head.signs.map((sign) => ({...sign, subject: pathOf(sign.subject)})),
        scales: head.scales,
        ambience: head.ambience,
    };
}

export function isDrawn(item: Item): boolean {
    return item.visible && item.opacity > 0 && (item.form !== "none" || item.file !== "");
}
