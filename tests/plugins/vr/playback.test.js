import assert from "node:assert/strict";
import {test} from "node:test";
import {fromPage} from "./built.js";
import {assertNear, crowd, gap, item, member, stage} from "./stages.js";

const {Playback} = await fromPage("time/playback.js");
const {matchRows} = await fromPage("time/leg.js");
const frame = 1 / 90;

function holding(...stages) {
    const playback = new Playback();
    for (const each of stages) playback.add(each);
    return playback;
}

/** Shows a run for so many real seconds, whose state for each tenth of a second arrives at `arrival(time)`. */
function watch(seconds, stageAt, arrival = (time) => time, speed = 1) {
    const playback = new Playback();
    const frames = [];
    for (let now = 0, sent = 0; now < seconds; now += frame) {
        for (; arrival(sent / 10) <= now; ++sent) playback.add(stageAt(sent / 10));
        const picture = playback.advance(frame, speed);
        frames.push({now, seconds: picture.seconds, item: picture.items[0]?.position, agent: member(picture, 1).position});
    }
    return frames;
}

const steps = (frames, part) => frames.slice(1).map((each, at) => gap(each[part], frames[at][part]));
const both = (time, at) => stage(time, {items: [item("cart", {position: at})], crowds: [crowd({1: at})]});

test("items are interpolated in place, turn, size and colour", () => {
    const quarter = [Math.SQRT1_2, 0, 0, Math.SQRT1_2];
    const later = item("a", {position: [4, 0, 0], orientation: quarter.map((x) => -x), size: [1, 1, 5], colour: [0, 1, 1]});
    const [shown] = holding(stage(1, {items: [item("a")]}), stage(3, {items: [later]})).showAt(1.5, 0).items;
    assertNear(shown.position, [1, 0, 0]);
    assertNear(shown.orientation, [Math.cos(Math.PI / 16), 0, 0, Math.sin(Math.PI / 16)]);
    assertNear(shown.size, [1, 1, 2]);
    assertNear(shown.colour, [0.75, 1, 1]);
});

test("a crowd is followed by id, however its rows are ordered, and faces its way", () => {
    const before = crowd(new Map([[7, [0, 0, 0]], [8, [10, 0, 0]]]));
    const after = crowd(new Map([[8, [10, -2, 0]], [7, [2, 0, 0]]]));
    const playback = holding(stage(0, {crowds: [before]}), stage(1, {crowds: [after]}));
    assertNear(member(playback.showAt(0.25, 0), 7).position, [0.5, 0, 0]);
    assertNear(member(playback.showAt(0.25, 0), 8).position, [10, -0.5, 0]);
    assertNear(member(playback.showAt(1, 0), 8).facing, [0, -1, 0]);
});

test("one who halts keeps facing their last way", () => {
    const playback = holding(...[0, 1, 1].map((y, time) => stage(time, {crowds: [crowd({1: [0, y, 0]})]})));
    assertNear(member(playback.showAt(1.5, 0), 1).facing, [0, 1, 0]);
});

test("rows are matched after removals, swaps and additions", () => {
    const former = Float64Array.from({length: 500}, (_, row) => 3 * row);
    const kept = [...former].filter((_, row) => row % 7 !== 0 && (row < 100 || row > 120));
    for (const ids of [kept, [...kept].reverse(), [1, ...kept.slice(50), 2, ...kept.slice(0, 50)], []]) {
        assert.deepEqual([...matchRows(new Float64Array(ids), former)], ids.map((id) => former.indexOf(id)));
    }
});

