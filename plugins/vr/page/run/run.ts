// What the page knows of the served run, and what it asks of that.

import {distance, lerp} from "../space/vectors.js";
import type {Vector} from "../space/vectors.js";
import {Playback} from "../time/playback.js";
import type {Picture} from "../time/playback.js";
import {decodeStage} from "../time/stage.js";
import type {Control} from "../time/stage.js";
import {Connection} from "./connection.js";
import type {Listener} from "./connection.js";
import {binaryHeadBytes, formatValue, splitPath, stageKind} from "./protocol.js";
import type {Hello, LogLine, Member, Message, Node, Request, Status, Structure, Value} from "./protocol.js";

export type Topic = "hello" | "status" | "watching" | "values" | "structure" | "log" | "rewound" | "stage";

const mostLogLines = 200;
const stageRate = 30;
/** Stages that may be on their way. Under run-ahead they come in bursts, since a command replaces those buffered. */
const stageWindow = {plain: 2, ahead: 8};
const presenceInterval = 0.1;
const leastHeadMove = 0.02;
const complaintSeconds = 6;
const readRoles = ["output", "input", "state"];

export const realSeconds = (): number => performance.now() / 1000;

export class Run implements Listener {
    hello: Hello | null = null;
    status: Status | null = null;
    isConnected = false;
    /** Why the server has closed the connection, if it said. */
    parting = "";
    /** Why the server does not let this client in, such as a wrong token; "" if it does, or does not answer. */
    refusal = "";
    /** Why this page cannot talk to the server at all, or "". */
    mismatch = "";
    /** What a run has called this client, which gave no name. It goes by that from then on. */
    alias: {run: string; name: string} | null = null;
    playback = new Playback();
    members = new Map<string, Member>();
    readonly values = new Map<string, Value>();
    valuesTime = 0;
    readonly nodes = new Map<string, Node>();
    log: LogLine[] = [];
    /** The path of this client's own visitor. */
    visitor: string | null = null;

    private readonly connection = new Connection(this);
    private readonly listeners: [Topic, () => void][] = [];
    private readonly interests = new Map<string, readonly string[]>();
    private readonly shapes: NonNullable<Structure["classes"]> = {};
    private complaint = {text: "", at: 0};
    private head: {position: Vector | null; at: number} = {position: null, at: 0};
    private statusAt = 0;
    private measuredSpeed = 0;
    private shownSeconds = 0;
    private unseenStages = 0;

    /** `query` has the token, name and role. */
    constructor(private readonly query: URLSearchParams) {}

    connect(): void {
        this.connection.open();
    }

    on(topic: Topic, listener: () => void): void {
        this.listeners.push([topic, listener]);
    }

    /** What went wrong a moment ago, or "". */
    get problem(): string {
        return realSeconds() - this.complaint.at < complaintSeconds ? this.complaint.text : "";
    }

    complain(text: string): void {
        this.complaint = {text, at: realSeconds()};
    }

    /** Replaces the patterns that one part of the page follows. */
    follow(follower: string, patterns: readonly string[]): void {
        if (JSON.stringify(this.interests.get(follower) ?? []) === JSON.stringify(patterns)) return;
        this.interests.set(follower, patterns);
        this.sendWatch();
    }

    /** The watched members of a node, with what it gives out first. */
    membersOf(node: string): [path: string, member: Member][] {
        const rank = ({role}: Member): number => (readRoles.includes(role) ? readRoles.indexOf(role) : readRoles.length);
        return [...this.members].filter(([path]) => splitPath(path)[0] === node).sort((a, b) => rank(a[1]) - rank(b[1]));
    }

    /** Their paths. A wildcard does not find them. */
    parametersOf(node: string): string[] {
        const members = this.shapes[this.nodes.get(node)?.shape ?? ""] ?? [];
        return members.filter(({role}) => role === "parameter").map(({name}) => `${node}:${name}`);
    }

    /** With its unit. */
    reading(path: string): string {
        return `${formatValue(this.values.get(path))} ${this.members.get(path)?.unit ?? ""}`.trim();
    }

    maySet(path: string): boolean {
        const {hello} = this;
        return this.isConnected && (hello?.role === "instructor" || (hello?.role === "trainee" && (hello.operable ?? []).includes(path)));
    }

    /** The part of a control's range to which this client may set it. */
    rangeOf({sets, low, high}: Pick<Control, "sets" | "low" | "high">): [least: number, most: number] {
        const member = this.members.get(sets);
        return [Math.max(Math.min(low, high), member?.low ?? -Infinity), Math.min(Math.max(low, high), member?.high ?? Infinity)];
    }

    /** A refusal is shown to the user, and gives undefined. */
    async ask(request: Request): Promise<Value | undefined> {
        const reply = await this.connection.ask(request);
        if (reply.error) this.complain(reply.error);
        return reply.error ? undefined : (reply.value ?? null);
    }

    /** It is fulfilled with the reply, even a refusal. */
    async command(action: "set" | "call", path: string, value?: Value, merge?: boolean): Promise<void> {
        await this.ask({type: "commands", commands: [{action, path, value}], merge, at: this.hello?.ahead ? this.shownSeconds : undefined});
    }

    /** Where the head is in the world; null to leave. Call it as often as you like. */
    presence(position: Vector | null): void {
        const last = this.head.position;
        const isNews = position && last ? distance(position, last) >= leastHeadMove && realSeconds() - this.head.at >= presenceInterval : position !== last;
        if (!isNews || !this.isConnected || this.hello?.role === "viewer") return;
        if (this.connection.tell({type: "presence", position})) this.head = {position, at: realSeconds()};
    }

