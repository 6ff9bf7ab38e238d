// The way of a crowd from one of its states to the next. All that takes a search is done here, once for each state.

import {distance, mix, rowOf} from "../space/vectors.js";
import type {Vector} from "../space/vectors.js";
import type {Solids} from "./solids.js";
import type {Crowd} from "./stage.js";

/** Simulated seconds in which one clip gives way to the next. */
export const fadeSeconds = 0.3;
/** No one is reckoned further ahead than so many of their last steps. */
const mostSteps = 8;

interface Detour {
    row: number;
    /** Without one, there is no way round, and the row changes sides halfway. */
    via: Vector | null;
}

/** For each of `ids`, its row in `former`, or -1. Most rows keep their place, so only the others are looked up. */
export function matchRows(ids: Float64Array, former: Float64Array): Int32Array {
    const rows = new Int32Array(ids.length);
    const strays: number[] = [];
    const taken = new Uint8Array(former.length);
    for (let row = 0, shift = 0; row < ids.length; ++row) {
        let skipped = 0;
        while (skipped < 4 && former[row + shift + skipped] !== ids[row]) ++skipped;
        if (skipped === 4) {
            strays.push(row);
            continue;
        }
        shift += skipped;
        rows[row] = row + shift;
        taken[row + shift] = 1;
    }
    if (strays.length === 0) return rows;
    const left = new Map<number, number>();
    for (let row = 0; row < former.length; ++row) if (taken[row] === 0) left.set(former[row], row);
    for (const row of strays) rows[row] = left.get(ids[row]) ?? -1;
    return rows;
}

/** Its rows are those of the later state, and then those that have vanished since the earlier one. */
export class Leg {
    readonly begins: number;
    readonly ids: Float64Array;
    /** Four numbers for each: the way that it faces, of length 1, and its size. A shader mixes the two. */
    readonly firstPoses: Float32Array;
    readonly lastPoses: Float32Array;
    /** Four numbers for each: its clip, since when that fades in, the clip that fades out, and when that began. */
    readonly gestures: Float32Array;
    /** Only these can be inside one of its solids, between its two states. */
    readonly rowsNearSolids: number[];

    private readonly from: Float32Array;
    private readonly to: Float32Array;
    /** Of each row in the former leg, or -1. */
    private readonly formerRows: Int32Array;
    private readonly mostShare: number;
    private readonly detours: Detour[] = [];
    /** Where solids halt those who are reckoned ahead. Most legs never need them. */
    private stops: {row: number; share: number}[] | null = null;

    constructor(readonly crowd: Crowd, readonly ends: number, former: Leg | undefined, readonly solids: Solids, mostReckoning: number) {
        this.begins = former?.ends ?? ends;
        this.mostShare = 1 + Math.min(mostSteps, mostReckoning / (ends - this.begins));
        if (former && isSameColumn(crowd.ids, former.crowd.ids) && former.ids.length === crowd.ids.length) {
            // Mostly no row has come, gone or moved, and the former leg's ends serve as they are.
            this.formerRows = rowsInOrder(crowd.ids.length);
            [this.ids, this.from, this.to, this.firstPoses] = [former.ids, former.to, crowd.positions, former.lastPoses];
        } else {
            this.formerRows = rowsWithVanished(crowd.ids, former?.crowd.ids ?? new Float64Array());
            const count = this.formerRows.length;
            [this.ids, this.from, this.to] = [new Float64Array(count), new Float32Array(3 * count), new Float32Array(3 * count)];
            this.firstPoses = new Float32Array(4 * count);
            this.findBeginning(former);
        }
        this.lastPoses = this.findLastPoses();
        const actsAlike = former?.ids === this.ids && former.crowd.clips.length === crowd.clips.length &&
            isSameColumn(crowd.states, former.crowd.states) && isSameColumn(crowd.partners, former.crowd.partners);
        this.gestures = actsAlike ? former.gestures : new Float32Array(crowd.clips.length > 0 ? 4 * this.ids.length : 0);
        if (!actsAlike && crowd.clips.length > 0) this.findGestures(former);
        this.rowsNearSolids = solids.suspects(this.from, this.to);
        this.findDetours();
    }

