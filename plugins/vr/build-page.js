// node build-page.js WORK PAGE omit|include: installs the locked npm packages in the folder WORK, without or with those
// of the tests, and builds the page as the folder PAGE. Nothing is written to the source tree.

import {execFileSync} from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import {fileURLToPath} from "node:url";

const here = path.dirname(fileURLToPath(import.meta.url));
const [work, page] = process.argv.slice(2, 4).map((folder) => path.resolve(folder));

/** @param {string} program @param {string[]} words */
function runInWork(program, words) {
    execFileSync(program, words, {cwd: work, stdio: "inherit"});
}

function install() {
    const choice = `--${process.argv[4]}=dev`;
    const lock = choice + fs.readFileSync(path.join(here, "../../package-lock.json"), "utf8");
    const installed = path.join(work, "installed.txt");
    if (fs.existsSync(installed) && fs.readFileSync(installed, "utf8") === lock) return;
    fs.mkdirSync(work, {recursive: true});
    for (const name of ["package.json", "package-lock.json"]) fs.copyFileSync(path.join(here, "../..", name), path.join(work, name));
    runInWork("npm", ["ci", choice, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]);
    fs.writeFileSync(installed, lock);
}

/**
 * A browser finds no package by its name, and an import map would need a script inside the page. So imports of three.js
 * become relative, and the files that they name are copied.
 * @param {string} file
 */
function link(file) {
    const three = path.join(work, "node_modules/three");
    const lib = path.join(page, "three");
    const text = fs.readFileSync(file, "utf8").replace(/^((?:import|export|\})[^\n]* from )["']([^"']+)["']/gm, (_, start, name) => {
        const named = name === "three" ? "build/three.module.js" : name.replace("three/addons/", "examples/jsm/");
        const target = named === name ? path.join(path.dirname(file), name) : path.join(lib, named);
        if (!fs.existsSync(target)) {
            fs.cpSync(path.join(three, path.relative(lib, target)), target);
            link(target);
        }
        return `${start}"./${path.relative(path.dirname(file), target)}"`;
    });
    fs.writeFileSync(file, text);
}

/** @param {string} folder @returns {string[]} */
function scriptsIn(folder) {
    return fs.readdirSync(folder, {withFileTypes: true}).flatMap((entry) => {
        const file = path.join(folder, entry.name);
        return entry.isDirectory() ? scriptsIn(file) : [file];
    });
}

try {
    install();
    const source = path.join(work, "page");
    for (const folder of [source, page]) fs.rmSync(folder, {recursive: true, force: true});
    fs.cpSync(path.join(here, "page"), source, {recursive: true});
    runInWork(process.execPath, ["node_modules/typescript/bin/tsc", "--project", source, "--outDir", page]);
    scriptsIn(page).forEach(link);
    fs.copyFileSync(path.join(work, "node_modules/three/LICENSE"), path.join(page, "three/LICENSE"));
    // So that node, too, reads its scripts as modules.
    fs.writeFileSync(path.join(page, "package.json"), '{"type": "module"}\n');
    for (const name of ["style.css", "index.html"]) fs.copyFileSync(path.join(source, name), path.join(page, name));
} catch (error) {
    console.error(`Cannot build the web page: ${error instanceof Error ? error.message : error}`);
    console.error("To build without it, configure with -DVTB_WEB_PAGE=OFF.");
    process.exit(1);
}
