import assert from "node:assert/strict";
import {after, test} from "node:test";
import {frames, launch, look, model, select, serve, until} from "./browser.js";
import {assertNear} from "./stages.js";

const browser = await launch();
after(browser.close);

const small = {width: 800, height: 500};
const level = '<signal.Constant name="level" value="2"/>';
const lever = `${level}<scene.Look name="lever"/><scene.Control look="lever" sets="level:value" high="12" by="0 1 0"/>`;
const says = (page, id, hasText) => page.locator(`#${id}`, {hasText}).waitFor();

test("an instructor sees what is injected, reviews it, and tries again without it", async (t) => {
    const file = model("exercise.xml", `${level}<live.Malfunction name="drop" label="It drops" set="level:value" value="0"/>`);
    const page = await browser.open(t, (await serve(t, file, ["--paused"])).url, small);
    const runTo = async (seconds) => {
        await page.evaluate(`run.ask({type: "speed", factor: 0}), run.ask({type: "run", until: ${seconds}})`);
        await until(page, `run.status.time === ${seconds} && run.status.state === "paused"`);
    };
    await select(page, "level");
    await runTo(2);
    await page.getByText("Inject: It drops").click();
    await says(page, "injected", "Injected at 2.00 s: It drops");
    await runTo(4);
    await page.fill("#rewind input", "1");
    await page.getByRole("button", {name: "Review"}).click();
    await says(page, "state", "Paused in a review");
    await look(page, "review");
    await runTo(3);
    await until(page, 'run.values.get("level:value") === 0');
    await page.getByRole("button", {name: "Try again"}).click();
    await page.locator("#injected").waitFor({state: "hidden"});
    await runTo(3);
    assert.deepEqual(await page.evaluate('[run.status.reviewing, run.values.get("level:value")]'), [false, 2]);
    assert.equal(await page.evaluate("viewer.atmosphere.grid.visible"), false);
});

test("a slider takes every key during a run, and it and a drag keep to the trainee's range", async (t) => {
    const file = model("keys.xml", `${lever}<live.Training operable="level:value=0..6"/>`);
    const page = await browser.open(t, `${(await serve(t, file)).url}?role=trainee`, small);
    await until(page, 'document.querySelector("#sliders input")?.max === "6" && run.values.has("level:value")');
    await page.focus("#sliders input");
    for (let count = 0; count < 10; ++count) await page.keyboard.press("ArrowRight", {delay: 40});
    await until(page, 'Math.abs(run.values.get("level:value") - 2.5) < 1e-9');
    const dragged = await page.evaluate(async () => {
        const {Drag} = await import("./space/drag.js");
        const [control] = window.viewer.controls;
        const drag = new Drag(control, 0, () => undefined, window.run.rangeOf(control));
        for (const grip of [[0, 0, 1], [1, 0, 0]]) drag.move(grip, control, 0);
        return drag.value;
    });
    assert.equal(dragged, 6);
});

test("a trainee browses the nodes, and has no empty log", async (t) => {
    const page = await browser.open(t, `${(await serve(t, "models/training.xml", ["--paused"])).url}?role=trainee`, small);
    for (const node of ["lab", "lab/tank"]) await page.locator("#nodes").getByText(node, {exact: true}).click();
    await says(page, "members", /level0.1 m/);
    assert.equal(await page.isVisible("#logbook"), false);
    await look(page, "browsing");
});

test("an editor holds every digit, and sets its value only on Enter", async (t) => {
    const file = model("digits.xml", '<scene.Visitor name="walker" position="1.23456789 0.000012345678 7"/>');
    const page = await browser.open(t, (await serve(t, file, ["--paused"])).url, small);
    await select(page, "walker");
    await until(page, 'run.values.has("walker:position")');
    const editor = page.getByLabel("walker:position", {exact: true});
    const text = await editor.inputValue();
    await editor.fill("9 9 9");
    await editor.blur();
    await page.evaluate('run.ask({type: "pause"})');
    assert.equal(await editor.inputValue(), text);
    await editor.fill(text.replace(" 7 m", " 8 m"));
    await editor.press("Enter");
    await until(page, 'run.values.get("walker:position")[2] === 8');
    assertNear(await page.evaluate('run.values.get("walker:position")'), [1.23456789, 0.000012345678, 8], 0);
});

