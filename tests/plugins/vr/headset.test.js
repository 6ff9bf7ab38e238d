import assert from "node:assert/strict";
import {execFileSync} from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import {after, test} from "node:test";
import {enterVr, frames, launch, look, place, press, scratch, select, serve, shown, until} from "./browser.js";
import {build} from "./built.js";
import {assertNear} from "./stages.js";

const browser = await launch();
after(browser.close);

const lab = "tests/plugins/vr/lab.xml";
// From models/water-lab.xml and the catalog.
const wheel = [-0.75, 0, 1.15];
const lever = [0.87, 0, 1.17];
const tank = [-0.3, 0, 0.62];
const rim = (turns) => [wheel[0] + 0.05 * Math.cos(2 * Math.PI * turns), 0.05 * Math.sin(2 * Math.PI * turns), wheel[2] + 0.02];
// Behind the tank's wall, water is paler than the pipes and the pump.
const isWater = (r, g, b) => b > 110 && r > 0.3 * b && r < 0.6 * b && g < 0.8 * b;
const isWarning = (r, g, b) => Math.abs(r - 180) < 8 && Math.abs(g - 46) < 10 && Math.abs(b - 40) < 12;
const onCard = (name) => `parseFloat(viewer.room.children.find((card) => card.visible && card.text?.includes("\\n${name}\\t"))?.text.split("\\n${name}\\t")[1])`;

async function openTap(page) {
    const handle = (angle) => [lever[0] + 0.08 * Math.cos(angle), 0, lever[2] + 0.08 * Math.sin(angle)];
    await place(page, "right", handle(0), lever);
    await press(page, "squeeze", 1);
    for (const angle of [0.3, 0.6, 0.9]) await place(page, "right", handle(angle), lever);
    await press(page, "squeeze", 0);
}

async function turnWheel(page, turns) {
    await place(page, "right", rim(0), wheel);
    await press(page, "trigger", 1);
    for (let step = 1; step <= 4 * Math.abs(turns); ++step) await place(page, "right", rim((Math.sign(turns) * step) / 4), wheel);
    await press(page, "trigger", 0);
}

test("in the water lab a hand shuts the gate valve, and the flow and the level change there and in a second client", async (t) => {
    const [journal, summary] = ["journal", "summary.json"].map((name) => path.join(scratch, name));
    const server = await serve(t, lab, ["--paused", "--journal", journal, "--summary", summary]);
    const page = await browser.open(t, `${server.url}?name=Ann`, {hasHeadset: true, width: 900, height: 450});
    const other = await browser.open(t, server.url);
    await select(other, "lab/valve");
    await other.getByLabel("Plot lab/valve:flow").click();
    const runTo = async (seconds) => {
        await other.evaluate(`run.ask({type: "speed", factor: 10}), run.ask({type: "run", until: ${seconds}})`);
        for (const each of [page, other]) await until(each, `viewer.picture.seconds === ${seconds}`);
    };
    await enterVr(page);
    await look(page, "lab-entered");

    await openTap(page);
    await runTo(5);
    await until(other, `${shown("lab/valve:flow")} > 1e-4`);
    await place(page, "head", [-0.5, -0.9, 1.45], [-0.5, 0, 1]);
    await place(page, "right", [-0.4, -0.6, 1.1], [-0.75, 0, 1.03]);
    await until(page, `${onCard("flow")} > 1e-4`);
    await look(page, "lab-pointing");
    await place(page, "right", [-0.4, -0.6, 1.1], tank);
    await until(page, `${onCard("level")} > 0.1`);
    const level = await page.evaluate(onCard("level"));

    // A hand that misses the wheel turns nothing.
    await place(page, "right", [-0.75, 0, 1.5], [0, 0, 3]);
    await press(page, "trigger", 1);
    await place(page, "right", rim(-0.25), [0, 0, 3]);
    await place(page, "right", rim(-0.5), [0, 0, 3]);
    await press(page, "trigger", 0);
    assert.equal(await other.evaluate(shown("lab/valve:turns")), 6);

    await turnWheel(page, -1.5);
    await until(other, `Math.abs(${shown("lab/valve:turns")} - 4.5) < 1e-3`);
    await turnWheel(page, -4.75);
    await until(other, `${shown("lab/valve:turns")} === 0 && Math.abs(${shown("lab/valve:flow")}) < 1e-9`);
    await until(page, `Math.abs(${onCard("flow")}) < 1e-9`);
    await look(page, "lab-shut");
    await place(page, "head", [-0.3, -0.45, 0.9], [-0.3, 0, 0.72]);
    await place(page, "right", [0, -2, 1], [0, -3, 3]);
    const full = await look(page, "lab-full", isWater);

    await runTo(20);
    const drained = await look(page, "lab-drained", isWater);
    for (const eye of [0, 1]) assert.ok(drained[eye] < 0.8 * full[eye], `${drained[eye]} pixels of water, and ${full[eye]} before`);
    await select(other, "lab/sink");
    await until(other, `${shown("lab/sink:flow")} > 1e-4`);
    // The tank holds 5 L in 25 cm, and has given the sink all that it got in 15 s.
    const expected = level - (15 * (await other.evaluate(shown("lab/sink:flow")))) / 0.02;
    await select(other, "lab/tank");
    await until(other, `${shown("lab/tank:level")} < ${level}`);
    assertNear(await other.evaluate(shown("lab/tank:level")), expected, 0.01);
    await place(page, "head", [0, -1.6, 1.6], [0, 0, 1.2]);
    await place(page, "right", [-0.1, -1.2, 1.2], tank);
    await until(page, `${onCard("level")} === ${await other.evaluate(shown("lab/tank:level"))}`);

    assert.match(await other.textContent("#warnings"), /the pump runs dry/);
    assert.ok((await look(page, "lab-warned", isWarning)).every((count) => count > 200));
    await look(other, "lab-second-client");

    await other.evaluate('run.ask({type: "end"})');
    await until(other, "!run.isConnected");
    await server.stop();
    const replayed = path.join(scratch, "replayed.json");
    try {
        execFileSync(path.join(build, "bin/vtb"), ["run", lab, "--replay", journal, "--until", "20s", "--summary", replayed], {stdio: "pipe"});
    } catch (error) {
        assert.equal(error.status, 1, error.message);
    }
    assert.equal(JSON.parse(fs.readFileSync(replayed)).hash, JSON.parse(fs.readFileSync(summary)).hash);
});

