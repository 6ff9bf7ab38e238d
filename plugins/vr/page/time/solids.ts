// The items that no one of a crowd may be shown inside.

import {clamp, cross, distance, inverse, length, minus, mix, plus, rowOf, times, turn, unit, up} from "../space/vectors.js";
import type {Vector} from "../space/vectors.js";
import type {Item} from "./stage.js";

const cells = 256;
/** What only touches a surface, as feet do a floor, is outside. In a solid's half sizes. */
const skin = 1e-4;

/** Half the edges of the box along the world's axes that holds an item. */
export function reachOf(item: Item): Vector {
    const [x, y, z] = times(item.size, 0.5);
    const edges = ([[x, 0, 0], [0, y, 0], [0, 0, z]] as const).map((edge) => turn(item.orientation, edge));
    const sum = (axis: number): number => edges.reduce((total, edge) => total + Math.abs(edge[axis]), 0);
    return [sum(0), sum(1), sum(2)];
}

/** In its own coordinates, it reaches from -1 to 1. Its first `roundAxes` axes are bounded together, by a circle or sphere. */
class Solid {
    readonly low: Vector;
    readonly high: Vector;
    private readonly half: Vector;
    private readonly roundAxes: number;

    constructor(private readonly item: Item) {
        this.half = times(item.size, 0.5);
        this.roundAxes = item.form === "sphere" ? 3 : item.form === "cylinder" ? 2 : 0;
        const reach = reachOf(item);
        this.low = minus(item.position, reach);
        this.high = plus(item.position, reach);
    }

    /** The shares of the way between which it is inside. One who is upright stands in it even at the height of its base. */
    crossing(from: Vector, to: Vector, upright: boolean): [enters: number, leaves: number] | null {
        const start = this.inward(from, upright);
        const way = minus(this.inward(to, upright), start);
        let [enters, leaves] = [0, 1];
        for (let axis = 0; axis < 3 && enters < leaves; ) {
            let [a, b, c] = [0, 0, skin - 1];
            for (const end = Math.max(axis + 1, this.roundAxes); axis < end; ++axis) {
                a += way[axis] ** 2;
                b += way[axis] * start[axis];
                c += start[axis] ** 2;
            }
            if (a === 0 && c < 0) continue;
            const root = Math.sqrt(b * b - a * c);
            if (!(root > 0)) return null;
            enters = Math.max(enters, (-b - root) / a);
            leaves = Math.min(leaves, (-b + root) / a);
        }
        return enters < leaves ? [enters, leaves] : null;
    }

    /** For a point inside, the points just beyond each face. */
    exits(point: Vector, upright: boolean): Vector[] {
        const inner = this.inward(point, upright);
        const moves: Vector[] = [];
        if (this.roundAxes > 0) {
            const height = this.roundAxes === 3 ? inner[2] : 0;
            const radial: Vector = [inner[0] || skin, inner[1], upright ? 0 : height];
            const radius = Math.sqrt(1 - (upright ? height ** 2 : 0)) + skin;
            moves.push(minus(times(unit(radial), radius), radial));
        }
        for (let axis = this.roundAxes; axis < 3; ++axis) {
            for (const side of [-1 - skin, 1 + skin]) {
                const move: [number, number, number] = [0, 0, 0];
                move[axis] = side - inner[axis];
                moves.push(move);
            }
        }
        return moves
            .map((move) => turn(this.item.orientation, [move[0] * this.half[0], move[1] * this.half[1], move[2] * this.half[2]]))
            .filter((move) => !upright || move[2] > -0.9 * length(move))
            .map((move) => plus(point, move));
    }

    private inward(point: Vector, upright: boolean): Vector {
        const lifted = upright ? plus(point, times(up, 4 * skin * this.half[2])) : point;
        const own = turn(inverse(this.item.orientation), minus(lifted, this.item.position));
        return [own[0] / this.half[0], own[1] / this.half[1], own[2] / this.half[2]];
    }
}

export class Solids {
    private readonly solids: Solid[];
    /** For each axis, slices of space, with bit n set where solid n (modulo 32) reaches. The outermost are empty. */
    private readonly slices = new Int32Array(3 * cells);
    private readonly corner = new Float64Array(3);
    private readonly density = new Float64Array(3);

