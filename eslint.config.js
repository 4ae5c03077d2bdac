import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist", "target"] },
  js.configs.recommended,
  {
    files: ["public/embed.js", "public/export.js", "public/learn.js"],
    languageOptions: { globals: globals.browser },
  },
  { files: ["e2e/**", "accuracy/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["editor/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["public/worker.js"],
    languageOptions: { sourceType: "script", globals: { ...globals.worker, wasm_bindgen: "readonly" } },
  },
];