test("what appears grows or fades in, and what vanishes goes likewise", () => {
    const playback = holding(
        stage(0, {items: [item("old")], crowds: [crowd({1: [1, 0, 0]})]}),
        stage(1, {items: [item("new")], crowds: [crowd({2: [2, 0, 0]})]}),
        stage(2, {items: [item("new")], crowds: [crowd({2: [2, 0, 0]})]}));
    const picture = playback.showAt(0.25, 0);
    assertNear([member(picture, 1).size, member(picture, 2).size], [0.75, 0.25]);
    assertNear([...member(picture, 1).position, ...member(picture, 2).position], [1, 0, 0, 2, 0, 0]);
    assert.deepEqual(Object.fromEntries(picture.items.map((each) => [each.key, each.opacity])), {old: 0.75, new: 0.25});
    const later = playback.showAt(1.5, 0);
    assert.equal(member(later, 1), undefined);
    assert.deepEqual(later.items.map((each) => each.key), ["new"]);
});

test("the buffer is bounded, and lets go of what has been shown", () => {
    const playback = new Playback({mostStates: 8});
    for (let time = 0; time < 100; ++time) playback.add(both(time, [time, 0, 0]));
    assert.equal(playback.stateCount, 8);
    assertNear(member(playback.showAt(98.5, 0), 1).position, [98.5, 0, 0]);
    assert.equal(playback.stateCount, 2);
});

test("states that come unevenly are shown at an even pace, a little behind", () => {
    const frames = watch(6, (time) => both(time, [2 * time, 0, 0]), (time) => time + (time > 0 ? 0.02 * Math.sin(50 * time) : 0)).slice(270);
    for (const step of steps(frames, "agent")) assertNear(step / frame, 2, 0.3);
    for (const {now, seconds, agent} of frames) {
        assert.ok(now - seconds > 0.05 && now - seconds < 0.25);
        assertNear(agent[0], 2 * seconds, 1e-4);
    }
});

test("stages between a crowd's own steps do not make it stop and go", () => {
    const stepped = (time) => Math.floor(time * 2.5 + 1e-9) / 2.5;
    const frames = watch(8, (time) => stage(time, {crowds: [crowd({1: [stepped(time), 0, 0]}, {since: stepped(time)})]}));
    for (const step of steps(frames.slice(360), "agent")) assertNear(step / frame, 1, 0.1);
});

test("a late run is reckoned ahead for a while, and then stands still", () => {
    const playback = holding(both(0, [0, 0, 0]), both(0.1, [0.1, 0, 0]), both(0.2, [0.2, 0, 0]));
    assertNear(member(playback.showAt(0.5, 0), 1).position, [0.5, 0, 0]);
    assertNear(playback.showAt(0.5, 0).items[0].position, [0.5, 0, 0]);
    assertNear(member(playback.showAt(9, 0), 1).position, [0.7, 0, 0]);
});

test("it reckons for half a real second at any speed", () => {
    for (const speed of [0.1, 10]) {
        const playback = new Playback();
        for (const time of [0, 0.1 * speed, 0.2 * speed]) {
            playback.add(both(time, [time, 0, 0]));
            playback.advance(0.1, speed);
        }
        const picture = playback.showAt(99, 9, speed);
        assertNear([picture.items[0].position[0], member(picture, 1).position[0]], [0.7 * speed, 0.7 * speed]);
    }
});

/** At 30 a second. The cart goes at 1 m/s in steps of `period`, and so do its colour and a wheel's control. */
function steppedStage(count, period) {
    const way = Math.floor(count / 30 / period + 1e-9) * period;
    const items = [item("cart", {position: [way, 0, 0], size: [1, 1, way], colour: [way, 0, 0]}), item("wheel", {position: [way, 0, 0]})];
    return stage(count / 30, {items, controls: [{look: "wheel", sets: "valve:turns", value: way}]});
}

test("an item moves evenly, though stages also come between its steps, and rests where it truly is", () => {
    for (const period of [0.2, 0.25, 1]) {
        const playback = new Playback();
        let last;
        for (let count = 0; count < 900; ++count) {
            if (count % 3 === 0) playback.add(steppedStage(count / 3, period));
            const [cart] = playback.advance(frame, 1).items;
            if (count > 600) assertNear([(cart.position[0] - last.position[0]) / frame, (cart.size[2] - last.size[2]) / frame], [1, 1], 0.15);
            last = cart;
        }
        for (let count = 0; count < 270; ++count) [last] = playback.advance(frame, 0).items;
        assert.deepEqual(last, steppedStage(299, period).items[0]);
    }
});

