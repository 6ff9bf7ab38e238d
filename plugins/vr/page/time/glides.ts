// Spreads each step of an item that moves more seldom than stages come over the time until its next one.
// docs/scene.md has the rule, which scene::Playback follows too.

import {isPartOf} from "../space/drag.js";
import {isSame, lerp, mix, slerp} from "../space/vectors.js";
import type {Rotation, Vector} from "../space/vectors.js";
import type {Item, Stage} from "./stage.js";

/** So that it has not ended when a step comes a little late. */
const stepsPerGlide = 1.25;
const mostUnbroken = 8;

/** How an item's position, orientation or size has been changing. Times are simulated seconds. */
interface Pace<Part> {
    from: Part;
    changed: number;
    /** When its last step began. A solver may finish one with a small change soon after. */
    stepped: number;
    period: number;
    lasts: number;
    /** Stages in a row that have changed it. */
    unbroken: number;
}

interface Motion {
    position?: Pace<Vector>;
    orientation?: Pace<Rotation>;
    size?: Pace<Vector>;
}

/** From one stage to the next. */
interface Span {
    begins: number;
    ends: number;
    longestStep: number;
}

type Blend<Part> = (from: Part, to: Part, share: number) => Part;

function shownAt<Part>(pace: Pace<Part> | undefined, seconds: number, truth: Part, blend: Blend<Part>): Part {
    return pace && seconds < pace.changed + pace.lasts ? blend(pace.from, truth, (seconds - pace.changed) / pace.lasts) : truth;
}

function follow<Part extends readonly number[]>(pace: Pace<Part> | undefined, was: Part, is: Part, span: Span, blend: Blend<Part>): Pace<Part> | undefined {
    if (isSame(was, is)) return pace;
    const changed = span.ends;
    if (!pace) return {from: is, changed, stepped: changed, period: 0, lasts: 0, unbroken: mostUnbroken};
    const step = changed - pace.stepped;
    const isGliding = changed < pace.changed + pace.lasts;
    const unbroken = pace.changed < span.begins ? 0 : pace.unbroken + 1;
    const next = {...pace, from: shownAt(pace, changed, was, blend), changed, unbroken};
    if (step < pace.period / 3 && pace.period <= span.longestStep) return {...next, lasts: isGliding ? pace.lasts : 0};
    const isOnTime = Math.abs(step - pace.period) <= pace.period / 4 + span.ends - span.begins;
    const isRegular = isGliding || (pace.period > 0 && step <= span.longestStep && isOnTime);
    const period = isRegular ? lerp(pace.period, step, 0.25) : step;
    return {...next, stepped: changed, period, lasts: isRegular && unbroken < mostUnbroken ? stepsPerGlide * period : 0};
}

/** Of one stage. */
export class Glides {
    /** Where the stage's items are to be shown at its time. It is the stage's own list if none glides. */
    readonly items: Item[];
    private readonly motions = new Map<string, Motion>();

    /** Without `former`, nothing glides. */
    constructor(readonly stage: Stage, former?: Glides, longestStep = 0) {
        this.items = stage.items;
        if (!former) return;
        const span = {begins: former.stage.seconds, ends: stage.seconds, longestStep};
        const values = new Map(former.stage.controls.map(({sets, value}) => [sets, value]));
        const turned = stage.controls.filter(({sets, value}) => values.get(sets) !== value);
        const earlier = new Map(former.stage.items.map((item) => [item.key, item]));
        const items = stage.items.map((item) => {
            const was = earlier.get(item.key);
            if (!was?.visible || !item.visible || turned.some((control) => isPartOf(item, control))) return item;
            return this.glide(was, item, former.motions.get(item.key) ?? {}, span);
        });
        if (items.some((item, index) => item !== stage.items[index])) this.items = items;
    }

    /** The same stage as it truly is. Each item's pace is still known when the run goes on. */
    settled(): Glides {
        const exact = new Glides(this.stage);
        const ended = <Part>(pace?: Pace<Part>): Pace<Part> | undefined => pace && {...pace, lasts: 0};
        for (const [key, {position, orientation, size}] of this.motions) {
            exact.motions.set(key, {position: ended(position), orientation: ended(orientation), size: ended(size)});
        }
        return exact;
    }

    private glide(was: Item, item: Item, former: Motion, span: Span): Item {
        const motion = {
            position: follow(former.position, was.position, item.position, span, mix),
            orientation: follow(former.orientation, was.orientation, item.orientation, span, slerp),
            size: follow(former.size, was.size, item.size, span, mix),
        };
        if (!motion.position && !motion.orientation && !motion.size) return item;
        this.motions.set(item.key, motion);
        const position = shownAt(motion.position, span.ends, item.position, mix);
        const orientation = shownAt(motion.orientation, span.ends, item.orientation, slerp);
        const size = shownAt(motion.size, span.ends, item.size, mix);
        return position === item.position && orientation === item.orientation && size === item.size ? item : {...item, position, orientation, size};
    }
}
