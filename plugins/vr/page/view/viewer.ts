// The 3D view. Its scene is the viewer's room, in which the world is placed by a stance.

import * as THREE from "three";
import {realSeconds} from "../run/run.js";
import type {Run} from "../run/run.js";
import {isPartOf, turnedParts} from "../space/drag.js";
import {Stance, boundsOf, centreOf, driftOf} from "../space/stance.js";
import type {Bounds} from "../space/stance.js";
import {inverse, plus, zero} from "../space/vectors.js";
import type {Vector} from "../space/vectors.js";
import type {Picture} from "../time/playback.js";
import type {Control, Item} from "../time/stage.js";
import {Atmosphere} from "./atmosphere.js";
import {Card} from "./card.js";
import type {Tone} from "./card.js";
import {CrowdsView} from "./crowds.js";
import {ItemsView} from "./items.js";
import {Shapes} from "./shapes.js";

/** Real seconds for which a control stays where a hand has left it, while the display catches up. */
const holdSeconds = 1;
/** Real seconds after a change in which all fades are over. */
const settleSeconds = 3;
const mostSigns = 32;

export class Viewer {
    readonly renderer: THREE.WebGLRenderer;
    readonly room = new THREE.Scene();
    readonly camera = new THREE.PerspectiveCamera(40);
    readonly items: ItemsView;
    stance = new Stance();
    picture: Picture | null = null;
    /** Of the scene as it was framed; null until there is something to see. */
    bounds: Bounds | null = null;
    /** The nodes whose items are highlighted in the next frame. */
    readonly lit = new Set<string>();
    onFramed: () => void = () => undefined;

    private readonly world = new THREE.Group();
    private readonly shapes: Shapes;
    private readonly crowds: CrowdsView;
    private readonly atmosphere = new Atmosphere(this.room);
    private readonly cards: Card[] = [];
    private cardsInUse = 0;
    private readonly held = new Map<string, {value: number; until: number}>();
    private framedRun = "";
    private placed: {source?: Item[]; manner?: string} = {};
    private drawn = {sight: "", stage: {}, changedAt: 0};

    /** Throws if the browser has no WebGL 2. */
    constructor(canvas: HTMLCanvasElement, private readonly run: Run) {
        this.renderer = new THREE.WebGLRenderer({canvas, antialias: true});
        this.renderer.xr.enabled = true;
        const shapes = this.shapes = new Shapes((text) => run.complain(text));
        this.items = new ItemsView(shapes);
        this.crowds = new CrowdsView(shapes);
        this.room.add(this.world.add(this.items, this.crowds));
    }

    /** Places the viewer anew, to see the scene as it is now. */
    frame(): void {
        const {picture} = this;
        const boxes = picture && this.items.boxesOf(this.withoutVisitors(picture.items));
        this.bounds = boxes && boundsOf(boxes, picture.crowds.map((crowd) => crowd.positions));
        if (!picture || !this.bounds) return;
        this.stance = Stance.facing(this.bounds, picture.items);
        this.framedRun = this.run.hello?.run ?? "";
        this.onFramed();
    }

    advance(elapsed: number): void {
        const former = this.picture;
        this.picture = this.run.nextPicture(elapsed);
        this.lit.clear();
        this.cardsInUse = 0;
        if (!this.bounds || this.framedRun !== this.run.hello?.run) return this.frame();
        if (!former || !this.picture || former.items === this.picture.items || this.picture.crowds.length > 0) return;
        const drift = this.stance.follow(driftOf(this.withoutVisitors(former.items), this.withoutVisitors(this.picture.items)));
        this.bounds = {low: plus(this.bounds.low, drift), high: plus(this.bounds.high, drift)};
    }

    /** As the newest stage has them. */
    get controls(): readonly Control[] {
        return this.run.playback.newest?.controls ?? [];
    }

    /** Where in the world the signs about the whole scene stand. */
    get overhead(): Vector {
        const [x, y] = this.bounds ? centreOf(this.bounds) : [0, 2];
        return [x, y, (this.bounds?.high[2] ?? 1.5) + 0.05 * this.stance.scale];
    }

    /** Shows a control at this value for a moment, whatever the run says. */
    hold(control: Control, value: number): void {
        this.held.set(control.look, {value, until: realSeconds() + holdSeconds});
    }

    heldValue(control: Control): number | undefined {
        const held = this.held.get(control.look);
        return held && held.until > realSeconds() ? held.value : undefined;
    }

