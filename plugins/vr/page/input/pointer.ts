// What the mouse and each hand have in common: they point at parts, read their values, and turn controls.

import {formatValue, labelOf, plainPath, splitPath} from "../run/protocol.js";
import {realSeconds} from "../run/run.js";
import type {Run} from "../run/run.js";
import {Drag, gripOfRay, isPartOf} from "../space/drag.js";
import {along, distance} from "../space/vectors.js";
import type {Ray, Vector} from "../space/vectors.js";
import {isDrawn} from "../time/stage.js";
import type {Control, Item} from "../time/stage.js";
import {gapTo} from "../view/items.js";
import type {Viewer} from "../view/viewer.js";

export interface Aim {
    /** The node whose values are read. */
    subject: string;
    control: Control | undefined;
    /** In the world. */
    point: Vector;
    /** The hand is at the control, and needs no ray. */
    touches: boolean;
}

// In metres of the room.
const handReach = 0.08;
const deadRadius = 0.008;
const mostReadings = 8;
/** A pointer that sweeps over parts asks for the values of only so many in a second. */
const followInterval = 0.15;

export class Pointer {
    aim: Aim | null = null;
    private grip: {drag: Drag; far: number} | null = null;
    private ray: Ray | null = null;
    private followedAt = 0;

    constructor(private readonly name: string, private readonly viewer: Viewer, private readonly run: Run) {}

    get isDragging(): boolean {
        return this.grip !== null;
    }

    /** Call it for each frame. The ray is in the room; a hand is at its origin. */
    point(roomRay: Ray | null, isHand: boolean): void {
        const ray = roomRay && this.viewer.stance.rayToWorld(roomRay);
        this.ray = ray;
        if (this.grip) this.turn();
        else this.aim = ray && ((isHand ? this.touched(ray.origin) : null) ?? this.pointedAt(ray));
        if (this.aim) this.viewer.lit.add(this.aim.control?.look ?? this.aim.subject);
        if (realSeconds() - this.followedAt < followInterval) return;
        this.followedAt = realSeconds();
        this.run.follow(this.name, this.aim ? [`${this.aim.subject}:*`] : []);
    }

    /** Takes hold of the control that it aims at, if there is one. */
    grab(): boolean {
        const {aim, ray, run} = this;
        const control = aim?.control;
        if (!aim || !ray || !control) return false;
        if (!run.maySet(control.sets)) {
            run.complain(run.isConnected ? `You may not work ${labelOf(control)}` : "There is no connection");
            return false;
        }
        const value = this.viewer.heldValue(control) ?? control.value;
        const send = (to: number): void => void run.command("set", control.sets, to, true);
        const drag = new Drag({...control, value}, deadRadius * this.viewer.stance.scale, send, run.rangeOf(control));
        this.grip = {drag, far: distance(aim.point, ray.origin)};
        this.turn();
        return true;
    }

    release(): void {
        this.grip?.drag.flush();
        this.grip = null;
    }

    /** The words for a card: the part's name, and what it gives out. */
    describe(): string {
        const {aim, run} = this;
        if (!aim) return "";
        // A part that gives nothing out, such as a body, is told by its state.
        const members = run.membersOf(aim.subject).filter(([, member]) => member.role !== "parameter");
        const outputs = members.filter(([, member]) => member.role === "output");
        const lines = (outputs.length > 0 ? outputs : members).slice(0, mostReadings).map(([path]) => `${splitPath(path)[1]}\t${run.reading(path)}`);
        const {control} = aim;
        const setting = control ? [`${labelOf(control)}\t${formatValue(this.grip?.drag.value ?? control.value)} of ${formatValue(control.high)}`] : [];
        return [plainPath(aim.subject) || (run.hello?.model ?? ""), ...setting, ...lines].join("\n");
    }

    private turn(): void {
        const {grip, ray, aim, viewer} = this;
        const control = viewer.controls.find((each) => each.look === grip?.drag.control.look);
        if (!grip || !aim || !control || !this.run.maySet(control.sets)) return this.release();
        if (!ray) return;
        aim.point = aim.touches ? ray.origin : gripOfRay(ray, control, grip.far);
        grip.drag.move(aim.point, control, realSeconds());
        viewer.hold(control, grip.drag.value);
    }

    private touched(hand: Vector): Aim | null {
        let nearest: Item | null = null;
        let least = handReach * this.viewer.stance.scale;
        for (const item of this.viewer.picture?.items ?? []) {
            if (!isDrawn(item) || !this.controlOf(item) || gapTo(item, hand) >= least) continue;
            [nearest, least] = [item, gapTo(item, hand)];
        }
        return nearest && this.aimAt(nearest, hand, true);
    }

    private pointedAt(ray: Ray): Aim | null {
        const hit = this.viewer.items.pick(ray);
        return hit && this.aimAt(hit.item, along(ray, hit.far), false);
    }

    private controlOf(item: Item): Control | undefined {
        return this.viewer.controls.findLast((control) => isPartOf(item, control));
    }

    private aimAt(item: Item, point: Vector, touches: boolean): Aim {
        return {subject: item.subject, control: this.controlOf(item), point, touches};
    }
}
