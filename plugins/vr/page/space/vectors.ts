// Vectors and rotations as plain arrays, as a stage has them.

export type Vector = readonly [x: number, y: number, z: number];
export type Rotation = readonly [w: number, x: number, y: number, z: number];

export interface Ray {
    origin: Vector;
    /** Of length 1. */
    direction: Vector;
}

export const zero: Vector = [0, 0, 0];
export const up: Vector = [0, 0, 1];
export const unturned: Rotation = [1, 0, 0, 0];

export const clamp = (x: number, low: number, high: number): number => Math.min(Math.max(x, low), high);
export const lerp = (a: number, b: number, share: number): number => a + (b - a) * share;

export const plus = (a: Vector, b: Vector): Vector => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
export const minus = (a: Vector, b: Vector): Vector => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
export const times = (a: Vector, k: number): Vector => [a[0] * k, a[1] * k, a[2] * k];
export const dot = (a: Vector, b: Vector): number => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const length = (a: Vector): number => Math.sqrt(dot(a, a));
export const distance = (a: Vector, b: Vector): number => length(minus(a, b));
export const unit = (a: Vector): Vector => times(a, 1 / (length(a) || 1));
export const mix = (a: Vector, b: Vector, share: number): Vector => plus(a, times(minus(b, a), share));
export const along = (ray: Ray, far: number): Vector => plus(ray.origin, times(ray.direction, far));
export const rowOf = (column: Float32Array, row: number): Vector => [column[3 * row], column[3 * row + 1], column[3 * row + 2]];

export function cross(a: Vector, b: Vector): Vector {
    return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export function about(axis: Vector, angle: number): Rotation {
    return [Math.cos(angle / 2), ...times(axis, Math.sin(angle / 2))];
}

export const inverse = (q: Rotation): Rotation => [q[0], -q[1], -q[2], -q[3]];

/** First `b`, then `a`. */
export function compose(a: Rotation, b: Rotation): Rotation {
    const u: Vector = [a[1], a[2], a[3]];
    const v: Vector = [b[1], b[2], b[3]];
    return [a[0] * b[0] - dot(u, v), ...plus(plus(times(v, a[0]), times(u, b[0])), cross(u, v))];
}

export function turn(q: Rotation, v: Vector): Vector {
    const u: Vector = [q[1], q[2], q[3]];
    return plus(v, times(cross(u, plus(cross(u, v), times(v, q[0]))), 2));
}

/** The shorter way, at a steady rate, which it keeps beyond a share of 1. */
export function slerp(a: Rotation, b: Rotation, share: number): Rotation {
    const [w, ...axis] = compose(b, inverse(a));
    const angle = 2 * Math.atan2(length(axis), Math.abs(w));
    return compose(about(unit(axis), (w < 0 ? -angle : angle) * share), a);
}

export const isSame = (a: readonly number[], b: readonly number[]): boolean => a.every((x, index) => x === b[index]);
