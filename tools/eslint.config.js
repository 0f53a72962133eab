import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/"] },
  js.configs.recommended,
  {
    files: ["compare/page/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  { files: ["tools/**/*.js"], languageOptions: { globals: globals.node } },
];
