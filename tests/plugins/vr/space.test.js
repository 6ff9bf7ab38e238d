import assert from "node:assert/strict";
import {test} from "node:test";
import {fromPage} from "./built.js";
import {assertNear, gap, item} from "./stages.js";

const {Drag, gripOfRay, turnedParts} = await fromPage("space/drag.js");
const {Stance, boundsOf, driftOf, floorPoint} = await fromPage("space/stance.js");

const wheel = {look: "valve/wheel", value: 6, low: 0, high: 6, pivot: [1, 2, 3], axis: [0, 0, 1], angle: 12 * Math.PI};
const rim = (turns) => [1 + 0.05 * Math.cos(2 * Math.PI * turns), 2 + 0.05 * Math.sin(2 * Math.PI * turns), 3.01];
const facing = (...items) => Stance.facing(boundsOf(items, []), items);

test("a drag of 270 frames is merged into a few commands, and the last is exact", () => {
    const sent = [];
    const drag = new Drag(wheel, 0.008, (value) => sent.push(value));
    for (let frame = 0; frame <= 270; ++frame) drag.move(rim((-2.5 * frame) / 270), wheel, frame / 90);
    drag.flush();
    assert.ok(sent.length >= 10 && sent.length <= 31, `${sent.length} commands`);
    assertNear(sent.at(-1), 3.5, 1e-9);
    assert.equal(drag.flush(), false);
});

test("a wheel stops at its end and comes back at once, and a hand at its axis does not spin it", () => {
    const drag = new Drag(wheel, 0.008, () => undefined);
    for (const turns of [0, 0.25, 0.5, 0.25]) drag.move(rim(turns), wheel, 0);
    assertNear(drag.value, 5.75);
    for (const grip of [[1.001, 2, 3], [0.999, 2.001, 3], rim(0.75)]) drag.move(grip, wheel, 0);
    assertNear(drag.value, 5.75);
});

test("a ray grips in the wheel's plane, unless it sees that edge-on", () => {
    assertNear(gripOfRay({origin: [1, 0, 5], direction: [0, 0.6, -0.8]}, wheel, 9), [1, 1.5, 3]);
    assertNear(gripOfRay({origin: [1, 0, 3.01], direction: [0, 1, 0]}, wheel, 1.9), [1, 1.9, 3.01]);
});

test("a held wheel takes its own parts along, and no others", () => {
    const parts = turnedParts([item("valve/wheel/knob", {position: rim(0)}), item("valve/wheelhouse")], wheel, 5.75);
    assert.equal(parts.length, 1);
    assertNear(parts[0].position, rim(-0.25));
});

test("a rig stands on the floor at its true size, in front of the viewer, with z up", () => {
    const stance = facing(item("rig", {position: [5, 5, 0.6], size: [2, 0.5, 1.2]}));
    const [x, y, z] = stance.toRoom([5, 5, 1.2]);
    assertNear([x, y, stance.scale], [0, 1.2, 1]);
    assert.ok(z < -0.7 && z > -2);
    assertNear(stance.toWorld([x + 1, y, z - 1]), [6, 6, 1.2]);
});

test("a town is a model on a table", () => {
    const stance = facing(item("town", {position: [6e5, 5e6, 230], size: [4000, 3000, 60]}));
    const [near, far] = [stance.toRoom([6e5 - 2000, 5e6 - 1500, 200]), stance.toRoom([6e5 + 2000, 5e6 + 1500, 260])];
    assertNear([gap(near, far), near[1]], [2, 0.8]);
});

test("a spacecraft far from the origin floats at chest height, and takes the viewer along", () => {
    const craft = (x) => [item("hull", {position: [x, 0, 7e6]}), item("wing", {position: [x + 1, 0, 7e6]})];
    assertNear(facing(...craft(1e6)).toRoom([1e6 + 0.5, 0, 7e6]).slice(0, 2), [0, 1.3]);
    assertNear(driftOf(craft(1e6), craft(1e6 + 80)), [80, 0, 0]);
    assertNear(driftOf([...craft(0), item("floor")], [...craft(1), item("floor")]), [0, 0, 0]);
});

test("a scene round the origin floats too, and one on the ground is followed only along that", () => {
    assertNear(facing(item("hull", {size: [1, 1, 0.3]})).toRoom([0, 0, 0])[1], 1.3);
    assertNear(facing(item("ball", {position: [0, 0, 1]})).follow([1, 2, 3]), [1, 2, 0]);
});

test("the viewer stands inside a hall, and not in its pillar", () => {
    const {origin} = facing(item("floor", {size: [20, 10, 0]}), item("pillar", {solid: true, position: [0, -3.4, 1], size: [1, 1, 2]}));
    assertNear(origin, [0, -3.9, 0], 1e-3);
});

test("a teleport brings the head over the goal, and a turn keeps it there", () => {
    const stance = new Stance();
    const head = [0.3, 1.6, 0.2];
    const goal = floorPoint({origin: [0, 1.2, 0], direction: [0, -0.6, -0.8]});
    stance.teleport(head, goal);
    stance.turnAbout(head, Math.PI / 2);
    assertNear(stance.toWorld(head), [0, 1.6, 1.6]);
    assertNear(stance.rayToWorld({origin: head, direction: [0, 0, -1]}).direction, [-1, 0, 0]);
    assert.equal(floorPoint({origin: head, direction: [0, 0.6, -0.8]}), null);
});