    constructor(items: readonly Item[]) {
        this.solids = items.filter((item) => item.solid && item.size.every((edge) => edge > 0)).map((item) => new Solid(item));
        if (this.isEmpty) return;
        for (let axis = 0; axis < 3; ++axis) {
            const low = this.solids.reduce((least, solid) => Math.min(least, solid.low[axis]), Infinity);
            const high = this.solids.reduce((most, solid) => Math.max(most, solid.high[axis]), -Infinity);
            this.density[axis] = (cells - 3) / (high - low);
            this.corner[axis] = low - 1.5 / this.density[axis];
            this.solids.forEach((solid, index) => {
                const last = this.slice(axis, solid.high[axis]);
                for (let slice = this.slice(axis, solid.low[axis]); slice <= last; ++slice) this.slices[slice] |= 1 << index;
            });
        }
    }

    get isEmpty(): boolean {
        return this.solids.length === 0;
    }

    /** A quick test of the way from a row of `from` to `reach` times as far as the same row of `to`. */
    mayMeet(from: Float32Array, to: Float32Array, row: number, reach: number): boolean {
        let near = -1;
        for (let axis = 0; axis < 3 && near !== 0; ++axis) {
            const start = from[3 * row + axis];
            const end = start + (to[3 * row + axis] - start) * reach;
            const last = this.slice(axis, Math.max(start, end));
            let bits = 0;
            for (let slice = this.slice(axis, Math.min(start, end)); slice <= last; ++slice) bits |= this.slices[slice];
            near &= bits;
        }
        return near !== 0;
    }

    /** Where a way first runs into a solid, and out of that one again. */
    crossing(from: Vector, to: Vector, upright: boolean): [enters: number, leaves: number] | null {
        let first: [number, number] | null = null;
        for (const solid of this.solids) {
            if (from.some((x, axis) => Math.max(x, to[axis]) < solid.low[axis] || Math.min(x, to[axis]) > solid.high[axis])) continue;
            const crossing = solid.crossing(from, to, upright);
            if (crossing && (!first || crossing[0] < first[0])) first = crossing;
        }
        return first;
    }

    /** A point by which a blocked way is free, as near to that as can be found; null if there is none nearby. */
    detour(from: Vector, to: Vector, blocked: number, upright: boolean): Vector | null {
        const way = minus(to, from);
        const level = cross(way, up);
        const side = length(level) > 0 ? unit(level) : ([1, 0, 0] as const);
        const sides = upright ? [side] : [side, unit(cross(way, side))];
        const middle = mix(from, to, blocked);
        for (let far = length(way) / 50; far < 4 * length(way); far *= 1.3) {
            for (const via of sides.flatMap((axis) => [plus(middle, times(axis, far)), minus(middle, times(axis, far))])) {
                if (!this.crossing(from, via, upright) && !this.crossing(via, to, upright)) return via;
            }
        }
        return null;
    }

    /** The point itself if it is free, and otherwise a free one nearby. */
    outside(point: Vector, upright: boolean): Vector {
        let tried = [point];
        // Where solids meet, the way out of one leads into the next.
        for (let depth = 0; depth < 3 && tried.length > 0; ++depth) {
            const holders = tried.map((each) => this.solids.find((solid) => solid.crossing(each, each, upright)));
            const deeper = tried.flatMap((each, index) => holders[index]?.exits(each, upright) ?? [each]);
            tried = deeper.sort((a, b) => distance(a, point) - distance(b, point));
            if (tried.length > 0 && !this.crossing(tried[0], tried[0], upright)) break;
        }
        return tried.find((each) => !this.crossing(each, each, upright)) ?? point;
    }

    /** Moves each position that is inside a solid out of it. */
    expel(positions: Float32Array, upright: boolean): void {
        for (const row of this.isEmpty ? [] : this.suspects(positions)) {
            const point = rowOf(positions, row);
            if (this.crossing(point, point, upright)) positions.set(this.outside(point, upright), 3 * row);
        }
    }

    private suspects(positions: Float32Array): number[] {
        const suspects: number[] = [];
        const {slices} = this;
        const {0: x0, 1: y0, 2: z0} = this.corner;
        const {0: dx, 1: dy, 2: dz} = this.density;
        for (let at = 0; at < positions.length; at += 3) {
            const x = ((positions[at] - x0) * dx) | 0;
            const y = ((positions[at + 1] - y0) * dy) | 0;
            const z = ((positions[at + 2] - z0) * dz) | 0;
            // All bits if it is within the slices. A branch here would be mispredicted for every other one.
            const within = (((x | y | z) >>> 8) - 1) >> 31;
            if ((within & slices[x & 255] & slices[256 + (y & 255)] & slices[512 + (z & 255)]) !== 0) suspects.push(at / 3);
        }
        return suspects;
    }

    private slice(axis: number, x: number): number {
        return axis * cells + (clamp((x - this.corner[axis]) * this.density[axis], 0, cells - 1) | 0);
    }
}
