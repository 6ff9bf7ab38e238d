import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import {after, test} from "node:test";
import {frames, launch, look, model, scratch, select, serve, shown, until} from "./browser.js";
import {assertNear} from "./stages.js";

const browser = await launch();
after(browser.close);

const lab = "tests/plugins/vr/lab.xml";
const small = {width: 800, height: 500};

async function moveMouse(page, point) {
    const pixel = await page.evaluate((point) => {
        const {camera, stance, renderer} = window.viewer;
        const {x, y} = camera.position.clone().set(...stance.toRoom(point)).project(camera);
        const box = renderer.domElement.getBoundingClientRect();
        return [box.left + ((1 + x) * box.width) / 2, box.top + ((1 - y) * box.height) / 2];
    }, point);
    await page.mouse.move(...pixel);
}

async function dragWheel(page, turns) {
    const rim = (part) => [-0.75 + 0.05 * Math.sin(2 * Math.PI * part), -0.05 * Math.cos(2 * Math.PI * part), 1.15];
    await until(page, "viewer.bounds !== null");
    await frames(page);
    await moveMouse(page, rim(0));
    await page.mouse.down();
    for (let step = 1; step <= 8 * Math.abs(turns); ++step) await moveMouse(page, rim((Math.sign(turns) * step) / 8));
    await page.mouse.up();
}

test("the mouse reads a part and turns its wheel, and the buttons drive the run", async (t) => {
    const page = await browser.open(t, (await serve(t, lab, ["--paused"])).url);
    await dragWheel(page, -2);
    await until(page, `Math.abs(${shown("lab/valve:turns")} - 4) < 0.02`);
    await moveMouse(page, [-0.3, 0, 0.65]);
    await page.locator("#pointed", {hasText: /lab\/tank[^]*level\t0.1 m/}).waitFor();

    await page.click("#step");
    await until(page, "run.status.time > 0");
    await page.locator("#sliders").getByLabel("lab/sink:opening").fill("1");
    await select(page, "lab/sink");
    await page.getByLabel("Plot lab/sink:volume").click();
    await page.selectOption("#speed", "10");
    await page.click("#run");
    await until(page, `run.status.time > 8 && ${shown("lab/sink:flow")} > 1e-4`);
    await page.click("#pause");
    await page.locator("#state", {hasText: "Paused"}).waitFor();
    // The speed has a slider, so it is listed at once. Typing starts before the pump's other members arrive.
    await page.fill("#filter", "lab/pump");
    const listed = await page.locator("#nodes").getByText("lab/pump", {exact: true}).evaluate((button) => {
        button.click();
        const editor = button.ownerDocument.querySelector('#members input[data-path="lab/pump:speed"]');
        editor.focus();
        editor.value = "fast";
        return editor.closest("#members").children.length;
    });
    await page.locator("#members tr").nth(listed).waitFor();
    await page.keyboard.press("Enter");
    await page.locator("#problem", {hasText: "fast"}).waitFor();
    await look(page, "desktop");
    const inked = await page.locator("figure canvas").evaluate((canvas) => {
        const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.filter((_, at) => at % 4 === 0 && data[at + 3] > 100 && data[at + 2] > data[at] + 100).length / canvas.width;
    });
    assert.ok(inked > 0.8, "the plot has a line across it");

    await page.fill("#rewind input", "3");
    await page.keyboard.press("Enter");
    await until(page, "run.status.time === 3 && viewer.picture.seconds === 3");
});

test("an instructor injects a fault and goes back to a snapshot, and a trainee works only what is operable", async (t) => {
    const server = await serve(t, "models/training.xml", ["--paused", "--token", "teach", "--trainee-token", "learn", "--viewer-token", "watch"]);
    const bare = server.url.split("?")[0];
    const teacher = await browser.open(t, `${bare}?token=teach`);
    const pupil = await browser.open(t, bare, small);
    await pupil.getByLabel("Your name").fill("Ann");
    await pupil.getByLabel("Token").fill("learn");
    await pupil.getByRole("button", {name: "Connect"}).click();
    await pupil.locator("#role", {hasText: "Ann (trainee)"}).waitFor();
    await pupil.evaluate(async () => void Object.assign(window, await import("./main.js")));
    assert.ok(!pupil.url().includes("learn"));
    assert.deepEqual([await pupil.isVisible("#instructor"), await pupil.isVisible("#run")], [false, false]);

    await teacher.fill("#save input", "calm");
    await teacher.keyboard.press("Enter");
    await teacher.click("#step");
    await teacher.getByText("Inject: The gate no longer").click();
    await select(teacher, "lab/valve");
    await until(teacher, `${shown("lab/valve:stuck")} === 1`);
    await dragWheel(pupil, -1);
    await until(teacher, `Math.abs(${shown("lab/valve:turns")} - 5) < 0.05`);
    await until(pupil, `${shown("lab/valve:turns")} < 6`);
    assert.doesNotMatch(await pupil.textContent("body"), /stuck/);
    await look(pupil, "trainee");
    await teacher.click("#show-report");
    await teacher.locator("#report table", {hasText: /Ann.*lab\/valve:stuck.*lab\/valve:turns/}).waitFor();
    await look(teacher, "instructor");
    await teacher.keyboard.press("Escape");
    await teacher.getByText("Go to: calm").click();
    await until(teacher, `${shown("lab/valve:stuck")} === 0 && ${shown("lab/valve:turns")} === 6`);

    await pupil.goto(`${bare}?token=watch`);
    await pupil.evaluate(async () => void Object.assign(window, await import("./main.js")));
    await dragWheel(pupil, -0.25);
    await pupil.locator("#problem", {hasText: "You may not work"}).waitFor();
    assert.equal(await teacher.evaluate(shown("lab/valve:turns")), 6);
});