test("colours and a control's parts do not glide, and a stage that is replaced leaves a glide alone", () => {
    const playback = holding(...[...Array(63).keys(), 60, 61, 62].map((count) => steppedStage(count, 0.2)));
    const [cart, wheel] = playback.showAt(61 / 30, 0).items;
    assertNear([cart.position[0], cart.colour[0], wheel.position[0]], [2 - 0.25 + 1 / 30, 2, 2]);
});

test("a step that comes in two parts, as the water lab's do, glides as one", () => {
    const way = (count) => (count - (count % 8 > 0 ? (count % 8) - 1 : 0)) / 30;
    const playback = new Playback();
    for (let count = 0, last = 0; count < 150; ++count) {
        playback.add(stage(count / 30, {items: [item("cart", {position: [way(count), 0, 0]})]}));
        const [x] = playback.showAt(count / 30, 9).items[0].position;
        if (count > 90) assertNear(30 * (x - last), 1, 0.1);
        last = x;
    }
});

test("edits at uneven times are each shown at once", () => {
    const edits = (count) => [10, 40, 48].filter((at) => at <= count).length;
    const playback = holding(...[...Array(50).keys()].map((count) => stage(count / 30, {items: [item("cart", {position: [edits(count), 0, 0]})]})));
    for (const count of [10, 40, 48]) assertNear(playback.showAt(count / 30, 0).items[0].position[0], edits(count));
});

test("a single edit is not reckoned ahead", () => {
    const playback = holding(both(0, [0, 0, 0]), both(0.1, [0, 0, 0]), both(0.2, [5, 0, 0]));
    assertNear(playback.showAt(0.6, 0).items[0].position, [5, 0, 0]);
});

// At 1 m/s along x, and from 2 s on along y, which nobody can have reckoned with.
const corner = (time) => both(time, [Math.min(time, 2), Math.max(time - 2, 0), 0]);
const stalls = {"of the simulation": (time) => (time > 2 ? time + 1.5 : time), "of the network": (time) => (time > 2 ? Math.max(time, 3.5) : time)};
for (const [name, arrival] of Object.entries(stalls)) {
    test(`a stall ${name} ends without a jump`, () => {
        const frames = watch(9, corner, arrival);
        assertNear(frames[Math.round(3.4 / frame)].agent, [2.5, 0, 0]);
        // Cutting to the truth would be a jump of 0.7 m.
        for (const part of ["agent", "item"]) assert.ok(Math.max(...steps(frames, part)) < 0.06, `${part}: ${Math.max(...steps(frames, part))}`);
        assert.ok(frames.every((each, at) => at === 0 || each.seconds >= frames[at - 1].seconds));
        const last = frames.at(-1);
        assertNear(last.agent, [2, last.seconds - 2, 0], 1e-3);
        assert.ok(last.now - arrival(last.seconds) < 0.25);
    });
}

test("a run that rests is shown exactly as it is", () => {
    const playback = holding(corner(0), corner(0.1));
    for (let count = 0; count < 90; ++count) playback.advance(frame, 1);
    let picture;
    for (let count = 0; count < 270; ++count) picture = playback.advance(frame, 0);
    assert.equal(picture.seconds, 0.1);
    assertNear(member(picture, 1).position, [0.1, 0, 0]);
});