    /** What to show, so many real seconds after the last frame. */
    nextPicture(elapsed: number): Picture | null {
        this.acknowledge();
        const {status} = this;
        const asked = status?.speed ?? 0;
        const speed = status?.state !== "running" ? 0 : this.measuredSpeed > 0.8 * asked && asked > 0 ? asked : this.measuredSpeed;
        let picture: Picture | null;
        if (status && this.hello?.ahead && this.isConnected) {
            const told = status.time + (realSeconds() - this.statusAt) * speed;
            const own = this.shownSeconds + elapsed * speed;
            picture = this.playback.showAt(Math.abs(told - own) > Math.max(speed, 0.5) ? told : lerp(own, told, Math.min(5 * elapsed, 1)), elapsed, speed);
        } else {
            picture = this.playback.advance(elapsed, this.isConnected ? speed : 0);
        }
        this.shownSeconds = picture?.seconds ?? 0;
        return picture;
    }

    address(): string {
        const url = new URL(`ws?${this.query.toString()}`, location.href);
        if (this.alias && !this.query.has("name")) url.searchParams.set("name", this.alias.name);
        url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
        return url.href;
    }

    text(message: Message): void {
        switch (message.type) {
            case "hello":
                if (!this.takeAlias(message)) return this.connection.renew();
                this.greet(message);
                break;
            case "status": this.takeStatus(message); break;
            case "watching":
                this.members = new Map(Object.entries(message.members));
                for (const path of this.values.keys()) if (!this.members.has(path)) this.values.delete(path);
                break;
            case "values":
                this.valuesTime = message.time;
                for (const [path, value] of Object.entries(message.values)) this.values.set(path, value);
                break;
            case "structure":
                if (message.reset) this.nodes.clear();
                for (const path of message.removed ?? []) this.nodes.delete(path);
                for (const node of message.added ?? []) this.nodes.set(node.path, node);
                Object.assign(this.shapes, message.classes);
                break;
            case "log": this.log = [...this.log, ...message.lines].slice(-mostLogLines); break;
            case "visitor": this.visitor = message.path; return;
            case "reply": if (message.error) this.complain(message.error); return;
        }
        this.announce(message.type);
    }

    binary(block: ArrayBuffer): void {
        if (new DataView(block).getUint32(0, true) !== stageKind) return;
        try {
            this.playback.add(decodeStage(block, binaryHeadBytes));
        } catch (error) {
            this.complain(`Cannot read the scene: ${error instanceof Error ? error.message : String(error)}`);
        }
        this.announce("stage");
        // It counts as seen with the next frame, so a slow or hidden page gets no more than it draws.
        ++this.unseenStages;
    }

    lost(reason: string): void {
        if (!this.isConnected) void this.findRefusal();
        this.isConnected = false;
        this.parting = reason;
        this.announce("status");
    }

    outdated(reason: string): void {
        this.mismatch = reason;
        this.announce("status");
    }

    /** A browser does not tell why a WebSocket was refused, so this asks at a route that checks the same token. */
    private async findRefusal(): Promise<void> {
        const refusal = await fetch(new URL(`report?${this.query.toString()}`, location.href))
            .then((answer) => (answer.status === 400 || answer.status === 401 ? answer.text() : ""))
            .catch(() => "");
        if (this.isConnected) return;
        this.refusal = refusal.trim();
        this.announce("status");
    }

    /** False if it has come under a name from another run, which this one may give to somebody else. */
    private takeAlias({run, name}: Hello): boolean {
        if (this.query.has("name")) return true;
        this.alias = this.alias && this.alias.run !== run ? null : {run, name};
        return this.alias !== null;
    }

    private greet(hello: Hello): void {
        if (hello.run !== this.hello?.run) {
            this.playback = new Playback();
            this.status = null;
        }
        this.hello = hello;
        this.isConnected = true;
        this.refusal = "";
        // The server sends its log again, and has freed the visitor.
        this.log = [];
        this.visitor = this.head.position = null;
        this.unseenStages = 0;
        this.connection.tell({type: "stages", rate: stageRate, window: hello.ahead ? stageWindow.ahead : stageWindow.plain});
        this.connection.tell({type: "structure"});
        this.sendWatch();
    }

    private takeStatus(status: Status): void {
        const [former, waited] = [this.status, realSeconds() - this.statusAt];
        [this.status, this.statusAt] = [status, realSeconds()];
        if (former?.course !== status.course) this.announce("rewound");
        if (former?.state !== "running" || former.speed !== status.speed) this.measuredSpeed = status.speed || 1;
        else if (former.course === status.course && waited > 0) {
            this.measuredSpeed = lerp(this.measuredSpeed, (status.time - former.time) / waited, 1 - Math.exp(-waited / 2));
        }
    }

    private sendWatch(): void {
        if (this.isConnected) this.connection.tell({type: "watch", paths: [...new Set([...this.interests.values()].flat())], rate: 15});
    }

    private acknowledge(): void {
        for (; this.unseenStages > 0; --this.unseenStages) this.connection.tell({type: "seen"});
    }

    private announce(topic: Topic): void {
        for (const [wanted, listener] of this.listeners) if (wanted === topic) listener();
    }
}
