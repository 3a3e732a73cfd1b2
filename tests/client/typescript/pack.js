// Packs a copy of the client, so that the sources stay as they are, and installs it in FOLDER. The
// tarball is left there as playvane.tgz.
// Usage: node pack.js FOLDER
import { cpSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { argv } from "node:process";
import { install, npm, SOURCES } from "./package.js";

const folder = resolve(argv[2]);
const copy = mkdtempSync(join(tmpdir(), "playvane-"));
try {
  cpSync(SOURCES, copy, { recursive: true });
  const [{ filename }] = JSON.parse(npm(copy, "pack", "--json"));
  rmSync(join(folder, "node_modules/playvane"), { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  cpSync(join(copy, filename), join(folder, "playvane.tgz"));
  install(folder, join(folder, "playvane.tgz"));
} finally {
  rmSync(copy, { recursive: true });
}
