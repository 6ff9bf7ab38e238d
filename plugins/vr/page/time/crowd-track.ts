// The states of one crowd, and where its members are shown between them.

import {lerp} from "../space/vectors.js";
import {Leg, isSameColumn, matchRows} from "./leg.js";
import type {Solids} from "./solids.js";
import type {Crowd} from "./stage.js";

export interface ShownCrowd {
    leg: Leg;
    /** How far the leg's first poses have become its last ones, from 0 to 1. */
    share: number;
    /** Of the leg's rows. The next frame overwrites them. */
    positions: Float32Array;
}

function isUnchanged(a: Crowd, b: Crowd): boolean {
    return (["positions", "ids", "states", "partners", "sizes", "colour"] as const).every((name) => isSameColumn(a[name], b[name]));
}

function reordered(vectors: Float32Array, rows: Int32Array, absent: Float32Array): Float32Array {
    const result = absent.slice();
    for (let row = 0; row < rows.length; ++row) {
        if (rows[row] < 0) continue;
        for (let axis = 0; axis < 3; ++axis) result[3 * row + axis] = vectors[3 * rows[row] + axis];
    }
    return result;
}

/** The usual time between states, given the latest. It rises faster than it falls, and one long stall counts little. */
export function nextGap(usual: number, latest: number): number {
    return usual > 0 ? lerp(usual, Math.min(latest, 3 * usual), latest > usual ? 0.5 : 0.05) : latest;
}

export class CrowdTrack {
    /** Simulated seconds from one change of the crowd to the next. */
    step = 0;

    private legs: Leg[] = [];
    private shown: ShownCrowd | null = null;
    private shownAt = -Infinity;
    private isRevised = false;
    /** How far from their true way they were shown, and the share of that which is still left. */
    private errors: Float32Array = new Float32Array();
    private errorLeft = 0;

    /** `horizon` is how many simulated seconds it may be reckoned ahead. */
    add(crowd: Crowd, stageSeconds: number, solids: Solids, horizon: number): void {
        const seconds = crowd.since ?? stageSeconds;
        const last = this.legs.at(-1);
        if (last?.ends === seconds && isUnchanged(crowd, last.crowd)) return;
        if (last && seconds > last.ends) this.step = nextGap(this.step, seconds - last.ends);
        this.legs = this.legs.filter((leg) => leg.ends < seconds);
        const former = this.legs.at(-1);
        this.isRevised ||= this.shownAt > (former?.ends ?? -Infinity);
        this.legs.push(new Leg(crowd, seconds, former, solids, horizon));
    }

    /** Keeps only the legs that are needed between those times. */
    trim(earliest: number, most: number): void {
        while (this.legs.length > 2 && this.legs[1].ends < earliest) this.legs.shift();
        if (this.legs.length > most) this.legs.splice(0, this.legs.length - most);
    }

    /** The next frame need not follow from the last. */
    cut(): void {
        this.shown = null;
        this.errorLeft = 0;
    }

    /** `fading` is the share of an earlier error that this frame keeps, and `reckoning` that of the way past the last state. */
    show(wanted: number, fading: number, reckoning: number, solids: Solids): ShownCrowd {
        const leg = this.legAt(wanted);
        const seconds = wanted > leg.ends ? lerp(leg.ends, wanted, reckoning) : wanted;
        if (this.shown && this.isRevised) this.measureErrors(this.shown, leg);
        else if (this.shown && this.shown.leg !== leg && this.errorLeft > 0) this.carryErrors(this.shown.leg, leg);
        this.isRevised = false;

        const size = 3 * leg.ids.length;
        const positions = this.shown?.positions.length === size ? this.shown.positions : new Float32Array(size);
        const share = leg.shareAt(seconds);
        leg.place(share, positions);
        this.errorLeft = this.errorLeft > 1e-3 ? this.errorLeft * fading : 0;
        if (this.errorLeft > 0) addScaled(positions, this.errors, this.errorLeft);
        const keepsItsWay = this.errorLeft === 0 && share <= 1 && solids === leg.solids;
        solids.expel(positions, leg.crowd.upright, keepsItsWay ? leg.rowsNearSolids : undefined);
        this.shownAt = seconds;
        this.shown = {leg, share: Math.min(share, 1), positions};
        return this.shown;
    }

    private legAt(seconds: number): Leg {
        return this.legs.find((leg) => leg.ends >= seconds) ?? this.legs[this.legs.length - 1];
    }

    /** Compares the last frame with what is now known about its time. */
    private measureErrors(shown: ShownCrowd, next: Leg): void {
        const leg = this.legAt(this.shownAt);
        const truth = new Float32Array(3 * leg.ids.length);
        leg.place(leg.shareAt(this.shownAt), truth);
        this.errors = reordered(shown.positions, matchRows(leg.ids, shown.leg.ids), truth);
        addScaled(this.errors, truth, -1);
        this.errorLeft = 1;
        if (leg !== next) this.carryErrors(leg, next);
    }

    private carryErrors(from: Leg, to: Leg): void {
        this.errors = reordered(this.errors, matchRows(to.ids, from.ids), new Float32Array(3 * to.ids.length));
    }
}

function addScaled(sums: Float32Array, terms: Float32Array, factor: number): void {
    for (let at = 0; at < sums.length; ++at) sums[at] += terms[at] * factor;
}
