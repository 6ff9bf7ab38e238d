// The sky, the lights and the floor's grid. None has a place, so they suit a scene of any size.

import * as THREE from "three";
import type {Ambience} from "../time/stage.js";

// A stage's fog thins colours by exp(-density distance), where three.js would square that product and take the depth.
THREE.ShaderChunk.fog_pars_vertex = "#ifdef USE_FOG\nvarying vec3 fogWay;\n#endif";
THREE.ShaderChunk.fog_vertex = "#ifdef USE_FOG\nfogWay = mvPosition.xyz;\n#endif";
THREE.ShaderChunk.fog_pars_fragment = "#ifdef USE_FOG\nvarying vec3 fogWay;\nuniform vec3 fogColor;\nuniform float fogDensity;\n#endif";
THREE.ShaderChunk.fog_fragment = "#ifdef USE_FOG\ngl_FragColor.rgb = mix(fogColor, gl_FragColor.rgb, exp(-fogDensity * length(fogWay)));\n#endif";

const daySky = new THREE.Color("#c9d6e3");
const nightSky = new THREE.Color("#070a14");
const mist = new THREE.Color("#b9bcc0");
const white = new THREE.Color("white");
const red = new THREE.Color("#ff2010");
/** Below the three a second that can cause seizures. */
const flashesPerSecond = 1;

export class Atmosphere {
    private readonly sky = new THREE.Color();
    private readonly fog = new THREE.FogExp2(0, 0);
    private readonly ambient = new THREE.HemisphereLight("white", "#8a8378");
    private readonly sun = new THREE.DirectionalLight();
    readonly grid = new THREE.GridHelper(40, 40, "#7b8794", "#7b8794");

    constructor(scene: THREE.Scene) {
        scene.background = this.sky;
        scene.fog = this.fog;
        Object.assign(this.grid.material, {transparent: true, opacity: 0.35, depthWrite: false});
        scene.add(this.ambient, this.sun, this.grid);
    }

    /** The sun and the grid keep their places in the world, whose middle is at `home` in the room. */
    update(ambience: Ambience, scale: number, heading: number, home: THREE.Vector3, realSeconds: number): void {
        const daylight = THREE.MathUtils.clamp(ambience.daylight, 0, 1);
        const flash = ambience.alarm * (0.65 + 0.35 * Math.sin(2 * Math.PI * flashesPerSecond * realSeconds));
        this.fog.density = ambience.fog * scale;
        this.sky.copy(daySky).lerp(mist, 1 - Math.exp(-50 * this.fog.density)).lerp(nightSky, 1 - daylight ** 2).lerp(red, 0.25 * flash);
        this.fog.color.copy(this.sky);
        this.ambient.color.copy(white).lerp(red, 0.7 * flash);
        this.ambient.intensity = 0.25 + 1.45 * daylight + 0.6 * flash;
        this.sun.intensity = 0.1 + 1.5 * daylight;
        this.sun.position.set(-0.4, 0.8, 0.55).applyAxisAngle(THREE.Object3D.DEFAULT_UP, -heading);
        this.grid.position.set(home.x, -0.03, home.z);
        this.grid.rotation.y = -heading;
    }
}
