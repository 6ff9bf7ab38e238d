// Draws each crowd with one call for each image of its shape, however many it has.

import * as THREE from "three";
import type {ShownCrowd} from "../time/crowd-track.js";
import {fadeSeconds} from "../time/leg.js";
import type {Leg} from "../time/leg.js";
import type {Crowd} from "../time/stage.js";
import {bakeClips, materialFor, textureWidth} from "./shapes.js";
import type {Part, Shape, Shapes} from "./shapes.js";

const declarations = /* glsl */ `
attribute vec3 place;
attribute vec4 firstPose;
attribute vec4 lastPose;
uniform float share;
#ifdef ANIMATED
attribute vec4 gesture;
uniform float seconds;
uniform highp sampler2D clips;
vec4 texel(int index) { return texelFetch(clips, ivec2(index % ${textureWidth}, index / ${textureWidth}), 0); }
// The corner's position and normal in a clip.
mat2x3 played(float clip, float since) {
    vec4 entry = texel(int(clip));
    float frame = min(fract((seconds - since) / entry.z) * entry.y, entry.y - 0.001);
    int before = int(entry.x) + 2 * (int(frame) * int(entry.w) + gl_VertexID);
    int after = before + 2 * int(entry.w);
    return mat2x3(mix(texel(before).xyz, texel(after).xyz, fract(frame)),
                  mix(texel(before + 1).xyz, texel(after + 1).xyz, fract(frame)));
}
#endif
`;

const placing = /* glsl */ `
mat2x3 corner = mat2x3(position, normal);
#ifdef ANIMATED
float faded = clamp((seconds - gesture.y) / ${fadeSeconds}, 0.0, 1.0);
corner = played(gesture.x, gesture.y);
if (faded < 1.0) corner = corner * faded + played(gesture.z, gesture.w) * (1.0 - faded);
#endif
vec4 pose = mix(firstPose, lastPose, share);
vec3 forward = normalize(pose.xyz + vec3(1e-5, 1e-5, 0.0));
vec3 left = normalize(vec3(-forward.y, forward.x, 0.0));
mat3 axes = mat3(forward, left, cross(forward, left));
vec3 objectNormal = axes * corner[1];
`;

const columns = {place: 3, firstPose: 4, lastPose: 4, gesture: 4} as const;
type ColumnName = keyof typeof columns;

class CrowdView extends THREE.Group {
    private readonly uniforms = {share: {value: 0}, seconds: {value: 0}};
    private readonly meshes: THREE.Mesh<THREE.InstancedBufferGeometry, THREE.MeshLambertMaterial>[];
    private readonly textures: THREE.Texture[] = [];
    private capacity = 0;
    private leg: Leg | null = null;

    constructor(readonly shape: Shape, readonly clips: readonly string[]) {
        super();
        this.meshes = shape.parts.map((part) => this.meshOf(part));
        this.add(...this.meshes);
    }

    update({leg, share, positions}: ShownCrowd, seconds: number): void {
        if (leg.ids.length > this.capacity || this.capacity === 0) this.reserve(Math.ceil(1.25 * leg.ids.length) + 1);
        this.fill("place", positions);
        if (leg !== this.leg) {
            this.fill("firstPose", leg.firstPoses);
            this.fill("lastPose", leg.lastPoses);
            this.fill("gesture", leg.gestures);
        }
        this.leg = leg;
        this.uniforms.share.value = share;
        this.uniforms.seconds.value = seconds;
        for (const mesh of this.meshes) {
            mesh.geometry.instanceCount = leg.ids.length;
            mesh.material.color.setRGB(...leg.crowd.colour, THREE.SRGBColorSpace);
        }
    }

    discard(): void {
        this.removeFromParent();
        for (const each of [...this.textures, ...this.meshes.flatMap((mesh) => [mesh.geometry, mesh.material])]) each.dispose();
    }

    private meshOf(part: Part): THREE.Mesh<THREE.InstancedBufferGeometry, THREE.MeshLambertMaterial> {
        const {file} = this.shape;
        const baked = file && this.clips.length > 0 ? bakeClips(file, part, this.clips) : null;
        if (baked) this.textures.push(baked);
        const material = materialFor(part);
        if (baked) material.defines = {ANIMATED: ""};
        material.onBeforeCompile = (shader) => {
            Object.assign(shader.uniforms, this.uniforms, {clips: {value: baked}});
            shader.vertexShader = declarations + shader.vertexShader
                .replace("#include <beginnormal_vertex>", placing)
                .replace("#include <begin_vertex>", "vec3 transformed = place + axes * corner[0] * pose.w;");
        };
        const geometry = new THREE.InstancedBufferGeometry().copy(part.geometry as THREE.InstancedBufferGeometry);
        const mesh = new THREE.Mesh(geometry, material);
        mesh.frustumCulled = false;
        return mesh;
    }

    private reserve(capacity: number): void {
        this.capacity = capacity;
        this.leg = null;
        for (const mesh of this.meshes) mesh.geometry.dispose();
        for (const [name, width] of Object.entries(columns)) {
            const attribute = new THREE.InstancedBufferAttribute(new Float32Array(width * capacity), width);
            for (const mesh of this.meshes) mesh.geometry.setAttribute(name, attribute.setUsage(THREE.DynamicDrawUsage));
        }
    }

    private fill(name: ColumnName, numbers: Float32Array): void {
        const attribute = this.meshes[0].geometry.getAttribute(name) as THREE.BufferAttribute;
        attribute.array.set(numbers);
        attribute.needsUpdate = true;
    }
}

export class CrowdsView extends THREE.Group {
    private readonly views = new Map<string, CrowdView>();

    constructor(private readonly shapes: Shapes) {
        super();
    }

    update(crowds: readonly ShownCrowd[], seconds: number): void {
        const unused = new Set(this.views.keys());
        for (const shown of crowds) {
            const view = this.viewOf(shown.leg.crowd);
            view?.update(shown, seconds);
            if (view) unused.delete(shown.leg.crowd.key);
        }
        for (const key of unused) {
            this.views.get(key)?.discard();
            this.views.delete(key);
        }
    }

    private viewOf(crowd: Crowd): CrowdView | null {
        const shape = crowd.form !== "none" || crowd.file ? this.shapes.of(crowd, true) : null;
        if (!shape) return null;
        let view = this.views.get(crowd.key);
        if (view?.shape === shape && view.clips.join("\n") === crowd.clips.join("\n")) return view;
        view?.discard();
        view = new CrowdView(shape, crowd.clips);
        this.views.set(crowd.key, view);
        this.add(view);
        return view;
    }
}