    /** 0 at its beginning, 1 at its end, and more where it is reckoned ahead. */
    shareAt(seconds: number): number {
        if (this.ends === this.begins) return 1;
        return Math.min(Math.max((seconds - this.begins) / (this.ends - this.begins), 0), this.mostShare);
    }

    place(share: number, positions: Float32Array): void {
        const {from, to} = this;
        blend(from, to, share, positions);
        for (const {row, via} of share < 1 ? this.detours : []) {
            positions.set(roundabout(rowOf(from, row), via, rowOf(to, row), share), 3 * row);
        }
        for (const stop of share > 1 ? (this.stops ??= this.findStops()) : []) {
            if (share > stop.share) positions.set(mix(rowOf(from, stop.row), rowOf(to, stop.row), stop.share), 3 * stop.row);
        }
    }

    /** One who appears begins where they end, with no size. One who vanishes ends where they begin. */
    private findBeginning(former: Leg | undefined): void {
        const {crowd, from, to, firstPoses, formerRows} = this;
        this.ids.set(crowd.ids);
        to.set(crowd.positions);
        from.set(crowd.positions);
        for (let row = 0; row < formerRows.length; ++row) {
            const was = formerRows[row];
            firstPoses[4 * row] = 1;
            if (!former || was < 0) continue;
            for (let axis = 0; axis < 3; ++axis) from[3 * row + axis] = former.to[3 * was + axis];
            for (let part = 0; part < 4; ++part) firstPoses[4 * row + part] = former.lastPoses[4 * was + part];
            if (row < crowd.ids.length) continue;
            this.ids[row] = former.ids[was];
            to.set(rowOf(from, row), 3 * row);
        }
    }

    private partnerOf(row: number): number {
        const {partners, ids} = this.crowd;
        return row < partners.length && partners[row] < ids.length ? partners[row] : -1;
    }

    /** The partner, once that one names this row in turn; else -1. */
    private mateOf(row: number): number {
        const partner = row < 0 ? -1 : this.partnerOf(row);
        return partner >= 0 && this.partnerOf(partner) === row ? partner : -1;
    }

    /** Each faces their partner, or else their way, or else as before. */
    private findLastPoses(): Float32Array {
        const {from, to} = this;
        const {sizes, upright, ids} = this.crowd;
        const poses = this.firstPoses.slice();
        const commonSize = sizes[0] ?? 1;
        for (let row = 0, count = ids.length; row < count; ++row) {
            const partner = this.partnerOf(row);
            const origin = partner < 0 ? from : to;
            const aim = 3 * (partner < 0 ? row : partner);
            const x = to[aim] - origin[3 * row];
            const y = to[aim + 1] - origin[3 * row + 1];
            const z = upright ? 0 : to[aim + 2] - origin[3 * row + 2];
            const shrink = 1 / Math.sqrt(x * x + y * y + z * z);
            poses[4 * row + 3] = row < sizes.length ? sizes[row] : commonSize;
            if (!(shrink < 1e6)) continue;
            poses[4 * row] = x * shrink;
            poses[4 * row + 1] = y * shrink;
            poses[4 * row + 2] = z * shrink;
        }
        for (let row = ids.length; row < this.ids.length; ++row) poses[4 * row + 3] = 0;
        return poses;
    }

