// Compiles src/ into dist/, once for `import` and once for `require`. `npm pack` runs it.
import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { execPath } from "node:process";

const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
rmSync("dist", { recursive: true, force: true });
for (const [folder, module] of Object.entries({ esm: "es2022", cjs: "commonjs" })) {
  const flags = ["--noEmit", "false", "--declaration", "--module", module];
  execFileSync(execPath, [tsc, ...flags, "--outDir", `dist/${folder}`], { stdio: "inherit" });
}
writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
