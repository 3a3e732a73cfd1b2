// Covers all of the TypeScript and JavaScript. Paths are from the project's root.
import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["client/sdk/typescript/dist"] },
  js.configs.recommended,
  {
    files: ["server/dashboard/src/**/*.{ts,tsx}", "client/sdk/typescript/src/*.ts"],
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
    files: ["tests/server/dashboard/*.js", "tests/{conformance,client}/**/*.js"],
    languageOptions: { globals: { fetch: "readonly", URLSearchParams: "readonly" } },
  },
  {
    files: ["client/sdk/typescript/examples/*.mjs"],
    languageOptions: { globals: { console: "readonly", process: "readonly" } },
  },
);
