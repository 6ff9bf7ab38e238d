// A WebSocket that connects again whenever it is lost.

import {protocol} from "./protocol.js";
import type {Message, Reply, Request} from "./protocol.js";

export interface Listener {
    /** Asked anew for each attempt. */
    address(): string;
    text(message: Message): void;
    binary(block: ArrayBuffer): void;
    lost(reason: string): void;
    /** The server is too new for this page, which does not connect again. */
    outdated(reason: string): void;
}

const firstRetry = 250;
const longestRetry = 4000;

export class Connection {
    private socket: WebSocket | null = null;
    private readonly waiting = new Map<number, (reply: Reply) => void>();
    private lastId = 0;
    private retry = firstRetry;

    constructor(private readonly listener: Listener) {}

    open(): void {
        const socket = new WebSocket(this.listener.address());
        this.socket = socket;
        socket.binaryType = "arraybuffer";
        socket.onmessage = ({data}: MessageEvent<string | ArrayBuffer>) => {
            if (typeof data !== "string") return this.listener.binary(data);
            const message = JSON.parse(data) as Message;
            if (message.type === "hello" && message.protocol > protocol) return this.refuse(socket, message.protocol);
            if (message.type === "hello") this.retry = firstRetry;
            if (message.type === "reply" && message.id !== undefined) {
                this.waiting.get(message.id)?.(message);
                this.waiting.delete(message.id);
            }
            this.listener.text(message);
        };
        socket.onclose = ({reason}) => {
            for (const answer of this.waiting.values()) answer({type: "reply", error: "the connection was lost"});
            this.waiting.clear();
            this.listener.lost(reason);
            setTimeout(() => this.open(), this.retry);
            this.retry = Math.min(2 * this.retry, longestRetry);
        };
    }

    private refuse(socket: WebSocket, theirs: number): void {
        socket.onmessage = socket.onclose = null;
        socket.close();
        this.listener.outdated(`The server speaks protocol ${theirs}, and this page only ${protocol}. Reload the page`);
    }

    /** Ends this connection, so that another is made. */
    renew(): void {
        this.socket?.close();
    }

    /** Without a connection it is dropped: a command must not take effect long after it was given. */
    tell(request: Request): boolean {
        if (this.socket?.readyState !== WebSocket.OPEN) return false;
        this.socket.send(JSON.stringify(request));
        return true;
    }

    ask(request: Request): Promise<Reply> {
        return new Promise((answer) => {
            if (this.tell({...request, id: ++this.lastId})) this.waiting.set(this.lastId, answer);
            else answer({type: "reply", error: "there is no connection"});
        });
    }
}
