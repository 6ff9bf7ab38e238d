// node bench/page_frame.js [BUILD]: the CPU time in which the web page prepares a frame of 100,000 interpolated agents
// among 8 solids, at 90 Hz. It prints the milliseconds for a frame, taking in 10 states a second included, and those
// for one state.

import path from "node:path";

const {Playback} = await import(path.resolve(process.argv[2] ?? "build", "share/vtb/vr/time/playback.js"));
const count = 100_000;
const items = Array.from({length: 8}, (_, index) => ({
    key: `${index}`, form: index % 2 ? "sphere" : "cylinder", file: "", size: [4, 4, 4], orientation: [1, 0, 0, 0], colour: [1, 1, 1],
    position: [25 * (index % 4) + 12, 50 * (index >> 2) + 25, 10 * index + 10], opacity: 1, visible: true, solid: true,
}));

function stageAt(seconds) {
    const positions = new Float32Array(3 * count);
    for (let at = 0; at < positions.length; ++at) positions[at] = 100 * (Math.abs(Math.sin(at) * 43758.5453) % 1) + 4 * Math.sin(at + seconds);
    const crowd = {key: "flock", colour: [1, 1, 1], upright: false, clips: ["fly"], since: seconds, positions,
        ids: new Float64Array(count).map((_, row) => row), sizes: new Float32Array([1]), states: new Uint8Array(), partners: new Int32Array()};
    return {seconds, items, controls: [], crowds: [crowd], ambience: {fog: 0, daylight: 1, alarm: 0}};
}

function millisecondsOf(action) {
    const start = process.cpuUsage();
    action();
    const {user, system} = process.cpuUsage(start);
    return (user + system) / 1000;
}

const playback = new Playback();
const attribute = new Float32Array(3 * count);
const framesInStep = 9;
const stepsInWindow = 20;
let best = {frame: Infinity};
for (let window = 0; window < 5; ++window) {
    const stages = Array.from({length: stepsInWindow}, (_, step) => stageAt((window * stepsInWindow + step) / 10));
    let intake = 0;
    const all = millisecondsOf(() => {
        for (const stage of stages) {
            intake += millisecondsOf(() => playback.add(stage));
            for (let frame = 0; frame < framesInStep; ++frame) attribute.set(playback.advance(0.1 / framesInStep, 1).crowds[0].positions);
        }
    });
    const frame = all / (stepsInWindow * framesInStep);
    if (window > 0 && frame < best.frame) best = {frame, state: intake / stepsInWindow};
}
console.log(best.frame.toPrecision(3), best.state.toPrecision(3));
