// The items that no one of a crowd may be shown inside.

import {cross, distance, inverse, length, minus, mix, plus, rowOf, times, turn, unit, up} from "../space/vectors.js";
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

    is(other: Item): boolean {
        const {item} = this;
        return item.form === other.form && (["position", "size", "orientation"] as const).every((name) => item[name].every((x, at) => x === other[name][at]));
    }

    /** The shares of the way between which it is inside. One who is upright stands in it even at the height of its base. */
    crossing(from: Vector, to: Vector, upright: boolean): [enters: number, leaves: number] | null {
        for (let axis = 0; axis < 3; ++axis) {
            if (Math.max(from[axis], to[axis]) < this.low[axis] || Math.min(from[axis], to[axis]) > this.high[axis]) return null;
        }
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

const isSolid = (item: Item): boolean => item.solid && item.size.every((edge) => edge > 0);

/** From 0 to `cells` - 1. It has no branch, which would be mispredicted for every other one of a crowd. */
function sliceOf(x: number): number {
    const above = x & ~(x >> 31);
    return (above | ((cells - 1 - above) >> 31)) & (cells - 1);
}

export class Solids {
    private readonly solids: Solid[];
    /** For each axis, slices of space. Bit n is set if solid n (modulo 32) has begun by there, or not yet ended. */
    private readonly begun = new Int32Array(3 * cells);
    private readonly unended = new Int32Array(3 * cells);
    private readonly corner = new Float64Array(3);
    private readonly density = new Float64Array(3);

    constructor(items: readonly Item[]) {
        this.solids = items.filter(isSolid).map((item) => new Solid(item));
        for (let axis = 0; axis < 3 && this.solids.length > 0; ++axis) {
            const low = this.solids.reduce((least, solid) => Math.min(least, solid.low[axis]), Infinity);
            const high = this.solids.reduce((most, solid) => Math.max(most, solid.high[axis]), -Infinity);
            // The outermost slices stay empty.
            this.density[axis] = (cells - 3) / (high - low);
            this.corner[axis] = low - 1.5 / this.density[axis];
            const slice = (x: number): number => axis * cells + sliceOf((x - this.corner[axis]) * this.density[axis]);
            this.solids.forEach((solid, index) => {
                for (let at = slice(solid.low[axis]); at < (axis + 1) * cells; ++at) this.begun[at] |= 1 << index;
                for (let at = slice(solid.high[axis]); at >= axis * cells; --at) this.unended[at] |= 1 << index;
            });
        }
    }

    /** Those among these items. They are this very object if none has changed. */
    among(items: readonly Item[]): Solids {
        const solid = items.filter(isSolid);
        return solid.length === this.solids.length && solid.every((item, index) => this.solids[index].is(item)) ? this : new Solids(solid);
    }

    /** A quick search for the rows whose way from `from` to `to` may meet one. */
    suspects(from: Float32Array, to: Float32Array): number[] {
        const rows: number[] = [];
        const {begun, unended} = this;
        const {0: x0, 1: y0, 2: z0} = this.corner;
        const {0: dx, 1: dy, 2: dz} = this.density;
        for (let at = 0, end = this.solids.length > 0 ? from.length : 0; at < end; at += 3) {
            const a = sliceOf((from[at] - x0) * dx), b = sliceOf((to[at] - x0) * dx);
            const c = cells + sliceOf((from[at + 1] - y0) * dy), d = cells + sliceOf((to[at + 1] - y0) * dy);
            const e = 2 * cells + sliceOf((from[at + 2] - z0) * dz), f = 2 * cells + sliceOf((to[at + 2] - z0) * dz);
            const near = (begun[a] | begun[b]) & (begun[c] | begun[d]) & (begun[e] | begun[f]) &
                (unended[a] | unended[b]) & (unended[c] | unended[d]) & (unended[e] | unended[f]);
            if (near !== 0) rows.push(at / 3);
        }
        return rows;
    }

    /** Where a way first runs into a solid, and out of that one again. */
    crossing(from: Vector, to: Vector, upright: boolean): [enters: number, leaves: number] | null {
        let first: [number, number] | null = null;
        for (const solid of this.solids) {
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

    /** Moves each of those rows that is inside a solid out of it. */
    expel(positions: Float32Array, upright: boolean, rows = this.suspects(positions, positions)): void {
        for (const row of rows) {
            const point = rowOf(positions, row);
            if (this.crossing(point, point, upright)) positions.set(this.outside(point, upright), 3 * row);
        }
    }
}
