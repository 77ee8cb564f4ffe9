import js from "@eslint/js";
import globals from "globals";

const parsesMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

// Paths are relative to the repository's top folder, where `npm run lint` starts eslint.
export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "no-shadow": "error", "no-var": "error", "prefer-const": "error" },
  },
  {
    files: ["src/**/*.js"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...parsesMarkup.map((property) => ({
          property,
          message: "What a bot wrote must stay text.",
        })),
      ],
      // A page's modules are joined into one by dropping their imports.
      "no-restricted-syntax": [
        "error",
        {
          selector: "ImportDefaultSpecifier, ImportNamespaceSpecifier",
          message: "Import by name.",
        },
      ],
    },
  },
  { files: ["tests/browser/**/*.js"], languageOptions: { globals: globals.node } },
];
