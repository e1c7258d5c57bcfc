import js from "@eslint/js";
import typescript from "typescript-eslint";

// Users' text stays text: nothing in the page may write markup.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe"];

export default typescript.config(js.configs.recommended, typescript.configs.recommended, {
  rules: {
    eqeqeq: "error",
    "max-len": ["error", { code: 100 }],
    "no-eval": "error",
    "no-restricted-properties": ["error", ...markup.map((property) => ({ property }))],
    "@typescript-eslint/explicit-module-boundary-types": "error",
  },
});
