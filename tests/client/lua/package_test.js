// Builds the rock, installs it outside the checkout, and plays its example against a real server.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";
import { test } from "node:test";
import { startServer } from "../../server/dashboard/server.js";

const run = (program, words, options) =>
  execFileSync(program, words, { encoding: "utf8", timeout: 60_000, ...options });

test("the example is short, and is the one in the manual", () => {
  const example = readFileSync("client/sdk/lua/examples/main.lua", "utf8");
  assert.ok(example.trimEnd().split("\n").length <= 15);
  assert.ok(readFileSync("docs/build/lua.md", "utf8").includes(example));
});

test("the installed rock recovers a shift", async (t) => {
  const folder = mkdtempSync(join(tmpdir(), "playvane-rock-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const server = await startServer();
  t.after(() => server.stop());
  server.run("game", "put", "client/sdk/examples/town.json");

  const [source, tree] = [join(folder, "source"), join(folder, "tree")];
  const luarocks = (...words) => run("luarocks", ["--lua-version=5.1", ...words], { cwd: source });
  cpSync("client/sdk/lua", source, { recursive: true });
  luarocks("make", "--pack-binary-rock");
  const rock = readdirSync(source).find((name) => name.endsWith(".rock"));
  const version = run(env.PLAYVANE, ["--version"]).trim().split(" ")[1];
  assert.equal(rock, `playvane-${version}-1.all.rock`);
  luarocks("install", "--tree", tree, rock);
  const examples = join(
    luarocks("show", "--tree", tree, "--rock-dir", "playvane").trim(),
    "examples",
  );
  rmSync(source, { recursive: true });

  const modules = join(tree, "share/lua/5.1");
  assert.deepEqual(readdirSync(join(modules, "playvane")), readdirSync("client/sdk/lua/playvane"));
  const output = run("lua5.1", ["main.lua", server.url], {
    cwd: examples,
    env: { ...env, LUA_PATH: `${modules}/?.lua;${modules}/?/init.lua;;` },
  });
  assert.match(output, /recovery began\n[^]*placed old-map\n/);
  const { shifts } = await server.call("OpsService/ListShifts", { game: "town" });
  const confirmed = shifts.filter((shift) => shift.outcome === "OUTCOME_CONFIRMED");
  assert.deepEqual(
    confirmed.map((shift) => [shift.fromType, shift.toType]),
    [["talk", "read"]],
  );
});
