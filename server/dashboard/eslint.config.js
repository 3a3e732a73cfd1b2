// Covers the dashboard, its tests and the conformance suite. Paths are from the project's root.
import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  js.configs.recommended,
  {
    files: ["server/dashboard/src/**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(Identifier, JSXIdentifier)[name=/innerHTML/i]",
          message: "Ids and locations come from players, and must stay text.",
        },
      ],
    },
  },
  {
    files: ["tests/server/dashboard/*.js", "tests/conformance/**/*.js"],
    languageOptions: { globals: { fetch: "readonly", URLSearchParams: "readonly" } },
  },
);