test("names are shown without their escapes, and the first view holds a cube with its sign", async (t) => {
    const file = model("cube.xml", `<signal.Constant name="a*b c"><scene.Look at="0 0 1" size="0.3 0.3 0.3"/></signal.Constant>
        <scene.Sign text="${"A long warning. ".repeat(9)}" warns="true"/>`);
    const page = await browser.open(t, (await serve(t, file)).url, small);
    await select(page, "a*b c");
    assert.equal(await page.textContent("#part"), "a*b c");
    await until(page, "viewer.cards[0]?.visible");
    await frames(page);
    await look(page, "cube");
    const reach = await page.evaluate(() => {
        const {camera, stance, cards: [sign]} = window.viewer;
        const corners = [-0.15, 0.15].flatMap((x, _, ends) => ends.flatMap((y) => ends.map((z) => stance.toRoom([x, y, 1 + z]))));
        const points = [sign.localToWorld(camera.position.clone().set(0, 1, 0)), ...corners.map((at) => camera.position.clone().set(...at))];
        return Math.max(...points.map((point) => point.project(camera)).flatMap(({x, y}) => [Math.abs(x), Math.abs(y)]));
    });
    assert.ok(reach > 0.6 && reach < 1, String(reach));
});

test("a dead server is told from a token that no longer counts, which brings the form back", async (t) => {
    const file = model("tokens.xml", level);
    const first = await serve(t, file, ["--token", "old"]);
    const page = await browser.open(t, `${first.url.split("?")[0]}?token=old&name=Ann`, small);
    await says(page, "role", "Ann");
    await first.stop();
    await says(page, "state", "Connecting again");
    assert.equal(await page.isVisible("#login"), false);
    await serve(t, file, ["--token", "new"], new URL(first.url).host);
    await says(page, "login", "that token is wrong");
    await look(page, "refused");
    await page.getByLabel("Token").fill("new");
    await page.getByRole("button", {name: "Connect"}).click();
    await says(page, "state", "Running");
    await says(page, "role", "Ann");
});

test("a client without a name keeps the one that it is given, for as long as the run lasts", async (t) => {
    const file = model("alias.xml", level);
    const first = await serve(t, file);
    const other = await browser.open(t, first.url, small);
    await says(other, "role", "client 1");
    await other.close();
    const page = await browser.open(t, first.url, small);
    await says(page, "role", "client 2");
    await page.evaluate("run.hello.name = '', run.connection.renew()");
    await until(page, "run.hello.name !== ''");
    assert.equal(await page.evaluate("run.hello.name"), "client 2");
    await page.reload();
    await says(page, "role", "client");
    assert.match(await page.textContent("#role"), /client 2/);
    await first.stop();
    await serve(t, file, [], new URL(first.url).host);
    await says(page, "role", "client 1");
});

test("under run-ahead a page that draws nothing is sent no more than its window", async (t) => {
    const page = await browser.open(t, (await serve(t, model("ahead.xml", lever), ["--run-ahead", "2s"])).url, small);
    await until(page, "viewer.picture?.seconds > 0.2");
    const start = await page.evaluate('viewer.renderer.setAnimationLoop(null), window.count = 0, run.on("stage", () => ++count), run.status.time');
    await until(page, `run.status.time > ${start + 2}`);
    assert.ok(await page.evaluate("count <= 8"));
    await until(page, `run.nextPicture(0.05).seconds > ${start + 2}`);
});

test("a view that cannot be set up blames WebGL 2 only if that is missing", async (t) => {
    const {url} = await serve(t, model("views.xml", lever), ["--paused"]);
    const without = await browser.open(t, url, {...small, prelude: "HTMLCanvasElement.prototype.getContext = () => null", expectedError: /WebGL/});
    await says(without, "no-view", "needs WebGL 2");
    const prelude = 'HTMLCanvasElement.prototype.addEventListener = () => { throw new Error("out of order"); }';
    await says(await browser.open(t, url, {...small, prelude, expectedError: /out of order/}), "no-view", "has failed: out of order");
});
