// A served run, and Chromium on an X server of its own to look at it.

import assert from "node:assert/strict";
import {spawn} from "node:child_process";
import {once} from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import {build, fromNpm} from "./built.js";

const patience = 180_000;
const children = new Set();
export const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "vtb-page-"));
process.on("exit", () => {
    for (const child of children) child.kill();
    fs.rmSync(scratch, {recursive: true, force: true});
});

/** Without it, the test is skipped, or in CI fails. */
function needProgram(name) {
    const found = process.env.PATH.split(":").map((folder) => path.join(folder, name)).find((file) => fs.existsSync(file));
    if (found) return found;
    console.log(process.env.CI === "true" ? `${name} is not installed` : `SKIPPED: ${name} is not installed`);
    process.exit(process.env.CI === "true" ? 1 : 0);
}

/** setpriv ends it even if this process is killed. */
function start(command, stdio) {
    const child = spawn("setpriv", ["--pdeathsig", "TERM", ...command], {stdio});
    children.add(child);
    const ended = once(child, "close");
    return {child, stop: () => (child.kill(), ended)};
}

/** Writes a model with that body. */
export function model(name, body) {
    const file = path.join(scratch, name);
    fs.writeFileSync(file, `<Model format="1" name="${name}" stop="1 h">${body}</Model>`);
    return file;
}

export async function serve(t, model, options = [], address = "127.0.0.1:0") {
    const {child, stop} = start([path.join(build, "bin/vtb"), "run", model, "--serve", address, "--stay", ...options], ["ignore", "pipe", "pipe"]);
    t.after(stop);
    let output = "";
    const url = await new Promise((resolve, reject) => {
        child.on("close", () => reject(new Error(`vtb has ended: ${output}`)));
        for (const stream of [child.stdout, child.stderr]) {
            stream.on("data", (text) => {
                const found = /serving at (http\S+)\s/.exec((output += text));
                if (found) resolve(found[1]);
            });
        }
    });
    return {url, stop, output: () => output};
}

export async function launch() {
    const executablePath = needProgram("chromium");
    const x = start([needProgram("Xvfb"), "-displayfd", "3", "-nolisten", "tcp", "-screen", "0", "1280x800x24"], ["ignore", "ignore", "ignore", "pipe"]);
    const [display] = await once(x.child.stdio[3], "data");
    const browser = await fromNpm("playwright-core").chromium.launch({
        executablePath,
        timeout: patience,
        env: {...process.env, DISPLAY: `:${String(display).trim()}`},
        args: ["--use-angle=gl", "--ignore-gpu-blocklist", "--enable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
            "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    });
    return {open: (...words) => open(browser, ...words), close: () => browser.close().then(x.stop)};
}

/** The test fails if the page throws, logs an error, or asks another host for anything. `prelude` runs before it. */
async function open(browser, t, url, {hasHeadset = false, width = 1100, height = 680, prelude, expectedError} = {}) {
    const page = await browser.newPage({viewport: {width, height}});
    const faults = [];
    page.setDefaultTimeout(patience);
    page.on("pageerror", (error) => faults.push(error.stack));
    // The browser itself logs each attempt to join that fails.
    const isExpected = (line) => line.text().startsWith("WebSocket connection") || line.location().url.includes("/report?") || expectedError?.test(line.text());
    page.on("console", (line) => line.type() === "error" && !isExpected(line) && faults.push(line.text()));
    page.on("request", (request) => new URL(request.url()).origin === new URL(url).origin || request.url().startsWith("data:") || faults.push(request.url()));
    t.after(async () => {
        await page.close();
        assert.deepEqual(faults, []);
    });
    if (hasHeadset) {
        await page.addInitScript({content: `${fs.readFileSync(path.join(build, "plugins/vr/npm/node_modules/iwer/build/iwer.js"), "utf8")};
            window.device = new IWER.XRDevice(IWER.metaQuest3, {stereoEnabled: true});
            device.installRuntime({forceInstall: true});`});
    }
    if (prelude) await page.addInitScript({content: prelude});
    await page.goto(url);
    await page.evaluate(async () => void Object.assign(window, await import("./main.js")));
    return page;
}

/** Waits until an expression holds in the page, in which `run` and `viewer` are its own. */
export async function until(page, expression) {
    for (const deadline = Date.now() + patience; !(await page.evaluate(expression)); await page.waitForTimeout(50)) {
        assert.ok(Date.now() < deadline, `this never came true: ${expression}`);
    }
}

export async function frames(page, count = 2) {
    await page.evaluate(async (count) => {
        const clock = window.viewer.renderer.xr.getSession() ?? window;
        for (let frame = 0; frame < count; ++frame) await new Promise((resolve) => clock.requestAnimationFrame(resolve));
    }, count);
}

/** The number that the page's panel shows for a member of the selected node. */
export function shown(member) {
    const cell = `document.querySelector('#members [data-path="${member}"]')`;
    return `parseFloat(${cell}?.value ?? ${cell}?.textContent)`;
}

export async function select(page, node) {
    await page.fill("#filter", node);
    await page.locator("#nodes").getByText(node, {exact: true}).click();
}

/** How many pixels in the left and right half of the 3D view pass `isWanted(r, g, b)`. */
export async function look(page, name, isWanted = () => false) {
    const file = process.env.VTB_SCREENSHOTS && path.join(process.env.VTB_SCREENSHOTS, `${name}.png`);
    const png = await page.screenshot({path: file});
    return page.evaluate(`(async () => {
        const image = await createImageBitmap(await (await fetch("data:image/png;base64,${png.toString("base64")}")).blob());
        const context = new OffscreenCanvas(image.width, image.height).getContext("2d");
        context.drawImage(image, 0, 0);
        const {x, y, width, height} = document.getElementById("view").getBoundingClientRect();
        return [x, x + width / 2].map((left) => {
            const {data} = context.getImageData(left, y, width / 2, height);
            let count = 0;
            for (let at = 0; at < data.length; at += 4) count += (${isWanted})(data[at], data[at + 1], data[at + 2]);
            return count;
        });
    })()`);
}

export async function enterVr(page) {
    await until(page, "viewer.bounds !== null");
    await page.click("#enter");
    await until(page, "viewer.renderer.xr.isPresenting");
    await frames(page);
}

/** Puts the headset, or the controller "left" or "right", at a point of the world, and aims it at another. */
export async function place(page, what, from, towards) {
    await page.evaluate(([what, from, towards]) => {
        const {device, viewer} = window;
        const [at, goal] = [from, towards].map((point) => viewer.stance.toRoom(point));
        const eye = viewer.camera.clone();
        eye.position.set(...at);
        eye.lookAt(...goal);
        const tracked = device.controllers[what] ?? device;
        tracked.position.set(...at);
        tracked.quaternion.set(...eye.quaternion.toArray());
    }, [what, from, towards]);
    await frames(page);
}

export async function press(page, button, value) {
    await page.evaluate(`device.controllers.right.updateButtonValue("${button}", ${value})`);
    await frames(page, 3);
}
