// The triangles of forms and glTF files. A file's animations are baked into a texture, so that one call draws a crowd.

import * as THREE from "three";
import {GLTFLoader} from "three/addons/loaders/GLTFLoader.js";
import type {GLTF} from "three/addons/loaders/GLTFLoader.js";
import type {Form} from "../time/stage.js";

/** The part of a shape that has one image, or none. It takes one call to draw. */
export interface Part {
    geometry: THREE.BufferGeometry;
    map: THREE.Texture | null;
    meshes: THREE.Mesh[];
}

export interface Shape {
    parts: Part[];
    file: GLTF | null;
}

export const textureWidth = 2048;
const framesPerSecond = 24;
const mostTexels = textureWidth * textureWidth;
const zUp = new THREE.Matrix4().makeRotationX(Math.PI / 2);

/** Each fills the unit cube. Those of a crowd or a large scene have fewer corners. */
function geometryOf(form: Form, sectors: number): THREE.BufferGeometry {
    switch (form) {
        case "sphere": return new THREE.SphereGeometry(0.5, sectors, sectors / 2).applyMatrix4(zUp);
        case "cylinder": return new THREE.CylinderGeometry(0.5, 0.5, 1, sectors).applyMatrix4(zUp);
        case "cone": return new THREE.ConeGeometry(0.5, 1, sectors).applyMatrix4(zUp);
        case "capsule": return new THREE.CapsuleGeometry(0.5, 1, sectors / 4, sectors).scale(1, 0.5, 1).applyMatrix4(zUp);
        case "plane": return new THREE.PlaneGeometry();
        default: return new THREE.BoxGeometry();
    }
}

function materialOf(mesh: THREE.Mesh): THREE.MeshStandardMaterial {
    return mesh.material as THREE.MeshStandardMaterial;
}

/** Puts the corners of a part where the file's nodes, skins and morphs have them now. */
function pose(geometry: THREE.BufferGeometry, meshes: readonly THREE.Mesh[]): void {
    const positions = geometry.getAttribute("position");
    const corner = new THREE.Vector3();
    let row = 0;
    for (const mesh of meshes) {
        for (let index = 0; index < mesh.geometry.getAttribute("position").count; ++index) {
            mesh.getVertexPosition(index, corner).applyMatrix4(mesh.matrixWorld).applyMatrix4(zUp);
            positions.setXYZ(row++, corner.x, corner.y, corner.z);
        }
    }
    geometry.computeVertexNormals();
}

function merge(meshes: THREE.Mesh[], map: THREE.Texture | null): Part {
    const [colours, uvs, indexes]: number[][] = [[], [], []];
    for (const mesh of meshes) {
        const {position, color, uv} = mesh.geometry.attributes;
        const first = uvs.length / 2;
        const paint = materialOf(mesh).color;
        for (let index = 0; index < position.count; ++index) {
            colours.push(paint.r * (color?.getX(index) ?? 1), paint.g * (color?.getY(index) ?? 1), paint.b * (color?.getZ(index) ?? 1));
            uvs.push(uv?.getX(index) ?? 0, uv?.getY(index) ?? 0);
        }
        const order = mesh.geometry.index;
        for (let at = 0; at < (order ?? position).count; ++at) indexes.push(first + (order?.getX(at) ?? at));
    }
    const geometry = new THREE.BufferGeometry().setIndex(indexes);
    geometry.setAttribute("position", new THREE.BufferAttribute(new Float32Array(colours.length), 3));
    geometry.setAttribute("color", new THREE.Float32BufferAttribute(colours, 3));
    geometry.setAttribute("uv", new THREE.Float32BufferAttribute(uvs, 2));
    pose(geometry, meshes);
    return {geometry, map, meshes};
}

export function shapeOfFile(file: GLTF): Shape {
    const byMap = new Map<THREE.Texture | null, THREE.Mesh[]>();
    file.scene.updateMatrixWorld(true);
    file.scene.traverse((node) => {
        if (!(node instanceof THREE.Mesh)) return;
        const mesh = node as THREE.Mesh;
        const {map} = materialOf(mesh);
        byMap.set(map, [...(byMap.get(map) ?? []), mesh]);
    });
    if (byMap.size === 0) throw new Error("it has no triangles");
    return {parts: [...byMap].map(([map, meshes]) => merge(meshes, map)), file};
}

/**
 * One texel for each clip: its first texel, its number of frames less one, its seconds, and the part's number of
 * corners. Then for each frame and corner a position and a normal. A clip that the file lacks is its rest pose.
 */
export function bakeClips(file: GLTF, part: Part, names: readonly string[]): THREE.DataTexture {
    const geometry = part.geometry.clone();
    const corners = geometry.getAttribute("position").count;
    const clips = names.map((name) => file.animations.find((clip) => clip.name === name));
    const mostSpans = Math.max(Math.floor((mostTexels - names.length) / (2 * corners * names.length)) - 1, 1);
    const spans = clips.map((clip) => THREE.MathUtils.clamp(Math.ceil((clip?.duration ?? 0) * framesPerSecond), 1, mostSpans));
    const rows = Math.ceil(spans.reduce((sum, count) => sum + 2 * corners * (count + 1), names.length) / textureWidth);
    const texels = new Float32Array(4 * textureWidth * rows);
    const mixer = new THREE.AnimationMixer(file.scene);
    let next = names.length;
    clips.forEach((clip, index) => {
        texels.set([next, spans[index], clip?.duration || 1, corners], 4 * index);
        const action = clip && mixer.clipAction(clip).play();
        for (let frame = 0; frame <= spans[index]; ++frame) {
            if (action) action.time = (action.getClip().duration * frame) / spans[index];
            mixer.update(0);
            file.scene.updateMatrixWorld(true);
            pose(geometry, part.meshes);
            for (let corner = 0; corner < corners; ++corner) {
                for (const {array} of [geometry.attributes.position, geometry.attributes.normal]) {
                    texels.set(array.subarray(3 * corner, 3 * corner + 3), 4 * next++);
                }
            }
        }
        mixer.stopAllAction();
    });
    const texture = new THREE.DataTexture(texels, textureWidth, rows, THREE.RGBAFormat, THREE.FloatType);
    texture.needsUpdate = true;
    return texture;
}

export class Shapes {
    /** Counts the files that have come. */
    arrivals = 0;
    private readonly shapes = new Map<string, Shape | null>();

    constructor(private readonly complain: (text: string) => void) {}

    /** Null while its file is on the way. One that cannot be read is a box. */
    of(looks: {form: Form; file: string}, isCoarse = false): Shape | null {
        const key = looks.file ? `file ${looks.file}` : `${looks.form} ${isCoarse}`;
        if (!this.shapes.has(key)) {
            const parts = [{geometry: geometryOf(looks.form, isCoarse ? 8 : 32), map: null, meshes: []}];
            this.shapes.set(key, looks.file ? null : {parts, file: null});
            if (looks.file) void this.load(key, looks.file);
        }
        return this.shapes.get(key) ?? null;
    }

    private async load(key: string, name: string): Promise<void> {
        try {
            this.shapes.set(key, shapeOfFile(await new GLTFLoader().loadAsync(name)));
        } catch (error) {
            this.complain(`Cannot show ${name.split("/").at(-1)}: ${error instanceof Error ? error.message : String(error)}`);
            this.shapes.set(key, this.of({form: "box", file: ""}));
        }
        ++this.arrivals;
    }
}

export function materialFor(part: Part): THREE.MeshLambertMaterial {
    return new THREE.MeshLambertMaterial({map: part.map, vertexColors: part.geometry.hasAttribute("color"), side: THREE.DoubleSide});
}
