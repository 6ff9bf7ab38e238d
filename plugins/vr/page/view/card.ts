// Words in the world. They are painted on a canvas, so they are never anything but text.

import * as THREE from "three";
import type {Vector} from "../space/vectors.js";

export type Tone = "plain" | "warning";

const lineHeight = 44;
const margin = 16;
const widest = 1000;
const mostLines = 16;
const font = (isTitle: boolean): string => `${isTitle ? "bold " : ""}32px system-ui, sans-serif`;

function wrap(context: CanvasRenderingContext2D, line: string): string[] {
    const lines: string[] = [];
    for (const word of line.split(" ")) {
        const longer = `${lines.at(-1)} ${word}`;
        if (lines.length > 0 && context.measureText(longer).width <= widest) lines[lines.length - 1] = longer;
        else lines.push(word);
    }
    return lines;
}

/** A tab in a line parts a name on the left from its value on the right. The first line is the title. */
export class Card extends THREE.Mesh<THREE.PlaneGeometry, THREE.MeshBasicMaterial> {
    text = "";
    private tone: Tone = "plain";
    private readonly canvas = document.createElement("canvas");

    constructor() {
        // Its lower edge is at its position, and nothing hides it.
        super(new THREE.PlaneGeometry().translate(0, 0.5, 0), new THREE.MeshBasicMaterial({transparent: true, depthTest: false, fog: false}));
        this.renderOrder = 2;
        this.visible = false;
    }

    /** `lineAngle` is the height of a line, in radians as the eye sees it. Both points are in the room. */
    show(text: string, tone: Tone, at: Vector, eye: THREE.Object3D, lineAngle: number, facesPlane: boolean): void {
        if (text !== this.text || tone !== this.tone) this.paint(text, tone);
        this.visible = true;
        this.position.set(...at);
        const perPixel = (this.position.distanceTo(eye.position) * lineAngle) / lineHeight;
        this.scale.set(this.canvas.width * perPixel, this.canvas.height * perPixel, 1);
        if (facesPlane) this.quaternion.copy(eye.quaternion);
        else this.lookAt(eye.position);
    }

    private paint(text: string, tone: Tone): void {
        [this.text, this.tone] = [text, tone];
        const {canvas} = this;
        const context = canvas.getContext("2d");
        if (!context) return;
        context.font = font(true);
        const lines = text.split("\n").flatMap((line) => (line.includes("\t") ? [line] : wrap(context, line))).slice(0, mostLines);
        const needed = Math.min(Math.max(...lines.map((line) => context.measureText(line.replace("\t", "    ")).width)), widest);
        const [width, height] = [Math.ceil(needed / 32) * 32 + 2 * margin, lines.length * lineHeight + margin];
        if (width !== canvas.width || height !== canvas.height || !this.material.map) {
            Object.assign(canvas, {width, height});
            this.material.map?.dispose();
            this.material.map = Object.assign(new THREE.CanvasTexture(canvas), {colorSpace: THREE.SRGBColorSpace, anisotropy: 4});
            this.material.needsUpdate = true;
        }
        context.clearRect(0, 0, width, height);
        context.fillStyle = tone === "warning" ? "#b3261ef2" : "#151a21e6";
        context.beginPath();
        context.roundRect(0, 0, width, height, margin);
        context.fill();
        context.fillStyle = "white";
        context.textBaseline = "middle";
        lines.forEach((line, index) => {
            const [name, value] = line.split("\t");
            const y = margin / 2 + (index + 0.5) * lineHeight;
            context.font = font(index === 0);
            context.textAlign = value === undefined ? "center" : "left";
            context.fillText(name, value === undefined ? width / 2 : margin, y, needed);
            context.textAlign = "right";
            context.fillText(value ?? "", width - margin, y, needed);
        });
        this.material.map.needsUpdate = true;
    }
}
