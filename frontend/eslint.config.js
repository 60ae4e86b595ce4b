import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({
  files: ["src/**/*.ts"],
  extends: [js.configs.recommended, typescript.configs.strict],
  rules: {
    // Room names are user input and must never be parsed as HTML.
    "no-restricted-imports": ["error", { patterns: ["lit/directives/unsafe-*"] }],
    "no-restricted-properties": ["error", { property: "innerHTML" }],
  },
});