    private findGestures(former: Leg | undefined): void {
        const {crowd, gestures, formerRows, ends} = this;
        const earlier = former?.gestures ?? new Float32Array();
        const starts = new Uint8Array(formerRows.length);
        for (let row = 0; row < formerRows.length; ++row) {
            const at = 4 * row;
            const was = 4 * formerRows[row];
            const partner = this.mateOf(row);
            const waits = partner < 0 && this.partnerOf(row) >= 0;
            const clip = row < crowd.states.length && !waits ? Math.min(crowd.states[row], crowd.clips.length - 1) : 0;
            const isNew = was < 0 || was >= earlier.length;
            // Those who are first seen are somewhere in their clips, so that they do not move as one.
            const since = isNew ? ends - fadeSeconds - (Math.abs(this.ids[row] * 0.618034) % 1) * 4 : earlier[was + 1];
            gestures[at] = isNew ? clip : earlier[was];
            gestures[at + 1] = since;
            gestures[at + 2] = isNew ? clip : earlier[was + 2];
            gestures[at + 3] = isNew ? since : earlier[was + 3];
            if (row >= crowd.ids.length || waits) continue;
            const isNewPair = partner >= 0 && (isNew || formerRows[partner] < 0 || former?.mateOf(formerRows[row]) !== formerRows[partner]);
            if (clip === gestures[at] && !isNewPair) continue;
            starts[row] = 1;
            if (partner >= 0) starts[partner] = 1;
        }
        for (let row = 0; row < crowd.ids.length; ++row) {
            if (starts[row] === 0) continue;
            gestures.copyWithin(4 * row + 2, 4 * row, 4 * row + 2);
            gestures[4 * row] = Math.min(crowd.states[row] ?? 0, crowd.clips.length - 1);
            gestures[4 * row + 1] = ends;
        }
    }

    private findDetours(): void {
        const {upright} = this.crowd;
        for (const row of this.rowsNearSolids) {
            const [start, end] = [rowOf(this.from, row), rowOf(this.to, row)];
            const blocked = this.solids.crossing(start, end, upright);
            if (!blocked || blocked[0] === 0 || blocked[1] === 1) continue;
            this.detours.push({row, via: this.solids.detour(start, end, (blocked[0] + blocked[1]) / 2, upright)});
        }
    }

    private findStops(): {row: number; share: number}[] {
        const {to, solids, mostShare} = this;
        const farthest = new Float32Array(to.length);
        blend(this.from, to, mostShare, farthest);
        return solids.suspects(to, farthest).flatMap((row) => {
            const ahead = solids.crossing(rowOf(to, row), rowOf(farthest, row), this.crowd.upright);
            return ahead ? [{row, share: 1 + 0.99 * ahead[0] * (mostShare - 1)}] : [];
        });
    }
}

export function isSameColumn(a: ArrayLike<number>, b: ArrayLike<number>): boolean {
    if (a.length !== b.length) return false;
    for (let at = 0; at < a.length; ++at) if (a[at] !== b[at]) return false;
    return true;
}

let ordered = new Int32Array();

function rowsInOrder(count: number): Int32Array {
    if (ordered.length < count) ordered = new Int32Array(count).map((_, row) => row);
    return ordered.subarray(0, count);
}

function blend(from: Float32Array, to: Float32Array, share: number, result: Float32Array): void {
    for (let at = 0, end = result.length; at < end; at += 3) {
        const x = from[at], y = from[at + 1], z = from[at + 2];
        result[at] = x + (to[at] - x) * share;
        result[at + 1] = y + (to[at + 1] - y) * share;
        result[at + 2] = z + (to[at + 2] - z) * share;
    }
}

function rowsWithVanished(ids: Float64Array, former: Float64Array): Int32Array {
    const matched = matchRows(ids, former);
    const stays = new Uint8Array(former.length);
    for (let row = 0; row < matched.length; ++row) if (matched[row] >= 0) stays[matched[row]] = 1;
    const vanished: number[] = [];
    for (let row = 0; row < stays.length; ++row) if (stays[row] === 0) vanished.push(row);
    if (vanished.length === 0) return matched;
    const rows = new Int32Array(matched.length + vanished.length);
    rows.set(matched);
    rows.set(vanished, matched.length);
    return rows;
}

function roundabout(from: Vector, via: Vector | null, to: Vector, share: number): Vector {
    if (!via) return share < 0.5 ? from : to;
    const corner = distance(from, via) / (distance(from, via) + distance(via, to));
    return share < corner ? mix(from, via, share / corner) : mix(via, to, (share - corner) / (1 - corner));
}
