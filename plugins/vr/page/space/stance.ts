// Where the viewer's room lies in the world. The room has y up and its floor at 0, as WebXR has it; the world has z up.

import {Solids, reachOf} from "../time/solids.js";
import {isDrawn} from "../time/stage.js";
import type {Item} from "../time/stage.js";
import {about, along, compose, distance, inverse, length, minus, mix, plus, times, turn, up, zero} from "./vectors.js";
import type {Ray, Rotation, Vector} from "./vectors.js";

export interface Bounds {
    low: Vector;
    high: Vector;
}

// In metres. A scene between the first two widths is shown at its true size, and any other as a model on a table.
const leastTrueWidth = 0.25;
const mostTrueWidth = 250;
const modelWidth = 2;
const tableHeight = 0.8;
const chestHeight = 1.3;
const widthToStandIn = 8;
const longestTeleport = 50;

export const centreOf = (bounds: Bounds): Vector => mix(bounds.low, bounds.high, 0.5);
export const widthOf = (bounds: Bounds): number => distance(bounds.low, bounds.high);

/** Null if there is nothing to see. An item is taken to fill its size. */
export function boundsOf(items: readonly Item[], crowds: readonly Float32Array[]): Bounds | null {
    const low: [number, number, number] = [Infinity, Infinity, Infinity];
    const high: [number, number, number] = [-Infinity, -Infinity, -Infinity];
    const include = (axis: number, x: number): void => {
        if (x < low[axis]) low[axis] = x;
        if (x > high[axis]) high[axis] = x;
    };
    for (const item of items.filter(isDrawn)) {
        reachOf(item).forEach((reach, axis) => {
            include(axis, item.position[axis] - reach);
            include(axis, item.position[axis] + reach);
        });
    }
    for (const positions of crowds) positions.forEach((x, at) => include(at % 3, x));
    if (!(low[0] <= high[0])) return null;
    return distance(low, high) > 0 ? {low, high} : {low: minus(low, [1, 1, 1]), high: plus(high, [1, 1, 1])};
}

/** How far a scene in which nothing stands still, such as a spacecraft, has moved. The viewer travels with that. */
export function driftOf(before: readonly Item[], after: readonly Item[]): Vector {
    if (before.length !== after.length) return zero;
    let sum = zero;
    let count = 0;
    for (const [index, item] of after.entries()) {
        if (!isDrawn(item) || !isDrawn(before[index])) continue;
        const move = minus(item.position, before[index].position);
        if (item.key !== before[index].key || length(move) === 0) return zero;
        sum = plus(sum, move);
        ++count;
    }
    return times(sum, 1 / Math.max(count, 1));
}

export class Stance {
    /** The point of the world at the middle of the room's floor. */
    origin: Vector = zero;
    /** Radians about z. At 0 the viewer faces along y. */
    heading = 0;
    /** Metres of the world in one of the room. */
    scale = 1;
    /** The room's floor is the world's ground. */
    isGrounded = false;

    /** A good place from which to begin: before a small scene, and inside a large one. */
    static facing(bounds: Bounds, items: readonly Item[]): Stance {
        const stance = new Stance();
        const width = widthOf(bounds);
        const isModel = width < leastTrueWidth || width > mostTrueWidth;
        const scale = isModel ? width / modelWidth : 1;
        const [x, y, z] = centreOf(bounds);
        const standsOnGround = bounds.low[2] > -0.02 * width && bounds.low[2] < Math.max(chestHeight, width / 4);
        const floor = isModel ? bounds.low[2] - tableHeight * scale : standsOnGround ? 0 : z - chestHeight;
        const standsInside = width / scale > widthToStandIn;
        const front = standsInside ? y - 0.7 * (y - bounds.low[1]) : bounds.low[1] - Math.max(0.5 * scale, (isModel ? 0.2 : 0.4) * width);
        stance.scale = scale;
        stance.isGrounded = standsOnGround && !isModel;
        stance.origin = new Solids(items).outside([x, front, floor], true);
        return stance;
    }

    /** Turns the room's axes into the world's. */
    get rotation(): Rotation {
        return compose(about(up, this.heading), about([1, 0, 0], Math.PI / 2));
    }

    toWorld(point: Vector): Vector {
        return plus(this.origin, times(turn(this.rotation, point), this.scale));
    }

    toRoom(point: Vector): Vector {
        return times(turn(inverse(this.rotation), minus(point, this.origin)), 1 / this.scale);
    }

    rayToWorld(ray: Ray): Ray {
        return {origin: this.toWorld(ray.origin), direction: turn(this.rotation, ray.direction)};
    }

    /** Brings the head above that point of the floor. Both are in the room. */
    teleport(head: Vector, goal: Vector): void {
        this.origin = this.toWorld([goal[0] - head[0], 0, goal[2] - head[2]]);
    }

    /** Travels with a scene, but not up or down from the ground. Returns how far. */
    follow(drift: Vector): Vector {
        const way: Vector = [drift[0], drift[1], this.isGrounded ? 0 : drift[2]];
        this.origin = plus(this.origin, way);
        return way;
    }

    /** Turns the viewer to the left on the spot. */
    turnAbout(head: Vector, angle: number): void {
        const before = this.toWorld(head);
        this.heading += angle;
        this.origin = plus(this.origin, minus(before, this.toWorld(head)));
    }
}

/** Where a ray in the room meets its floor; null if that is too far away, or nowhere. */
export function floorPoint(ray: Ray): Vector | null {
    const far = -ray.origin[1] / ray.direction[1];
    return far > 0 && far < longestTeleport ? along(ray, far) : null;
}
