// Stages that are written by hand.

import assert from "node:assert/strict";

export function item(key, fields = {}) {
    return {key, look: key, subject: key, form: "box", file: "", size: [1, 1, 1], position: [0, 0, 0], orientation: [1, 0, 0, 0],
        colour: [1, 1, 1], opacity: 1, visible: true, solid: false, ...fields};
}

/** `members` gives each id its [x, y, z]. */
export function crowd(members, fields = {}) {
    const rows = members instanceof Map ? [...members] : Object.entries(members);
    return {key: "crowd", subject: "crowd", form: "box", file: "", colour: [1, 1, 1], upright: true, clips: [], since: null,
        ids: Float64Array.from(rows, ([id]) => Number(id)), positions: new Float32Array(rows.flatMap(([, at]) => at)),
        sizes: new Float32Array([1]), states: new Uint8Array(), partners: new Int32Array(), ...fields};
}

export function stage(seconds, fields = {}) {
    return {seconds, items: [], crowds: [], controls: [], signs: [], scales: [], ambience: {fog: 0, daylight: 1, alarm: 0}, ...fields};
}

/** One of the first crowd, as the shader would draw it. */
export function member(picture, id) {
    const {leg, share, positions} = picture.crowds[0];
    const row = leg.ids.indexOf(id);
    if (row < 0) return undefined;
    const pose = [0, 1, 2, 3].map((at) => leg.firstPoses[4 * row + at] * (1 - share) + leg.lastPoses[4 * row + at] * share);
    const [clip, since, formerClip] = leg.gestures.subarray(4 * row);
    return {position: [...positions.subarray(3 * row, 3 * row + 3)], facing: pose.slice(0, 3), size: pose[3], clip, since, formerClip};
}

export function assertNear(actual, expected, tolerance = 1e-5) {
    const [a, b] = [[actual].flat(), [expected].flat()];
    assert.ok(a.length === b.length && a.every((x, at) => Math.abs(x - b[at]) <= tolerance), `${a.join(" ")} is not ${b.join(" ")}`);
}

export const gap = (a, b) => Math.hypot(...a.map((x, axis) => x - b[axis]));
