// The layer between simulation time and display time. It keeps the stages that a run has sent, and shows them at the
// display's own pace: between two it interpolates, and beyond the last it reckons ahead for a while.

import {clamp, lerp} from "../space/vectors.js";
import {CrowdTrack, nextGap} from "./crowd-track.js";
import type {ShownCrowd} from "./crowd-track.js";
import {Glides} from "./glides.js";
import {ItemErrors, ItemLeg} from "./item-track.js";
import {Solids} from "./solids.js";
import type {Ambience, Item, Stage} from "./stage.js";

export interface Picture {
    /** The simulated time that it shows. */
    seconds: number;
    /** The state at or before that time, for its controls, signs and scales. */
    stage: Stage;
    items: Item[];
    crowds: ShownCrowd[];
    ambience: Ambience;
}

export interface Limits {
    mostStates: number;
    /** Real seconds beyond the last state; then all stands still. */
    mostReckoning: number;
}

// In real seconds.
const errorFadesIn = 0.3;
const ambienceFollowsIn = 0.3;
const clockSettlesIn = 0.5;
const mostCatchingUp = 5;
const longestGlidingStep = 1.5;

export class Playback {
    private readonly limits: Limits;
    private legs: ItemLeg[] = [];
    private readonly crowds = new Map<string, CrowdTrack>();
    private readonly errors = new ItemErrors();
    /** Of the newest stage. */
    private solids = new Solids([]);
    private picture: Picture | null = null;
    private isRevised = false;
    private seconds = 0;
    /** The last that was not 0. */
    private speed = 1;
    /** Simulated seconds between stages, of late. */
    private gap = 0;
    /** Real seconds since the newest stage came. */
    private waited = 0;
    /** From 0 to 1. A run that rests between two steps of a crowd shows the earlier one. */
    private reckoning = 1;

    constructor(limits: Partial<Limits> = {}) {
        this.limits = {mostStates: 64, mostReckoning: 0.5, ...limits};
    }

    get newest(): Stage | undefined {
        return this.legs.at(-1)?.stage;
    }

    get stateCount(): number {
        return this.legs.length;
    }

    /** States at its time or later are dropped first, so a run that was rewound replaces the buffered future. */
    add(stage: Stage): void {
        const ahead = stage.seconds - (this.newest?.seconds ?? Infinity);
        if (ahead > 0) {
            this.gap = nextGap(this.gap, ahead);
            this.waited = 0;
        }
        const isBeforeShown = ahead < 0 && stage.seconds < this.seconds - this.lag - this.horizon;
        if (!this.newest || isBeforeShown) this.cutTo(stage.seconds);
        const former = this.legs.findLast((leg) => leg.stage.seconds < stage.seconds);
        this.endWith(new Glides(stage, former?.glides, longestGlidingStep * this.speed));

        const solids = (this.solids = this.solids.among(stage.crowds.length > 0 ? stage.items : []));
        for (const key of this.crowds.keys()) if (!stage.crowds.some((crowd) => crowd.key === key)) this.crowds.delete(key);
        for (const crowd of stage.crowds) {
            const track = this.crowds.get(crowd.key) ?? new CrowdTrack();
            this.crowds.set(crowd.key, track);
            track.add(crowd, stage.seconds, solids, this.horizon);
            track.trim(this.seconds, this.limits.mostStates);
        }
    }

    /**
     * Moves the display's clock on, and shows that time. `speed` is the run's simulated seconds in a real one, and 0
     * while it rests. The clock bends its pace to stay about one state behind the newest.
     */
    advance(realSeconds: number, speed: number): Picture | null {
        const newest = this.newest?.seconds;
        if (newest === undefined) return null;
        this.waited += realSeconds;
        if (speed > 0) {
            this.speed = speed;
            const behind = newest + Math.min(this.waited * speed, this.lag) - this.lag - (this.seconds + realSeconds * speed);
            const pace = speed + clamp(behind / clockSettlesIn, -0.75 * speed, 2 * speed);
            if (behind > mostCatchingUp * speed) this.cutTo(newest - this.lag);
            else this.seconds = Math.min(this.seconds + realSeconds * pace, newest + this.horizon);
        } else {
            const left = (newest - this.seconds) * Math.exp(-realSeconds / errorFadesIn);
            this.seconds = Math.abs(left) < 1e-3 ? newest : newest - left;
        }
        return this.showAt(this.seconds, realSeconds, speed);
    }

    /** Sets the clock, for a run that is ahead and says which time is to be seen. `speed` is as above. */
    showAt(wanted: number, realSeconds: number, speed = this.speed): Picture | null {
        if (!this.newest) return null;
        const isResting = speed === 0;
        const {glides} = this.legs[this.legs.length - 1];
        if (speed > 0) this.speed = speed;
        else if (glides.items !== glides.stage.items) this.endWith(glides.settled());
        const seconds = clamp(wanted, this.legs[0].begins, this.newest.seconds + this.horizon);
        this.seconds = seconds;
        while (this.legs.length > 2 && this.legs[1].stage.seconds < seconds) this.legs.shift();
        if (this.picture && this.isRevised) {
            this.errors.measure(this.picture.items, this.legAt(this.picture.seconds).itemsAt(this.picture.seconds));
        }
        this.isRevised = false;

        const fading = Math.exp(-realSeconds / errorFadesIn);
        this.reckoning = lerp(isResting ? 0 : 1, this.reckoning, this.picture ? fading : 0);
        const items = this.errors.apply(this.legAt(seconds).itemsAt(seconds), fading);
        const solids = this.solids.among(this.crowds.size > 0 ? items : []);
        const crowds = [...this.crowds.values()].map((track) => track.show(seconds, fading, this.reckoning, solids));
        const {stage} = this.legs.findLast((leg) => leg.stage.seconds <= seconds) ?? this.legs[0];
        const ambience = approach(this.picture?.ambience ?? stage.ambience, stage.ambience, realSeconds);
        this.picture = {seconds, stage, items, crowds, ambience};
        return this.picture;
    }

    /** The simulated seconds for which it reckons. */
    private get horizon(): number {
        return this.limits.mostReckoning * this.speed;
    }

    /** In place of the legs that end at its time or later. */
    private endWith(glides: Glides): void {
        this.legs = this.legs.filter((leg) => leg.stage.seconds < glides.stage.seconds);
        const former = this.legs.at(-1);
        this.isRevised ||= this.seconds > (former?.stage.seconds ?? -Infinity);
        this.legs.push(new ItemLeg(glides, former));
        if (this.legs.length > this.limits.mostStates) this.legs.shift();
    }

    /** How far behind the run the clock aims to be. */
    private get lag(): number {
        return 1.25 * Math.max(this.gap, ...[...this.crowds.values()].map((track) => track.step));
    }

    private legAt(seconds: number): ItemLeg {
        return this.legs.find((leg) => leg.stage.seconds >= seconds) ?? this.legs[this.legs.length - 1];
    }

    private cutTo(seconds: number): void {
        this.seconds = seconds;
        this.picture = null;
        this.errors.clear();
        for (const track of this.crowds.values()) track.cut();
    }
}

function approach(shown: Ambience, wanted: Ambience, realSeconds: number): Ambience {
    const share = 1 - Math.exp(-realSeconds / ambienceFollowsIn);
    return {
        fog: lerp(shown.fog, wanted.fog ?? 0, share),
        daylight: lerp(shown.daylight, wanted.daylight ?? 1, share),
        alarm: lerp(shown.alarm, wanted.alarm ?? 0, share),
    };
}