test("names from the model stay text", async (t) => {
    const markup = "<img src=x onerror=alert(1)>";
    const escaped = markup.replace("<", "&lt;");
    const file = model("names.xml", `<signal.Constant name="${escaped}" value="2"><scene.Look/></signal.Constant>
        <scene.Sign text="${escaped}" warns="true"/><scenario.Check name="${escaped}2" always="0"/>`);
    const page = await browser.open(t, `${(await serve(t, file)).url}?name=${encodeURIComponent(markup)}`, small);
    await page.locator("#nodes button").first().click();
    await page.locator("#members").getByLabel(/:value$/).first().fill("3");
    await page.keyboard.press("Enter");
    await page.locator("#members tr", {hasText: /^out3/}).waitFor();
    for (const id of ["warnings", "verdicts", "role", "clients"]) await page.locator(`#${id}`, {hasText: /<img.*onerror=alert/}).waitFor();
    assert.match(await page.textContent("#part"), /^<img/);
    assert.equal(await page.locator("img").count(), 0);
});

test("a glTF file is framed by its own extent, and one that cannot be read is named", async (t) => {
    fs.writeFileSync(path.join(scratch, "torn.glb"), "torn");
    const file = model("files.xml", '<scene.Look file="figures/person.glb" size="10 10 10"/><scene.Look file="torn.glb" at="0 0 1"/>');
    const page = await browser.open(t, (await serve(t, file)).url, small);
    await until(page, 'viewer.bounds !== null && run.complaint.text.startsWith("Cannot show torn.glb")');
    assertNear(await page.evaluate("viewer.bounds.high[2]"), 17.5, 1.5);
});

test("a page that has lost its server connects again, and catches up", async (t) => {
    const body = (value) => `<signal.Constant name="level" value="${value}"/><scene.Look at="${100 * value} 0 1"/>`;
    const first = await serve(t, model("first.xml", body(1)));
    const page = await browser.open(t, first.url, small);
    await select(page, "level");
    await until(page, `${shown("level:out")} === 1`);
    await first.stop();
    await page.locator("#state", {hasText: "Connecting again"}).waitFor();
    await serve(t, model("second.xml", body(2)), [], new URL(first.url).host);
    await until(page, `${shown("level:out")} === 2 && Math.abs(viewer.stance.origin[0] - 200) < 1`);
});

test("under run-ahead the page shows the display's time, and a command replaces the future", async (t) => {
    const file = model("ahead.xml", `<signal.Constant name="speed" value="0.01"/><signal.Integrator name="way" period="100 ms"/>
        <Connector from="speed:out" to="way:in"/><scene.Look name="cart"/><scene.Look name="ground" at="0 0 -1"/>
        <scene.Binding look="cart" value="{way:out}" high="100" drives="shift" by="100 0 0"/>`);
    const page = await browser.open(t, (await serve(t, file, ["--run-ahead", "4s"])).url, small);
    await until(page, "viewer.picture?.seconds > 1 && run.playback.newest.seconds > viewer.picture.seconds + 0.2");
    const where = () => page.evaluate("[viewer.picture.seconds, viewer.picture.items[0].position[0]]");
    const [seconds, x] = await where();
    assertNear(x, 0.01 * seconds, 0.002);
    const {time} = await page.evaluate('run.connection.ask({type: "commands", commands: [{path: "speed:value", value: 0}]})');
    await until(page, `viewer.picture.seconds > ${time + 2.5}`);
    assertNear((await where())[1], 0.01 * time, 0.002);
});
