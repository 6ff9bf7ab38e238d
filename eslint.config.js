import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
    {ignores: ["build*/"]},
    js.configs.recommended,
    {files: ["plugins/*/page/**", "tests/**"], languageOptions: {globals: globals.browser}},
    {files: ["plugins/*/*.js", "tests/**", "bench/**"], languageOptions: {globals: globals.node}},
    {
        files: ["**/*.ts"],
        extends: [typescript.configs.recommendedTypeChecked],
        languageOptions: {parserOptions: {projectService: true}},
        rules: {
            "@typescript-eslint/explicit-function-return-type": ["error", {allowExpressions: true}],
            // Names from a model must stay text.
            "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({property}))],
        },
    },
    {
        files: ["plugins/vr/page/{time,space}/**"],
        rules: {"no-restricted-imports": ["error", {patterns: ["three", "three/*", "../view/*", "../panels/*", "../input/*"]}]},
    },
);
