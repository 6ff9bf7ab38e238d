// A hand or the mouse on a wheel or lever.

import type {Control, Item} from "../time/stage.js";
import {about, along, clamp, compose, cross, dot, length, minus, plus, times, turn} from "./vectors.js";
import type {Ray, Vector} from "./vectors.js";

/** Real seconds between the commands of a drag. */
const commandInterval = 0.1;
/** A smaller share of a control's range waits for the end of the drag. */
const leastChange = 0.005;

export function isPartOf(item: Item, control: Control): boolean {
    return item.look === control.look || item.look.startsWith(`${control.look}/`);
}

/** Where a ray holds a control that it first met that far away: in the control's plane, unless it sees that edge-on. */
export function gripOfRay(ray: Ray, control: Control, far: number): Vector {
    const slope = dot(ray.direction, control.axis);
    const toPlane = dot(minus(control.pivot, ray.origin), control.axis) / slope;
    return along(ray, Math.abs(slope) > 0.15 && toPlane > 0 ? toPlane : far);
}

/** Shows a control at a value that the run has not confirmed yet. The items are those of the control's own stage. */
export function turnedParts(items: readonly Item[], control: Control, value: number): Item[] {
    const rotation = about(control.axis, ((value - control.value) / (control.high - control.low)) * control.angle);
    return items.filter((item) => isPartOf(item, control)).map((item) => ({
        ...item,
        position: plus(control.pivot, turn(rotation, minus(item.position, control.pivot))),
        orientation: compose(rotation, item.orientation),
    }));
}

/** Turns the way of a grip round a control's axis into values, and merges those into few commands. */
export class Drag {
    value: number;
    private arm: Vector | null = null;
    private sent: number;
    private sentAt = -Infinity;

    /** Within `deadRadius` of the axis, a grip has no leverage. It stops at the ends of `range`. */
    constructor(
        readonly control: Control,
        private readonly deadRadius: number,
        private readonly send: (value: number) => void,
        private readonly range: readonly [number, number] = [Math.min(control.low, control.high), Math.max(control.low, control.high)],
    ) {
        this.value = this.sent = control.value ?? control.low;
    }

    /** `control` is where it is now. `now` is in real seconds. */
    move(grip: Vector, control: Control, now: number): void {
        const {axis, pivot, low, high, angle} = control;
        const offset = minus(grip, pivot);
        const arm = minus(offset, times(axis, dot(offset, axis)));
        const hasLeverage = length(arm) > this.deadRadius;
        if (this.arm && hasLeverage) {
            const turned = Math.atan2(dot(cross(this.arm, arm), axis), dot(this.arm, arm));
            this.value = clamp(this.value + (turned / angle) * (high - low), ...this.range);
        }
        this.arm = hasLeverage ? arm : null;
        const isAtEnd = this.range.includes(this.value);
        const matters = isAtEnd || Math.abs(this.value - this.sent) >= leastChange * Math.abs(high - low);
        if (matters && now - this.sentAt >= commandInterval && this.flush()) this.sentAt = now;
    }

    /** Sends the value, unless that has been done. Call it when the grip lets go. */
    flush(): boolean {
        if (this.value === this.sent) return false;
        this.sent = this.value;
        this.send(this.value);
        return true;
    }
}
