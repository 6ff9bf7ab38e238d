// What the build has made: the program, the page's modules, and the npm packages.

import {createRequire} from "node:module";
import path from "node:path";

export const build = path.resolve(process.env.VTB_BUILD ?? "build");
export const fromNpm = createRequire(path.join(build, "plugins/vr/npm/package.json"));
export const fromPage = (name) => import(path.join(build, "share/vtb/vr", name));
