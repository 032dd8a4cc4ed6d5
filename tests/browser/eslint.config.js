import js from "@eslint/js";
import globals from "globals";

const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  {
    rules: {
      "eqeqeq": "error",
      "max-len": ["error", 100],
      "no-shadow": "error",
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  {
    files: ["libsamp/**"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-eval": "error",
      "no-restricted-properties": ["error", ...markupSinks.map((property) =>
        ({ property, message: "Text from a profile must stay text." }))],
      // html/join_scripts.awk joins the modules by dropping the lines that start with "import".
      "object-curly-newline": ["error", { ImportDeclaration: "never" }],
      "no-restricted-syntax": ["error", {
        selector: "ImportDefaultSpecifier, ImportNamespaceSpecifier",
        message: "The modules are joined into one, so import by name.",
      }],
    },
  },
  {
    files: ["tests/**"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
  },
];
