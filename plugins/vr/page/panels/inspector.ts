// Finds a node, and shows and sets its values.

import {exactText, plainPath, splitPath} from "../run/protocol.js";
import type {Member, Node} from "../run/protocol.js";
import type {Run} from "../run/run.js";
import {byId, fill, make, setText} from "./dom.js";
import type {Plots} from "./plots.js";

const mostFound = 200;

const parentOf = (path: string): string => /^((?:\\.|[^\\])*)\//s.exec(path)?.[1] ?? "";

function showIn(editor: HTMLInputElement | HTMLSelectElement, run: Run, path: string): void {
    const text = exactText(run.values.get(path));
    editor.value = text && `${text} ${run.members.get(path)?.unit ?? ""}`.trim();
}

/** Sets the member when the user presses Enter, with text as in a model file. Leaving it in another way sets nothing. */
export function editorOf(run: Run, path: string, member: Member): HTMLElement {
    const choices = member.choices ?? (member.type.toLowerCase().startsWith("bool") ? ["false", "true"] : null);
    const editor: HTMLInputElement | HTMLSelectElement = choices ? make("select", {}, ...choices.map((choice) => make("option", {value: choice}, choice))) : make("input", {spellcheck: false});
    editor.ariaLabel = plainPath(path);
    editor.dataset.path = path;
    const send = (): void => {
        void run.command("set", path, editor.value);
        editor.blur();
    };
    editor.onblur = () => showIn(editor, run, path);
    if (choices) editor.onchange = send;
    else editor.onkeydown = ({key, isComposing}) => {
        if (key === "Enter" && !isComposing) send();
        if (key === "Escape") editor.blur();
    };
    return editor;
}

/** Brings the cells and editors inside an element up to date, except one that is being typed in. */
export function showValues(run: Run, element: HTMLElement): void {
    for (const cell of element.querySelectorAll<HTMLElement>("[data-path]")) {
        const path = cell.dataset.path ?? "";
        if (!(cell instanceof HTMLInputElement || cell instanceof HTMLSelectElement)) setText(cell, run.reading(path));
        else if (cell !== document.activeElement) showIn(cell, run, path);
    }
}

export class Inspector {
    /** Null before any is chosen; "" is the model itself. */
    selected: string | null = null;
    private readonly filter = byId<HTMLInputElement>("filter");
    private readonly rows = byId("members");

    constructor(private readonly run: Run, private readonly plots: Plots) {
        this.filter.oninput = () => this.listNodes();
        run.on("structure", () => {
            this.listNodes();
            if (this.selected !== null) this.select(this.selected);
        });
        run.on("watching", () => this.listMembers());
        run.on("values", () => showValues(run, this.rows));
    }

    select(node: string): void {
        this.selected = node;
        setText(byId("part"), plainPath(node) || (this.run.hello?.model ?? ""));
        this.run.follow("inspector", [`${node}:*`, ...this.run.parametersOf(node)]);
        this.listMembers();
        this.listNodes();
    }

    /** Without a filter, the children of the model, of the selected node, and of those between. */
    private listNodes(): void {
        const words = this.filter.value.toLowerCase();
        const opened = new Set([""]);
        for (let node = this.selected; node; node = parentOf(node)) opened.add(node);
        const isListed = ({path, class: type}: Node): boolean => {
            if (path === "" || type === "Connector" || type === "Port") return false;
            return words ? `${plainPath(path)} ${type}`.toLowerCase().includes(words) : opened.has(parentOf(path)) && !type.startsWith("scene.");
        };
        fill(byId("nodes"), [...this.run.nodes.values()].filter(isListed).slice(0, mostFound), ({path, class: type}) =>
            make("button", {title: type, onclick: () => this.select(path)}, plainPath(path)));
    }

    private listMembers(): void {
        const {run} = this;
        const focused = document.activeElement;
        const typing = focused instanceof HTMLInputElement && this.rows.contains(focused) ? {path: focused.dataset.path, text: focused.value, from: focused.selectionStart, to: focused.selectionEnd} : null;
        fill(this.rows, this.selected === null ? [] : run.membersOf(this.selected), ([path, member]) => {
            const value = member.writable ? editorOf(run, path, member) : make("span");
            value.dataset.path = path;
            const plot = make("button", {ariaLabel: `Plot ${plainPath(path)}`, onclick: () => this.plots.add(path)}, "Plot");
            plot.hidden = /text|string|ref|period/i.test(member.type) || member.choices !== undefined || (member.role === "parameter" && !member.writable);
            return make("tr", {}, make("th", {title: member.role}, splitPath(path)[1]), make("td", {}, value), make("td", {}, plot));
        });
        showValues(run, this.rows);
        // The run can renew the list at any moment, which must not take away what is being typed.
        const editor = [...this.rows.querySelectorAll("input")].find(({dataset}) => dataset.path === typing?.path);
        if (!typing || !editor) return;
        editor.focus();
        editor.value = typing.text;
        editor.setSelectionRange(typing.from, typing.to);
    }
}
