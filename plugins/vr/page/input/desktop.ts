// The view on a screen: the mouse orbits, points, selects, and turns controls.

import * as THREE from "three";
import {OrbitControls} from "three/addons/controls/OrbitControls.js";
import type {Run} from "../run/run.js";
import {centreOf} from "../space/stance.js";
import type {Ray, Vector} from "../space/vectors.js";
import type {Viewer} from "../view/viewer.js";
import {Pointer} from "./pointer.js";

const fieldOfView = 40;
/** The share of the view's width and height that a scene may fill. */
const mostFilled = 0.85;
/** In pixels: four lines of a sign. */
const signHeight = 100;
/** In pixels. A press that moves less is a click. */
const clickSlack = 4;

export class Desktop {
    private readonly orbit: OrbitControls;
    private readonly pointer: Pointer;
    private readonly canvas: HTMLCanvasElement;
    private mouse: THREE.Vector2 | null = null;
    private pressedAt = new THREE.Vector2();

    constructor(private readonly viewer: Viewer, run: Run, select: (node: string) => void) {
        const canvas = (this.canvas = viewer.renderer.domElement);
        this.pointer = new Pointer("mouse", viewer, run);
        // This comes before the orbit's own listener, so that a grab can keep the view still.
        canvas.addEventListener("pointerdown", (event) => {
            this.move(event);
            this.pressedAt = new THREE.Vector2(event.clientX, event.clientY);
            if (event.button !== 0 || !this.pointer.grab()) return;
            this.orbit.enabled = false;
            canvas.setPointerCapture(event.pointerId);
        });
        canvas.addEventListener("pointermove", (event) => this.move(event));
        canvas.addEventListener("pointerleave", () => (this.mouse = null));
        canvas.addEventListener("pointerup", (event) => {
            const isClick = this.pressedAt.distanceTo({x: event.clientX, y: event.clientY}) < clickSlack;
            if (this.pointer.aim && (isClick || this.pointer.isDragging)) select(this.pointer.aim.subject);
            this.letGo();
        });
        canvas.addEventListener("pointercancel", () => this.letGo());
        this.orbit = new OrbitControls(viewer.camera, canvas);
        this.orbit.zoomToCursor = true;
    }

    /** Looks at the whole scene from the front, a little from the right and above. */
    frame(): void {
        const {bounds, stance, camera} = this.viewer;
        if (!bounds) return;
        this.fit();
        const {target} = this.orbit;
        const back = new THREE.Vector3(0.3, 0.55, 1).normalize();
        target.set(...stance.toRoom(centreOf(bounds)));
        camera.position.copy(target).add(back);
        camera.lookAt(target);
        const toView = camera.quaternion.clone().invert();
        const slope = Math.tan(THREE.MathUtils.degToRad(fieldOfView / 2));
        const distanceFor = (point: Vector, share: number): number => {
            const {x, y, z} = new THREE.Vector3(...stance.toRoom(point)).sub(target).applyQuaternion(toView);
            return z + Math.max(Math.abs(x) / camera.aspect, Math.abs(y)) / (share * slope);
        };
        const ends = [bounds.low, bounds.high];
        const corners = ends.flatMap(([x]) => ends.flatMap(([, y]) => ends.map(([, , z]): Vector => [x, y, z])));
        const belowSigns = Math.max(1 - (2 * signHeight) / this.canvas.clientHeight, 0.3);
        const far = Math.max(distanceFor(this.viewer.overhead, belowSigns), ...corners.map((corner) => distanceFor(corner, mostFilled)));
        camera.position.copy(target).addScaledVector(back, far);
        this.orbit.update();
    }

    /** Returns the words about what the mouse is over. */
    update(): string {
        this.fit();
        this.pointer.point(this.ray(), false);
        const {aim} = this.pointer;
        this.canvas.style.cursor = this.pointer.isDragging ? "grabbing" : aim?.control ? "grab" : aim ? "pointer" : "";
        return this.pointer.describe();
    }

    private move(event: PointerEvent): void {
        const box = this.canvas.getBoundingClientRect();
        this.mouse = new THREE.Vector2((2 * (event.clientX - box.left)) / box.width - 1, 1 - (2 * (event.clientY - box.top)) / box.height);
        // A quick turn of a wheel is followed between frames too.
        if (this.pointer.isDragging || event.type === "pointerdown") this.pointer.point(this.ray(), false);
    }

    private letGo(): void {
        this.pointer.release();
        this.orbit.enabled = true;
    }

    private ray(): Ray | null {
        if (!this.mouse) return null;
        const caster = new THREE.Raycaster();
        caster.setFromCamera(this.mouse, this.viewer.camera);
        return {origin: caster.ray.origin.toArray(), direction: caster.ray.direction.toArray()};
    }

    private fit(): void {
        const {renderer, camera} = this.viewer;
        const {clientWidth, clientHeight} = this.canvas;
        if (!renderer.getSize(new THREE.Vector2()).equals({x: clientWidth, y: clientHeight}) || renderer.getPixelRatio() !== devicePixelRatio) {
            renderer.setDrawingBufferSize(clientWidth, clientHeight, devicePixelRatio);
        }
        const far = camera.position.distanceTo(this.orbit.target) || 1;
        Object.assign(camera, {fov: fieldOfView, aspect: clientWidth / Math.max(clientHeight, 1), near: far / 50, far: 500 * far});
        camera.updateProjectionMatrix();
        camera.updateMatrixWorld();
    }
}
