// Where items are shown between two stages, and beyond the last.

import {compose, inverse, isSame, lerp, minus, mix, plus, slerp, times, unturned} from "../space/vectors.js";
import type {Rotation, Vector} from "../space/vectors.js";
import type {Glides} from "./glides.js";
import type {Item, Stage} from "./stage.js";

const mostShare = 9;

/** One item from one stage to the next. */
interface Move {
    from: Item;
    to: Item;
    /** It moved before as well. A single change, such as an edit, is not reckoned ahead. */
    isSteady: boolean;
}

const isPlacedAlike = (a: Item, b: Item): boolean => isSame(a.position, b.position) && isSame(a.orientation, b.orientation);

function looksAlike(a: Item, b: Item): boolean {
    return isPlacedAlike(a, b) && isSame(a.size, b.size) && isSame(a.colour, b.colour) && a.opacity === b.opacity && a.visible === b.visible;
}

export class ItemLeg {
    readonly stage: Stage;
    readonly begins: number;
    private readonly moves = new Map<string, Move>();
    private readonly isStill: boolean;

    constructor(readonly glides: Glides, former: ItemLeg | undefined) {
        this.stage = glides.stage;
        this.begins = (former ?? this).stage.seconds;
        for (const to of glides.items) {
            const earlier = former?.moves.get(to.key);
            const from = !former ? to : earlier?.to.visible ? earlier.to : {...to, opacity: 0};
            const isSteady = earlier !== undefined && !isPlacedAlike(earlier.from, earlier.to);
            this.moves.set(to.key, {from: !to.visible && !earlier?.to.visible ? to : looksAlike(from, to) ? to : from, to, isSteady});
        }
        for (const from of former?.glides.items ?? []) {
            if (!this.moves.has(from.key)) this.moves.set(from.key, {from, to: {...from, visible: false, solid: false}, isSteady: false});
        }
        this.isStill = [...this.moves.values()].every((move) => move.from === move.to);
    }

    shareAt(seconds: number): number {
        const span = this.stage.seconds - this.begins;
        return span > 0 ? Math.min(Math.max((seconds - this.begins) / span, 0), mostShare) : 1;
    }

    itemsAt(seconds: number): Item[] {
        const share = this.shareAt(seconds);
        if (this.isStill || share === 1) return this.glides.items;
        return [...this.moves.values()].map((move) => between(move, share));
    }
}

/** What appears or vanishes fades. */
function between({from, to, isSteady}: Move, share: number): Item {
    if (from === to || (share >= 1 && !isSteady)) return to;
    const within = Math.min(share, 1);
    if (!to.visible) return {...from, opacity: from.opacity * (1 - within)};
    return {
        ...to,
        // What grows at one face, as a tank's water does, must not drift off once its size stands still.
        position: mix(from.position, to.position, isSame(from.size, to.size) ? share : within),
        orientation: slerp(from.orientation, to.orientation, share),
        size: mix(from.size, to.size, within),
        colour: mix(from.colour, to.colour, within),
        opacity: lerp(from.opacity, to.opacity, within),
    };
}

/** How far from their true places items were shown. That fades, so that no news makes them jump. */
export class ItemErrors {
    private readonly errors = new Map<string, {shift: Vector; turn: Rotation}>();
    private left = 0;

    measure(shown: readonly Item[], truth: readonly Item[]): void {
        const byKey = new Map(shown.map((item) => [item.key, item]));
        this.clear();
        for (const item of truth) {
            const was = byKey.get(item.key);
            if (!was?.visible || !item.visible || isPlacedAlike(was, item)) continue;
            this.errors.set(item.key, {shift: minus(was.position, item.position), turn: compose(was.orientation, inverse(item.orientation))});
        }
        this.left = 1;
    }

    clear(): void {
        this.errors.clear();
    }

    apply(items: Item[], fading: number): Item[] {
        this.left *= fading;
        if (this.left < 1e-3) this.clear();
        if (this.errors.size === 0) return items;
        return items.map((item) => {
            const error = this.errors.get(item.key);
            if (!error) return item;
            const orientation = compose(slerp(unturned, error.turn, this.left), item.orientation);
            return {...item, position: plus(item.position, times(error.shift, this.left)), orientation};
        });
    }
}
