// Where the client's sources are, and how its package is installed.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath, URL } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const SOURCES = join(ROOT, "client/sdk/typescript");

/** Unlike import, it looks in NODE_PATH, which names the folder that pack.js filled. */
export const require = createRequire(import.meta.url);

export const npm = (cwd, ...words) =>
  execFileSync("npm", [...words, "--offline", "--loglevel=error"], { cwd, encoding: "utf8" });

export const install = (folder, tarball) =>
  npm(folder, "install", "--prefix", folder, "--no-save", "--no-audit", "--no-fund", tarball);

/** Returns the text of an example, which the manual must show whole. */
export function shownExample(name) {
  const text = readFileSync(join(SOURCES, "examples", name), "utf8");
  const page = readFileSync(join(ROOT, "docs/build/typescript.md"), "utf8");
  assert.ok(page.includes(text), `the manual does not show ${name}`);
  return text;
}