    /** Shows words in the next frame, above a point of the room. */
    say(text: string, tone: Tone, at: Vector): Card {
        if (this.cardsInUse === this.cards.length) this.room.add(this.cards[this.cards.push(new Card()) - 1]);
        const card = this.cards[this.cardsInUse++];
        const {isPresenting} = this.renderer.xr;
        const pixelAngle = THREE.MathUtils.degToRad(this.camera.fov) / this.renderer.domElement.clientHeight;
        card.show(text, tone, at, this.camera, isPresenting ? 0.04 : 21 * pixelAngle, !isPresenting);
        return card;
    }

    draw(): void {
        if (!this.renderer.xr.isPresenting && this.isSettled()) return;
        const {stance, picture} = this;
        const [w, x, y, z] = inverse(stance.rotation);
        this.world.position.set(...stance.toRoom(zero));
        this.world.quaternion.set(x, y, z, w);
        this.world.scale.setScalar(1 / stance.scale);
        this.updateItems();
        this.crowds.update(picture?.crowds ?? [], picture?.seconds ?? 0);
        // The grid's lines keep their places in the world, so that a viewer who travels sees that.
        const middle = (this.bounds ? centreOf(this.bounds) : zero).map((at) => Math.round(at / stance.scale) * stance.scale);
        const home = new THREE.Vector3(...stance.toRoom([middle[0], middle[1], 0]));
        this.atmosphere.update(picture?.ambience ?? {fog: 0, daylight: 1, alarm: 0}, stance.scale, stance.heading, home, realSeconds());
        // With nothing to look at, a screen's camera lies in the floor.
        this.atmosphere.grid.visible = this.bounds !== null || this.renderer.xr.isPresenting;
        this.showSigns();
        for (const card of this.cards.slice(this.cardsInUse)) card.visible = false;
        this.renderer.render(this.room, this.camera);
    }

    /** A screen keeps its picture, so one that rests need not be drawn again. */
    private isSettled(): boolean {
        const {picture, camera, stance, drawn} = this;
        const stage = this.run.playback.newest ?? drawn.stage;
        const {width, height} = this.renderer.domElement;
        const held = this.controls.map((control) => this.heldValue(control));
        const sight = JSON.stringify([picture?.seconds, camera.matrixWorld.elements, stance, width, height, [...this.lit], held, this.shapes.arrivals]);
        const flashes = (picture?.ambience.alarm ?? 0) > 0.01;
        if (sight === drawn.sight && stage === drawn.stage && !flashes) return realSeconds() - drawn.changedAt > settleSeconds;
        this.drawn = {sight, stage, changedAt: realSeconds()};
        return false;
    }

    private withoutVisitors(items: Item[]): Item[] {
        return items.filter((item) => item.look !== "" || this.run.nodes.get(item.subject)?.class !== "scene.Visitor");
    }

    /** A large scene mostly stands still, and then costs a frame nothing. */
    private updateItems(): void {
        const source = this.picture?.items;
        const held = this.controls.map((control) => this.heldValue(control));
        const manner = JSON.stringify([this.stance.origin, [...this.lit], held, this.shapes.arrivals, this.run.visitor]);
        if (source === this.placed.source && manner === this.placed.manner) return;
        this.placed = {source, manner};
        this.items.update(this.shownItems(), this.stance.origin, (item) => this.lit.has(item.subject) || this.lit.has(item.look));
    }

    private shownItems(): Item[] {
        let items = (this.picture?.items ?? []).filter((item) => item.subject !== this.run.visitor);
        for (const control of this.controls) {
            const value = this.heldValue(control);
            if (value === undefined) continue;
            items = [...items.filter((item) => !isPartOf(item, control)), ...turnedParts(this.run.playback.newest?.items ?? [], control, value)];
        }
        return items;
    }

    /** Signs at one place share a card. */
    private showSigns(): void {
        if (!this.picture) return;
        const places = new Map<string, {at: Vector; texts: string[]; warns: boolean}>();
        for (const sign of this.picture.stage.signs) {
            const at = sign.position ?? this.overhead;
            const place = places.get(at.join()) ?? {at, texts: [], warns: false};
            places.set(at.join(), {at, texts: [...place.texts, sign.text], warns: place.warns || sign.warns});
        }
        for (const {at, texts, warns} of [...places.values()].sort((a, b) => Number(b.warns) - Number(a.warns)).slice(0, mostSigns)) {
            this.say(texts.join("\n"), warns ? "warning" : "plain", this.stance.toRoom(at));
        }
    }
}
