// Draws items: one call for the opaque ones of each shape, and one for each that can be seen through.

import * as THREE from "three";
import {dot, inverse, minus, plus, turn} from "../space/vectors.js";
import type {Ray, Vector} from "../space/vectors.js";
import {isDrawn} from "../time/stage.js";
import type {Item} from "../time/stage.js";
import {materialFor} from "./shapes.js";
import type {Part, Shapes} from "./shapes.js";

export interface Hit {
    item: Item;
    /** Along the ray, in the world's metres. */
    far: number;
}

type ClearMesh = THREE.Mesh<THREE.BufferGeometry, THREE.MeshLambertMaterial>;

const thinnest = 1e-6;
const mostFineItems = 1000;
const highlight = new THREE.Color(0.25, 0.6, 1);
const scratch = {colour: new THREE.Color(), node: new THREE.Object3D(), ray: new THREE.Raycaster(), mesh: new THREE.Mesh()};
scratch.mesh.material = new THREE.MeshBasicMaterial({side: THREE.DoubleSide});

function place(node: THREE.Object3D, item: Item, anchor: Vector): THREE.Object3D {
    const [w, x, y, z] = item.orientation;
    node.position.set(...minus(item.position, anchor));
    node.quaternion.set(x, y, z, w);
    node.scale.set(...item.size).clampScalar(thinnest, Infinity);
    node.updateMatrix();
    return node;
}

function colourOf(item: Item, isLit: boolean): THREE.Color {
    return scratch.colour.setRGB(...item.colour, THREE.SRGBColorSpace).lerp(highlight, isLit ? 0.15 : 0);
}

/** A quick test against the sphere that holds a form. */
function passesBy({origin, direction}: Ray, {position, size}: Item): boolean {
    const x = position[0] - origin[0], y = position[1] - origin[1], z = position[2] - origin[2];
    return x * x + y * y + z * z - (x * direction[0] + y * direction[1] + z * direction[2]) ** 2 > dot(size, size) / 4;
}

export class ItemsView extends THREE.Group {
    private readonly batches = new Map<Part, THREE.InstancedMesh>();
    private readonly clearMeshes = new Map<Part, ClearMesh[]>();
    private items: readonly Item[] = [];

    constructor(private readonly shapes: Shapes) {
        super();
    }

    /** The graphics card's numbers are short, so it gets positions from an anchor near the viewer. */
    update(items: readonly Item[], anchor: Vector, isLit: (item: Item) => boolean): void {
        this.items = items.filter(isDrawn);
        this.position.set(...anchor);
        const byPart = new Map<Part, Item[]>([...this.batches.keys()].map((part) => [part, []]));
        for (const item of this.items) {
            for (const part of this.shapes.of(item, this.items.length > mostFineItems)?.parts ?? []) {
                if (!byPart.has(part)) byPart.set(part, []);
                byPart.get(part)?.push(item);
            }
        }
        for (const [part, users] of byPart) {
            this.drawOpaque(part, users.filter((item) => item.opacity >= 1), anchor, isLit);
            this.drawClear(part, users.filter((item) => item.opacity < 1), anchor, isLit);
        }
    }

    /** The nearest item whose triangles the ray meets. What is opaque comes before what can be seen through. */
    pick(ray: Ray): Hit | null {
        const nearest: (Hit | null)[] = [null, null];
        for (const item of this.items) {
            if (!item.file && passesBy(ray, item)) continue;
            const far = this.distanceTo(item, ray);
            const rank = item.opacity < 1 ? 1 : 0;
            if (far < (nearest[rank]?.far ?? Infinity)) nearest[rank] = {item, far};
        }
        const [opaque, clear] = nearest;
        // Through a tank's wall one means its water, but not the floor behind it.
        return opaque && (!clear || opaque.far - clear.far < Math.max(...clear.item.size)) ? opaque : clear;
    }

    /** Each as a box that holds it, since a file's size is only its scale. Null while a file is on the way. */
    boxesOf(items: readonly Item[]): Item[] | null {
        const boxes = items.filter(isDrawn).map((item) => {
            const shape = item.file ? this.shapes.of(item) : undefined;
            if (!shape) return shape === null ? null : item;
            const box = new THREE.Box3();
            for (const {geometry} of shape.parts) box.union(new THREE.Box3().setFromBufferAttribute(geometry.attributes.position as THREE.BufferAttribute));
            const [middle, size] = [box.getCenter(new THREE.Vector3()), box.getSize(new THREE.Vector3())].map((each) => each.multiply(new THREE.Vector3(...item.size)).toArray());
            return {...item, size, position: plus(item.position, turn(item.orientation, middle))};
        });
        return boxes.every((box) => box !== null) ? boxes : null;
    }

    private distanceTo(item: Item, ray: Ray): number {
        let least = Infinity;
        for (const {geometry} of this.shapes.of(item, this.items.length > mostFineItems)?.parts ?? []) {
            scratch.mesh.geometry = geometry;
            scratch.mesh.matrixWorld.copy(place(scratch.node, item, ray.origin).matrix);
            scratch.ray.ray.direction.set(...ray.direction);
            least = Math.min(least, scratch.ray.intersectObject(scratch.mesh)[0]?.distance ?? Infinity);
        }
        return least;
    }

    private drawOpaque(part: Part, items: readonly Item[], anchor: Vector, isLit: (item: Item) => boolean): void {
        let batch = this.batches.get(part);
        if (!batch || batch.instanceMatrix.count < items.length) {
            batch?.removeFromParent().dispose();
            batch = new THREE.InstancedMesh(part.geometry, batch?.material ?? materialFor(part), 2 * items.length + 1);
            batch.setColorAt(0, highlight);
            batch.frustumCulled = false;
            this.batches.set(part, batch);
            this.add(batch);
        }
        for (const [index, item] of items.entries()) {
            batch.setMatrixAt(index, place(scratch.node, item, anchor).matrix);
            batch.setColorAt(index, colourOf(item, isLit(item)));
        }
        batch.count = items.length;
        batch.visible = items.length > 0;
        batch.instanceMatrix.needsUpdate = true;
        if (batch.instanceColor) batch.instanceColor.needsUpdate = true;
    }

    private drawClear(part: Part, items: readonly Item[], anchor: Vector, isLit: (item: Item) => boolean): void {
        const meshes = this.clearMeshes.get(part) ?? [];
        this.clearMeshes.set(part, meshes);
        while (meshes.length < items.length) {
            const material = Object.assign(materialFor(part), {transparent: true, depthWrite: false, forceSinglePass: true});
            meshes.push(new THREE.Mesh(part.geometry, material));
            this.add(meshes[meshes.length - 1]);
        }
        meshes.forEach((mesh, index) => {
            mesh.visible = index < items.length;
            if (!mesh.visible) return;
            place(mesh, items[index], anchor);
            mesh.material.color.copy(colourOf(items[index], isLit(items[index])));
            mesh.material.opacity = items[index].opacity;
        });
    }
}

/** How far a point is from the box of an item's size. */
export function gapTo(item: Item, point: Vector): number {
    const own = turn(inverse(item.orientation), minus(point, item.position));
    return Math.hypot(...own.map((x, axis) => Math.max(Math.abs(x) - item.size[axis] / 2, 0)));
}
