// The view in a headset: two eyes, and hands that point, grab and teleport.

import * as THREE from "three";
import type {Run} from "../run/run.js";
import {floorPoint} from "../space/stance.js";
import {along, distance, mix, plus, turn} from "../space/vectors.js";
import type {Ray, Vector} from "../space/vectors.js";
import type {Viewer} from "../view/viewer.js";
import {Pointer} from "./pointer.js";

const snapAngle = Math.PI / 6;
// In metres of the room.
const idleBeam = 3;
/** What lies so near the floor, such as a slab or a mat, is a place to stand. */
const stepHeight = 0.05;
const cardDistance = 1.2;

const glow = (color: string): THREE.Material => new THREE.MeshBasicMaterial({color, fog: false});

class Hand extends THREE.Group {
    readonly pointer: Pointer;
    /** Where it would teleport to. */
    goal: Vector | null = null;
    private readonly body = new THREE.Mesh(new THREE.CapsuleGeometry(0.015, 0.07).rotateX(Math.PI / 2).translate(0, 0, 0.05), new THREE.MeshLambertMaterial({color: "#39424e"}));
    private readonly beam = new THREE.Mesh(new THREE.BoxGeometry(0.003, 0.003, 1).translate(0, 0, -0.5), glow("#2f8cff"));
    private readonly ring = new THREE.Mesh(new THREE.RingGeometry(0.2, 0.26, 32).rotateX(-Math.PI / 2).translate(0, 0.01, 0), glow("#19b36b"));
    private isStickOut = false;

    constructor(name: string, private readonly viewer: Viewer, run: Run) {
        super();
        this.pointer = new Pointer(name, viewer, run);
        this.add(this.body.add(this.beam), this.ring);
    }

    /** Without a pose it has lost its tracking. */
    place(pose: XRRigidTransform | undefined): void {
        this.visible = pose !== undefined;
        this.goal = null;
        if (!pose) return this.pointer.point(null, true);
        const {position: p, orientation: q} = pose;
        const ray: Ray = {origin: [p.x, p.y, p.z], direction: turn([q.w, q.x, q.y, q.z], [0, 0, -1])};
        this.pointer.point(ray, true);
        const {aim} = this.pointer;
        const met = aim && this.viewer.stance.toRoom(aim.point);
        if (!met || (met[1] < stepHeight && !aim.control)) this.goal = floorPoint(ray);
        this.body.position.set(p.x, p.y, p.z);
        this.body.quaternion.set(q.x, q.y, q.z, q.w);
        this.beam.scale.z = Math.max(distance(ray.origin, this.goal ?? met ?? along(ray, idleBeam)), 1e-3);
        this.ring.visible = this.goal !== null;
        if (this.goal) this.ring.position.set(...this.goal);
    }

    /** Radians to the left, once for each flick of the thumbstick. */
    snapTurn(gamepad: Gamepad | undefined): number {
        const sideways = gamepad?.axes[2] ?? 0;
        const wasOut = this.isStickOut;
        this.isStickOut = Math.abs(sideways) > (wasOut ? 0.3 : 0.7);
        return this.isStickOut && !wasOut ? -Math.sign(sideways) * snapAngle : 0;
    }

    discard(): void {
        this.pointer.release();
        this.pointer.point(null, true);
        this.removeFromParent();
        for (const mesh of [this.body, this.beam, this.ring]) mesh.geometry.dispose();
    }
}

export class Headset {
    private readonly hands = new Map<XRInputSource, Hand>();
    /** Presses and releases since the last frame. They are dealt with once that frame's poses are known. */
    private events: {type: string; source: XRInputSource}[] = [];

    constructor(private readonly viewer: Viewer, private readonly run: Run, private readonly select: (node: string) => void) {}

    /** Why it cannot be used, or "". */
    static async obstacle(): Promise<string> {
        if (!isSecureContext) return "VR needs HTTPS, or the address 127.0.0.1";
        return (await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false)) ? "" : "This browser has found no headset";
    }

    /** Call it from a click. */
    async enter(): Promise<void> {
        const {viewer} = this;
        const session = await navigator.xr?.requestSession("immersive-vr", {requiredFeatures: ["local-floor"]});
        if (!session) return;
        for (const type of ["selectstart", "selectend", "squeezestart", "squeezeend"] as const) {
            session.addEventListener(type, (event) => this.events.push({type, source: event.inputSource}));
        }
        Object.assign(viewer.camera, {near: 0.05, far: 2000});
        await viewer.renderer.xr.setSession(session);
        viewer.frame();
        session.addEventListener("end", () => {
            for (const hand of this.hands.values()) hand.discard();
            this.hands.clear();
            this.run.presence(null);
            viewer.frame();
        });
    }

    /** `notice` is shown before the eyes. Returns the words about what the hands point at. */
    update(frame: XRFrame, notice: string): string {
        const {viewer} = this;
        const space = viewer.renderer.xr.getReferenceSpace();
        const pose = space && frame.getViewerPose(space)?.transform;
        if (!space || !pose) return "";
        const {position: p, orientation: q} = pose;
        const head: Vector = [p.x, p.y, p.z];
        viewer.camera.position.set(...head);
        this.matchHands([...frame.session.inputSources]);
        for (const [source, hand] of this.hands) {
            hand.place(frame.getPose(source.targetRaySpace, space)?.transform);
            if (!this.isDragging) viewer.stance.turnAbout(head, hand.snapTurn(source.gamepad));
        }
        for (const {type, source} of this.events.splice(0)) this.press(type, this.hands.get(source), head);
        this.run.presence(viewer.stance.toWorld(head));
        if (notice) viewer.say(notice, this.run.problem ? "warning" : "plain", plus(head, turn([q.w, q.x, q.y, q.z], [0, -0.5, -cardDistance])));
        return [...this.hands.values()].map((hand) => this.read(hand, head)).filter(Boolean).join("\n");
    }

    private get isDragging(): boolean {
        return [...this.hands.values()].some((hand) => hand.pointer.isDragging);
    }

    private matchHands(sources: readonly XRInputSource[]): void {
        for (const [source, hand] of this.hands) {
            if (sources.includes(source)) continue;
            hand.discard();
            this.hands.delete(source);
        }
        for (const source of sources.filter((each) => !this.hands.has(each))) {
            const hand = new Hand(`hand ${source.handedness}`, this.viewer, this.run);
            this.hands.set(source, hand);
            this.viewer.room.add(hand);
        }
    }

    private press(type: string, hand: Hand | undefined, head: Vector): void {
        if (!hand) return;
        const {pointer} = hand;
        if (type.endsWith("end")) return pointer.release();
        if (pointer.isDragging) return;
        if (pointer.aim && !hand.goal) this.select(pointer.aim.subject);
        if (!pointer.grab() && type === "selectstart" && hand.goal && !this.isDragging) this.viewer.stance.teleport(head, hand.goal);
    }

    /** The card stands above the part, but near enough to be read with both eyes. */
    private read({pointer, goal}: Hand, head: Vector): string {
        if (!pointer.aim || goal) return "";
        const {control, point} = pointer.aim;
        const part = this.viewer.stance.toRoom(control?.pivot ?? point);
        const near = mix(head, part, Math.min(cardDistance / distance(head, part), 1));
        const words = pointer.describe();
        this.viewer.say(words, "plain", plus(near, [0, 0.18 * distance(head, near), 0]));
        return words;
    }
}
