import assert from "node:assert/strict";
import {test} from "node:test";
import {fromPage} from "./built.js";
import {assertNear, crowd, gap, item, member, stage} from "./stages.js";

const {Playback} = await fromPage("time/playback.js");

/** The way that one agent is shown to take through these places, a tenth of a second apart, and then beyond. */
function wayAmong(solids, places, until, upright = true) {
    const playback = new Playback();
    const items = solids.map((fields, index) => item(`solid ${index}`, {solid: true, ...fields}));
    places.forEach((at, step) => playback.add(stage(step / 10, {items, crowds: [crowd({1: at}, {upright})]})));
    return Array.from({length: 201}, (_, step) => member(playback.showAt((until * step) / 200, 0), 1).position);
}

const turned = [Math.cos(Math.PI / 8), 0, 0, Math.sin(Math.PI / 8)];
const cases = [
    {name: "a pillar", solid: {form: "cylinder", position: [0, 0, 1], size: [2, 2, 2]}, from: [-1.5, 0, 0], to: [1.5, 0, 0],
        depth: ([x, y]) => 1 - Math.hypot(x, y)},
    {name: "a corner", solid: {position: [0, 0, 1], size: [2, 2, 2]}, from: [1.1, 0, 0], to: [0, 1.1, 0],
        depth: ([x, y]) => 1 - Math.max(Math.abs(x), Math.abs(y))},
    {name: "a turned box", solid: {position: [0, 0, 1], size: [2, 2, 2], orientation: turned}, from: [-1, 1, 0], to: [1, 1, 0],
        depth: ([x, y]) => Math.SQRT2 - Math.abs(x) - Math.abs(y)},
    {name: "the end of a thin wall", solid: {position: [0, -5, 1], size: [0.02, 10, 2]}, from: [-0.5, -0.3, 0], to: [0.5, -0.3, 0],
        depth: ([x, y]) => Math.min(0.01 - Math.abs(x), -y)},
    {name: "a balloon", solid: {form: "sphere", size: [2, 2, 2]}, from: [0, 0, -1.5], to: [0, 0, 1.5], upright: false,
        depth: (at) => 1 - Math.hypot(...at)},
];

for (const {name, solid, from, to, depth, upright} of cases) {
    test(`an interpolated agent goes round ${name}`, () => {
        assert.ok(depth(from.map((x, axis) => (x + to[axis]) / 2)) > 0);
        const way = wayAmong([solid], [from, to], 0.1, upright);
        assertNear([...way[0], ...way.at(-1)], [...from, ...to]);
        way.forEach((at, step) => {
            assert.ok(depth(at) < 1e-3, `${at.join(" ")} is inside`);
            assert.ok(step === 0 || gap(at, way[step - 1]) < gap(from, to) / 100, `it jumps to ${at.join(" ")}`);
        });
    });
}

test("an agent that is reckoned ahead halts at a thin wall", () => {
    const way = wayAmong([{position: [1, 0, 1], size: [0.02, 10, 2]}], [[0, 0, 0], [0.4, 0, 0]], 0.6);
    assert.ok(way.every(([x]) => x <= 0.99));
    assertNear(way.at(-1), [0.99, 0, 0], 0.02);
});

test("one whom the run has put where two walls meet is shown outside both", () => {
    const walls = [{position: [0, 0, 1], size: [0.4, 10, 2]}, {position: [0, 0, 1], size: [10, 0.4, 2]}];
    assertNear(wayAmong(walls, [[0.1, 0.05, 0]], 0)[0], [0.2, 0.2, 0], 1e-3);
});

test("feet on a solid floor are not inside it, and what is not solid is no obstacle", () => {
    const items = [{position: [0, 0, -0.5], size: [10, 10, 1]}, {position: [0.5, 0, 0], size: [0.5, 0.5, 0.5], solid: false}];
    wayAmong(items, [[0, 0, 0], [1, 0, 0]], 0.1).forEach((at, step) => assertNear(at, [step / 200, 0, 0]));
});

test("a solid that moves pushes aside those in its way", () => {
    const playback = new Playback();
    for (const [time, x] of [[0, -3], [1, 3]]) {
        playback.add(stage(time, {items: [item("ball", {form: "sphere", solid: true, size: [2, 2, 2], position: [x, 0, 0]})], crowds: [crowd({1: [0, 0.5, 0]})]}));
    }
    for (let seconds = 0; seconds <= 1; seconds += 0.01) {
        assert.ok(gap(member(playback.showAt(seconds, 0), 1).position, [6 * seconds - 3, 0, 0]) > 0.999);
    }
});
