import assert from "node:assert/strict";
import {after, test} from "node:test";
import {enterVr, frames, launch, look, place, serve, until} from "./browser.js";

const browser = await launch();
after(browser.close);

async function runTo(page, seconds) {
    await until(page, "run.isConnected");
    await page.evaluate(`run.ask({type: "speed", factor: 0}), run.ask({type: "run", until: ${seconds}})`);
    await until(page, `viewer.picture?.seconds === ${seconds} && viewer.renderer.info.render.triangles > 3000`);
    await frames(page);
}

test("a flock takes as many draw calls after birds have joined it", async (t) => {
    const page = await browser.open(t, (await serve(t, "models/boids.xml", ["--paused"])).url, {hasHeadset: true, width: 900, height: 500});
    const drawn = "({...viewer.renderer.info.render, birds: viewer.picture.crowds[0].leg.ids.length})";
    await runTo(page, 9);
    const few = await page.evaluate(drawn);
    await runTo(page, 15);
    const many = await page.evaluate(drawn);
    assert.deepEqual([few.birds, many.birds, many.calls], [600, 1000, few.calls]);
    assert.ok(many.triangles > few.triangles + 400);
    await look(page, "boids");
    await enterVr(page);
    await place(page, "head", [0, -12, 1.7], [0, 0, 7]);
    await look(page, "boids-vr");
});

test("people are posed by their clips, and the alarm turns the hall red and says so", async (t) => {
    const page = await browser.open(t, (await serve(t, "models/evacuation.xml", ["--paused"])).url, {hasHeadset: true, width: 900, height: 500});
    const isRed = (r, g, b) => r > 1.15 * g && b > 0.85 * g;
    await runTo(page, 12);
    await look(page, "evacuation");
    await enterVr(page);
    await place(page, "head", [-2, -4.5, 1.7], [2, 0, 1]);
    const calm = await look(page, "evacuation-vr", isRed);

    // The same people in the same places, but all waving.
    const isFigure = (r, g, b) => Math.max(r, g, b) - Math.min(r, g, b) > 45;
    const own = await look(page, "evacuation-vr", isFigure);
    await page.evaluate(() => {
        const {crowds: [crowd], ...stage} = window.run.playback.newest;
        const waving = {...crowd, since: crowd.since - 1, states: crowd.states.map(() => 4), partners: new Int32Array()};
        for (const since of [crowd.since - 2, crowd.since - 1]) window.run.playback.add({...stage, crowds: [{...waving, since}]});
    });
    await frames(page);
    assert.notDeepEqual(await look(page, "evacuation-waving", isFigure), own);

    await runTo(page, 33);
    await until(page, "viewer.picture.ambience.alarm > 0.99");
    await place(page, "head", [-2, -4.5, 1.7], [6, 0, 1.5]);
    const alarmed = await look(page, "evacuation-alarm", isRed);
    for (const eye of [0, 1]) assert.ok(alarmed[eye] > calm[eye] + 50_000, `${alarmed[eye]} red pixels, and ${calm[eye]} before`);
    assert.match(await page.textContent("#warnings"), /Fire alarm/);
});