test("a trainee stops the pump by its lever", async (t) => {
    const server = await serve(t, "models/training.xml", ["--paused"]);
    const page = await browser.open(t, `${server.url}?role=trainee`, {hasHeadset: true, width: 800, height: 400});
    const pivot = [0.25, 0.14, 0.18];
    const handle = (angle) => [pivot[0] + 0.12 * Math.sin(angle), pivot[1], pivot[2] + 0.12 * Math.cos(angle)];
    await enterVr(page);
    await place(page, "head", [0.3, -0.7, 0.8], pivot);
    await place(page, "right", handle(0.5), pivot);
    await until(page, `${onCard("flow")} >= 0 && ${onCard("lab/pump:speed")} === 1`);
    await press(page, "squeeze", 1);
    for (const angle of [0, -0.6]) await place(page, "right", handle(angle), pivot);
    await press(page, "squeeze", 0);
    await until(page, 'run.values.get("lab/pump:speed") === 0');
    await look(page, "pump-lever");
});

test("a teleport moves the visitor, a flick of the stick turns them, and leaving VR sets them free", async (t) => {
    const server = await serve(t, "models/water-lab.xml", ["--paused"]);
    const page = await browser.open(t, server.url, {hasHeadset: true, width: 800, height: 400});
    await page.evaluate('run.follow("test", ["visitor:present", "visitor:position"])');
    await enterVr(page);
    const isAt = (point) => `run.values.get("visitor:position")?.every((x, axis) => Math.abs(x - [${point}][axis]) < 0.01)`;
    await place(page, "head", [0, -2, 1.7], [1, -1, 0.5]);
    await until(page, `run.values.get("visitor:present") && ${isAt([0, -2, 1.7])}`);
    await place(page, "right", [0.2, -1.9, 1.2], [1.5, -0.5, 0]);
    await look(page, "teleport");
    await press(page, "trigger", 1);
    await until(page, isAt([1.5, -0.5, 1.7]));

    await page.evaluate('device.controllers.right.updateAxes("thumbstick", 1, 0)');
    await frames(page, 6);
    assertNear(await page.evaluate("viewer.stance.heading"), -Math.PI / 6);
    assert.ok(await page.evaluate(isAt([1.5, -0.5, 1.7])));
    await page.evaluate("device.activeSession.end()");
    await until(page, 'run.values.get("visitor:present") === false');
    await look(page, "left-vr");
});
