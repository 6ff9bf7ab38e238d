// Puts the page together, and draws its frames.

import {Desktop} from "./input/desktop.js";
import {Headset} from "./input/headset.js";
import {setUpControls} from "./panels/controls.js";
import {byId, setText} from "./panels/dom.js";
import {Inspector} from "./panels/inspector.js";
import {setUpInstructor} from "./panels/instructor.js";
import {setUpNotes, showLegends} from "./panels/notes.js";
import {Plots} from "./panels/plots.js";
import {noticeOf, setUpToolbar} from "./panels/toolbar.js";
import {Run, realSeconds} from "./run/run.js";
import {Viewer} from "./view/viewer.js";

const panelInterval = 100;

/** The token leaves the address bar, where an onlooker would read it, and lasts as long as the tab. */
function takeQuery(): URLSearchParams {
    const url = new URL(location.href);
    const query = new URLSearchParams();
    const token = url.searchParams.get("token") ?? sessionStorage.getItem("token");
    if (token) sessionStorage.setItem("token", token);
    url.searchParams.delete("token");
    history.replaceState(null, "", url);
    for (const [key, value] of [["token", token], ["name", url.searchParams.get("name")], ["role", url.searchParams.get("role")]]) {
        if (key && value) query.set(key, value);
    }
    return query;
}

function setUpView(): Viewer {
    const view = new Viewer(byId<HTMLCanvasElement>("view"), run);
    const select = (node: string): void => inspector.select(node);
    const desktop = new Desktop(view, run, select);
    const headset = new Headset(view, run, select);
    view.onFramed = () => view.renderer.xr.isPresenting || desktop.frame();
    byId("frame").onclick = () => view.frame();

    const enter = byId<HTMLButtonElement>("enter");
    const offer = (): void => void Headset.obstacle().then((title) => Object.assign(enter, {title, disabled: title !== ""}));
    offer();
    navigator.xr?.addEventListener("devicechange", offer);
    enter.onclick = () => void headset.enter().catch((error: Error) => run.complain(`Cannot enter VR: ${error.message}`));

    let last = realSeconds();
    view.renderer.setAnimationLoop((_, frame?: XRFrame) => {
        const now = realSeconds();
        view.advance(now - last);
        last = now;
        const words = frame ? headset.update(frame, run.problem || noticeOf(run)) : view.renderer.xr.isPresenting ? "" : desktop.update();
        setText(byId("pointed"), words);
        if (!frame && inspector.selected) view.lit.add(inspector.selected);
        view.draw();
    });
    return view;
}

function setUpViewIfAble(): Viewer | null {
    try {
        return setUpView();
    } catch (error) {
        const hasWebGl = document.createElement("canvas").getContext("webgl2") !== null;
        if (hasWebGl) {
            console.error(error);
            setText(byId("no-view"), `The 3D view has failed: ${error instanceof Error ? error.message : String(error)}`);
        }
        byId("no-view").hidden = false;
        return null;
    }
}

export const run = new Run(takeQuery());
run.alias = JSON.parse(sessionStorage.getItem("alias") ?? "null") as Run["alias"];
run.on("hello", () => sessionStorage.setItem("alias", JSON.stringify(run.alias)));
const plots = new Plots(run);
const inspector = new Inspector(run, plots);
for (const setUp of [setUpToolbar, setUpControls, setUpInstructor, setUpNotes]) setUp(run);
export const viewer = setUpViewIfAble();

setInterval(() => {
    const picture = viewer ? viewer.picture : run.nextPicture(panelInterval / 1000);
    if (picture) showLegends(picture.stage);
    byId("empty").hidden = !viewer || !run.isConnected || !picture || picture.items.length + picture.crowds.length > 0;
    setText(byId("problem"), run.problem);
    if (!viewer?.renderer.xr.isPresenting) plots.draw();
}, panelInterval);
run.connect();
