// node bench/page_frame.js [BUILD]: the CPU time in which the web page prepares a frame of 100,000 interpolated agents
// among 8 solids, and takes in one of their states. It prints lines as `scripts/bench --json` does.

import path from "node:path";

const {Playback} = await import(path.resolve(process.argv[2] ?? "build", "share/vtb/vr/time/playback.js"));
const count = 100_000;
const ids = Float64Array.from({length: count}, (_, row) => row);
const items = Array.from({length: 8}, (_, index) => ({
    key: `${index}`, form: index % 2 ? "sphere" : "cylinder", file: "", size: [4, 4, 4], orientation: [1, 0, 0, 0], colour: [1, 1, 1],
    position: [25 * (index % 4) + 12, 50 * (index >> 2) + 25, 10 * index + 10], opacity: 1, visible: true, solid: true,
}));

function stageAt(seconds) {
    const positions = new Float32Array(3 * count);
    for (let at = 0; at < positions.length; ++at) positions[at] = 100 * (Math.abs(Math.sin(at) * 43758.5453) % 1) + 4 * Math.sin(at + seconds);
    const crowd = {key: "flock", colour: [1, 1, 1], upright: false, clips: ["fly"], since: seconds, ids, positions,
        sizes: new Float32Array([1]), states: new Uint8Array(), partners: new Int32Array()};
    return {seconds, items, crowds: [crowd], ambience: {fog: 0, daylight: 1, alarm: 0}};
}

function timed(times, action) {
    const start = process.cpuUsage();
    action();
    const {user, system} = process.cpuUsage(start);
    times.push((user + system) / 1000);
}

const playback = new Playback();
const attribute = new Float32Array(3 * count);
const times = {frame: [], state: []};
for (let step = 0; step < 60; ++step) {
    const stage = stageAt(step / 10);
    timed(times.state, () => playback.add(stage));
    for (let frame = 0; frame < 9; ++frame) timed(times.frame, () => attribute.set(playback.advance(1 / 90, 1).crowds[0].positions));
}
for (const [name, list] of Object.entries(times)) {
    const median = list.sort((a, b) => a - b)[list.length >> 1];
    console.log(JSON.stringify({case: `agents/page-${name}`, unit: "ms", vtb: Number(median.toPrecision(3)), peers: {}}));
}
