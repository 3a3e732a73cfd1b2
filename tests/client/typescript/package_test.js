// The tarball, installed outside the checkout, in programs of their own.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env, execPath } from "node:process";
import { after, before, describe, it } from "node:test";
import { promisify } from "node:util";
import { install, require, shownExample, SOURCES } from "./package.js";
import { assertShiftedToReading, startTown, storedEvents } from "./town.js";

describe("the package", () => {
  const folder = mkdtempSync(join(tmpdir(), "playvane-"));
  let server;
  const node = (...words) =>
    promisify(execFile)(execPath, words, {
      cwd: folder,
      env: { PATH: env.PATH },
      timeout: 120_000,
    });
  const play = (playerId, code) =>
    node(
      "--eval",
      `const { Client } = require("playvane");
       const client = new Client({ url: "${server.url}", game: "town", withdrawalIntervalMs: 10 });
       const session = client.startSession("${playerId}");
       session.trackScene({ placed: ["gossip"] });
       session.trackAction({ type: "talk" });
       ${code}`,
    );

  before(async () => {
    install(folder, join(require.resolve("playvane"), "../../../../../playvane.tgz"));
    cpSync(join(SOURCES, "examples"), folder, { recursive: true });
    server = await startTown();
  });

  after(async () => {
    await server.stop();
    rmSync(folder, { recursive: true });
  });

  it("has the program's version, and no dependencies", () => {
    const manifest = JSON.parse(readFileSync(join(folder, "node_modules/playvane/package.json")));
    const cmake = readFileSync(join(SOURCES, "../../../CMakeLists.txt"), "utf8");
    assert.equal(manifest.version, /project\(playvane VERSION (\S+)/.exec(cmake)[1]);
    assert.doesNotMatch(Object.keys(manifest).join(), /dependencies/i);
  });

  it("recovers a shift in at most 15 lines", async () => {
    assert.ok(shownExample("town.mjs").trimEnd().split("\n").length <= 15);
    assert.equal((await node("town.mjs", server.url)).stdout, "favourite: read\n");
    await assertShiftedToReading(server, "ts-player");
  });

  it("has types for import and for require, which need neither Node's nor the DOM's", async () => {
    const game = `import { Client, type Decision } from "playvane";
      const session = new Client({ url: "", game: "" }).startSession("p");
      session.rank().then((ranking): Promise<Decision> => session.decide(ranking.toScene()));
      // @ts-expect-error An action needs a type.
      session.trackAction({});`;
    for (const name of ["game.mts", "game.cts"]) writeFileSync(join(folder, name), game);
    const flags = ["--strict", "--noEmit", "--module", "node16", "--lib", "es2020"];
    await node(require.resolve("typescript/bin/tsc"), ...flags, "game.mts", "game.cts");
  });

  it("delivers, and lets Node exit, when a program just ends", async () => {
    const { stderr } = await play("ends", "globalThis.kept = session");
    assert.doesNotMatch(stderr, /playvane:/);
    assert.equal((await storedEvents(server, "ends")).length, 2);
  });

  it("says what process.exit() costs", async () => {
    const { stderr } = await play("exits", "process.exit()");
    assert.match(stderr, /playvane: dropped \(events: 2\): the process exited/);
  });

  it("survives callbacks that throw or reject", async () => {
    const { stdout, stderr } = await play(
      "throws",
      `for (const onProblem of [() => { throw "thrown"; }, () => Promise.reject("rejected")]) {
         const other = new Client({ url: "${server.url}", game: "town", onProblem });
         other.startSession("").trackAction({ type: "talk" });
         other.close(60_000).then(console.log);
       }`,
    );
    assert.equal(stdout, "true\ntrue\n");
    assert.match(stderr, /a callback failed: thrown/);
    assert.match(stderr, /a callback failed: rejected/);
  });

  it("gives up, says so, and lets Node exit, when the server is down", async () => {
    await server.halt();
    const { stdout, stderr } = await play(
      "stranded",
      `client.link("stranded", "account").then(({ error }) => console.log(error))`,
    );
    assert.match(stderr, /playvane: dropped \(events: 2\): the process ended/);
    assert.match(stdout, /the process ended/);
  });
});