test("a rewound run replaces the buffered future", () => {
    const playback = holding(...[0, 1, 2, 3, 4].map((time) => both(time, [time, 0, 0])));
    const before = member(playback.showAt(1.1, frame), 1).position;
    playback.add(both(1, [1, 0, 0]));
    playback.add(both(2, [1, 1, 0]));
    assert.equal(playback.newest.seconds, 2);
    assert.ok(gap(member(playback.showAt(1.1 + frame, frame), 1).position, before) < 0.03);
    const picture = playback.showAt(2, 5);
    assertNear([...member(picture, 1).position, ...picture.items[0].position], [1, 1, 0, 1, 1, 0]);
});

test("a rewind into the past is a cut", () => {
    const playback = holding(both(9.9, [9.9, 0, 0]), both(10, [10, 0, 0]));
    playback.advance(frame, 1);
    playback.add(both(2, [2, 0, 0]));
    const picture = playback.advance(frame, 0);
    assertNear([picture.seconds, member(picture, 1).position[0], picture.items[0].position[0]], [2, 2, 2]);
});

test("a new state fades in its clip, and keeps the old one to fade out", () => {
    const doing = (time, state) => stage(time, {crowds: [crowd({1: [0, 0, 0]}, {clips: ["idle", "walk"], states: new Uint8Array([state])})]});
    const playback = holding(doing(0, 0), doing(1, 1), doing(2, 1), doing(3, 200));
    for (const seconds of [1.1, 2.5]) {
        const {clip, since, formerClip} = member(playback.showAt(seconds, 0), 1);
        assert.deepEqual({clip, since, formerClip}, {clip: 1, since: 1, formerClip: 0});
    }
});

test("paired animations start together, and the two face each other", () => {
    const meeting = (time, states, partners) => stage(time, {crowds: [crowd({1: [0, 0, 0], 2: [0, 1, 0], 3: [5, 5, 0]},
        {clips: ["idle", "wave", "talk"], states: new Uint8Array(states), partners: new Int32Array(partners)})]});
    // The first waves alone before the second joins in, and is also the first to talk.
    const playback = holding(meeting(0, [0, 0, 0], []), meeting(1, [1, 0, 1], []), meeting(2, [1, 1, 1], [1, 0, -1]),
        meeting(3, [1, 1, 1], [1, 0, -1]), meeting(4, [2, 1, 1], [1, 0, -1]));
    const picture = playback.showAt(2.5, 0);
    assert.deepEqual([1, 2, 3].map((id) => member(picture, id).since), [2, 2, 1]);
    assertNear([...member(picture, 1).facing, ...member(picture, 2).facing], [0, 1, 0, 0, -1, 0]);
    assert.deepEqual([1, 2, 3].map((id) => member(playback.showAt(4, 0), id).since), [4, 4, 1]);
});

test("one with a partner keeps their clip until the partner names them in turn", () => {
    const meeting = (time, states, partners) => stage(time, {crowds: [crowd({1: [0, 0, 0], 2: [0, 1, 0]},
        {clips: ["idle", "walk", "talk"], states: new Uint8Array(states), partners: new Int32Array(partners)})]});
    const playback = holding(meeting(0, [1, 1], []), meeting(1, [2, 1], [1, -1]), meeting(2, [2, 2], [1, 0]));
    assert.equal(member(playback.showAt(1, 0), 1).clip, 1);
    for (const id of [1, 2]) {
        const {clip, since, formerClip} = member(playback.showAt(2, 0), id);
        assert.deepEqual({clip, since, formerClip}, {clip: 2, since: 2, formerClip: 1});
    }
});

test("fog, night and the alarm come smoothly, and not before their time", () => {
    const playback = holding(stage(0), stage(1, {ambience: {fog: 0.2, daylight: 0, alarm: 1}}));
    assert.deepEqual(playback.showAt(0.9, 1).ambience, {fog: 0, daylight: 1, alarm: 0});
    const first = playback.showAt(1, frame).ambience;
    assert.ok(first.alarm > 0 && first.alarm < 0.1);
    assertNear(Object.values(playback.showAt(1, 10).ambience), [0.2, 0, 1]);
});
