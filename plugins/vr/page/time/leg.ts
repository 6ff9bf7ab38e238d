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

    private readonly from: Float32Array;
    private readonly to: Float32Array;
    /** Of each row in the former leg, or -1. */
    private readonly formerRows: Int32Array;
    private readonly mostShare: number;
    private readonly detours: Detour[] = [];
    private readonly stops: {row: number; share: number}[] = [];

    constructor(readonly crowd: Crowd, readonly ends: number, former: Leg | undefined, solids: Solids, mostReckoning: number) {
        this.begins = former?.ends ?? ends;
        this.mostShare = 1 + Math.min(mostSteps, mostReckoning / (ends - this.begins));
        this.formerRows = rowsWithVanished(crowd.ids, former?.crowd.ids ?? new Float64Array());
        const count = this.formerRows.length;
        this.ids = new Float64Array(count);
        this.from = new Float32Array(3 * count);
        this.to = count === crowd.ids.length ? crowd.positions : new Float32Array(3 * count);
        this.firstPoses = new Float32Array(4 * count);
        this.lastPoses = new Float32Array(4 * count);
        this.gestures = new Float32Array(crowd.clips.length > 0 ? 4 * count : 0);
        this.findEnds(former);
        this.findPoses(former);
        if (this.gestures.length > 0) this.findGestures(former);
        if (former && !solids.isEmpty) this.findObstacles(solids);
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
        for (const stop of share > 1 ? this.stops : []) {
            if (share > stop.share) positions.set(mix(rowOf(from, stop.row), rowOf(to, stop.row), stop.share), 3 * stop.row);
        }
    }

    private findEnds(former: Leg | undefined): void {
        const {crowd, from, to, formerRows} = this;
        const earlier = former?.crowd ?? crowd;
        this.ids.set(crowd.ids);
        if (to !== crowd.positions) to.set(crowd.positions);
        for (let row = crowd.ids.length; row < formerRows.length; ++row) {
            this.ids[row] = earlier.ids[formerRows[row]];
            to.set(rowOf(earlier.positions, formerRows[row]), 3 * row);
        }
        for (let row = 0; row < formerRows.length; ++row) {
            const source = formerRows[row] < 0 ? to : earlier.positions;
            const at = 3 * (formerRows[row] < 0 ? row : formerRows[row]);
            from[3 * row] = source[at];
            from[3 * row + 1] = source[at + 1];
            from[3 * row + 2] = source[at + 2];
        }
    }

    private partnerOf(row: number): number {
        const {partners, ids} = this.crowd;
        return row < partners.length && partners[row] < ids.length ? partners[row] : -1;
    }

    private findPoses(former: Leg | undefined): void {
        const {crowd, from, to, firstPoses, lastPoses, formerRows} = this;
        const earlier = former?.lastPoses ?? lastPoses;
        const commonSize = crowd.sizes[0] ?? 1;
        for (let row = 0; row < formerRows.length; ++row) {
            const at = 4 * row;
            const was = 4 * formerRows[row];
            const partner = this.partnerOf(row);
            const origin = partner < 0 ? from : to;
            const aim = 3 * (partner < 0 ? row : partner);
            const x = to[aim] - origin[3 * row];
            const y = to[aim + 1] - origin[3 * row + 1];
            const z = crowd.upright ? 0 : to[aim + 2] - origin[3 * row + 2];
            const far = Math.sqrt(x * x + y * y + z * z);
            const moves = far > 1e-6;
            lastPoses[at] = moves ? x / far : was < 0 ? 1 : earlier[was];
            lastPoses[at + 1] = moves ? y / far : was < 0 ? 0 : earlier[was + 1];
            lastPoses[at + 2] = moves ? z / far : was < 0 ? 0 : earlier[was + 2];
            lastPoses[at + 3] = row >= crowd.ids.length ? 0 : row < crowd.sizes.length ? crowd.sizes[row] : commonSize;
            const source = was < 0 ? lastPoses : earlier;
            const first = was < 0 ? at : was;
            firstPoses[at] = source[first];
            firstPoses[at + 1] = source[first + 1];
            firstPoses[at + 2] = source[first + 2];
            firstPoses[at + 3] = was < 0 ? 0 : source[first + 3];
        }
    }

    private findGestures(former: Leg | undefined): void {
        const {crowd, gestures, formerRows, ends} = this;
        const earlier = former?.gestures ?? new Float32Array();
        const starts = new Uint8Array(formerRows.length);
        for (let row = 0; row < formerRows.length; ++row) {
            const at = 4 * row;
            const was = 4 * formerRows[row];
            const clip = row < crowd.states.length ? Math.min(crowd.states[row], crowd.clips.length - 1) : 0;
            const isNew = was < 0 || was >= earlier.length;
            // Those who are first seen are somewhere in their clips, so that they do not move as one.
            const since = isNew ? ends - fadeSeconds - (Math.abs(this.ids[row] * 0.618034) % 1) * 4 : earlier[was + 1];
            gestures[at] = isNew ? clip : earlier[was];
            gestures[at + 1] = since;
            gestures[at + 2] = isNew ? clip : earlier[was + 2];
            gestures[at + 3] = isNew ? since : earlier[was + 3];
            if (row >= crowd.ids.length) continue;
            const partner = this.partnerOf(row);
            const isNewPair = partner >= 0 && (isNew || formerRows[partner] < 0 || former?.partnerOf(formerRows[row]) !== formerRows[partner]);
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

    private findObstacles(solids: Solids): void {
        const {from, to, mostShare} = this;
        const {upright} = this.crowd;
        for (let row = 0; row < this.ids.length; ++row) {
            if (!solids.mayMeet(from, to, row, mostShare)) continue;
            const [start, end] = [rowOf(from, row), rowOf(to, row)];
            const blocked = solids.crossing(start, end, upright);
            if (blocked && blocked[0] > 0 && blocked[1] < 1) {
                this.detours.push({row, via: solids.detour(start, end, (blocked[0] + blocked[1]) / 2, upright)});
            }
            const ahead = solids.crossing(end, mix(start, end, mostShare), upright);
            if (ahead) this.stops.push({row, share: 1 + 0.99 * ahead[0] * (mostShare - 1)});
        }
    }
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
