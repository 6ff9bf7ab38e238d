import {test} from "node:test";
import {fromPage} from "./built.js";
import {assertNear} from "./stages.js";

const THREE = await fromPage("three/build/three.module.js");
const {bakeClips, shapeOfFile} = await fromPage("view/shapes.js");

/** A triangle whose tip, 1 m up, is half bound to a bone that makes a quarter turn about x in a second. */
function skinnedFile() {
    const geometry = new THREE.BufferGeometry();
    geometry.setAttribute("position", new THREE.Float32BufferAttribute([0, 0, 0, 1, 0, 0, 0, 1, 0], 3));
    geometry.setAttribute("skinIndex", new THREE.Uint16BufferAttribute([0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0], 4));
    geometry.setAttribute("skinWeight", new THREE.Float32BufferAttribute([1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0], 4));
    const bones = ["root", "tip"].map((name) => Object.assign(new THREE.Bone(), {name}));
    const mesh = new THREE.SkinnedMesh(geometry, new THREE.MeshStandardMaterial());
    const scene = new THREE.Group().add(mesh, ...bones);
    mesh.bind(new THREE.Skeleton(bones));
    const turn = new THREE.QuaternionKeyframeTrack("tip.quaternion", [0, 1], [0, 0, 0, 1, Math.SQRT1_2, 0, 0, Math.SQRT1_2]);
    return {scene, animations: [new THREE.AnimationClip("bow", 1, [turn])]};
}

test("a skinned clip is baked with z up, and one that the file lacks is its rest pose", () => {
    const file = skinnedFile();
    const texels = bakeClips(file, shapeOfFile(file).parts[0], ["bow", "absent"]).image.data;
    const tip = (clip, share) => {
        const [first, spans, , corners] = texels.subarray(4 * clip);
        const at = 4 * (first + 2 * (share * spans * corners + 2));
        return [...texels.subarray(at, at + 3)];
    };
    for (const share of [0, 0.5, 1]) {
        const angle = (share * Math.PI) / 2;
        assertNear(tip(0, share), [0, -Math.sin(angle) / 2, (1 + Math.cos(angle)) / 2], 1e-4);
    }
    assertNear(tip(1, 1), [0, 0, 1]);
});
