import assert from "node:assert/strict";
import {test} from "node:test";
import {fromPage} from "./built.js";

const {Run} = await fromPage("run/run.js");
const {noticeOf} = await fromPage("panels/toolbar.js");

test("the page refuses a server of a newer protocol", () => {
    const sockets = [];
    globalThis.location = new URL("http://127.0.0.1/");
    globalThis.WebSocket = class {
        constructor() {
            sockets.push(this);
        }
        close() {
            this.isClosed = true;
        }
    };
    const run = new Run(new URLSearchParams());
    run.connect();
    sockets[0].onmessage({data: JSON.stringify({type: "hello", protocol: 2, run: "a", name: "client 1"})});
    assert.ok(sockets[0].isClosed);
    assert.equal(run.hello, null);
    assert.match(noticeOf(run), /protocol 2, and this page only 1/);
});
