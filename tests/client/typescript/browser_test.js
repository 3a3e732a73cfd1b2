// The package in Chromium, on a page from another origin than the server's.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { after, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openBrowser } from "../../server/dashboard/browser.js";
import { require, SOURCES } from "./package.js";
import { assertShiftedToReading, startTown, storedEvents } from "./town.js";

const MODULES = join(require.resolve("playvane"), "../../esm");
const PAGE = `<script type="importmap">{"imports": {"playvane": "/index.js"}}</script>`;

async function serveGame() {
  const http = createServer(async ({ url }, response) => {
    if (!/\.m?js$/.test(url)) return response.setHeader("Content-Type", "text/html").end(PAGE);
    const folder = url.endsWith(".mjs") ? join(SOURCES, "examples") : MODULES;
    const script = await readFile(join(folder, basename(url)));
    response.setHeader("Content-Type", "text/javascript").end(script);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  return { http, origin: `http://127.0.0.1:${http.address().port}` };
}

describe("a game in a page", () => {
  const faults = [];
  let listed, unlisted, server, key, browser, page;

  // Nothing leaves on a timer, so what arrives was sent for a question or for the page's end.
  async function open({ origin }, playerId) {
    await page.goto(origin);
    await page.evaluate(
      async ([options, playerId]) => {
        const { Client } = await import("playvane");
        globalThis.client = new Client({ ...options, batchDelayMs: 1e9, answerTimeoutMs: 60_000 });
        globalThis.session = globalThis.client.startSession(playerId);
      },
      [{ url: server.url, game: "town", key }, playerId],
    );
  }

  async function arrived(playerId, count) {
    const stored = async () => (await storedEvents(server, playerId).catch(() => [])).length;
    for (let tries = 0; tries < 600 && (await stored()) < count; ++tries) await sleep(50);
    assert.equal(await stored(), count);
  }

  before(async () => {
    [listed, unlisted] = [await serveGame(), await serveGame()];
    const adminKey = randomBytes(32).toString("hex");
    server = await startTown({ adminKey, extraFlags: ["--cors-origin", listed.origin] });
    key = (await server.call("OpsService/CreateKey", { role: "ROLE_GAME", games: ["town"] }))
      .secret;
    ({ browser, page } = await openBrowser("http://127.0.0.1:", faults));
  });

  after(async () => {
    await browser?.close();
    await server?.stop();
    for (const { http } of [listed, unlisted]) http.close();
    assert.deepEqual(faults, []);
  });

  it("recovers a shift from a listed origin", async () => {
    await open(listed, "reader");
    const favorite = await page.evaluate(async () => {
      const { client, session } = globalThis;
      const { playRoom, rooms } = await import("/world.mjs");
      for (const room of rooms) {
        const decision = await session.decide({ available: room.available });
        session.trackScene(decision.toScene());
        for (const action of playRoom(room, decision.place)) session.trackAction(action);
      }
      return (await client.getPlayer("reader")).favorite;
    });
    assert.equal(favorite, "read");
    await assertShiftedToReading(server, "reader");
  });

  it("names --cors-origin on any other", async () => {
    await open(unlisted, "stranger");
    assert.match((await page.evaluate("session.decide()")).error, /--cors-origin/);
  });

  it("sends what it has when the page is hidden, and goes on", async () => {
    await open(listed, "hider");
    await page.evaluate(`
      session.trackAction({ type: "talk" });
      // A headless page is always visible.
      Object.defineProperty(document, "hidden", { value: true });
      document.dispatchEvent(new Event("visibilitychange"));`);
    await arrived("hider", 1);
    await page.evaluate(`session.trackAction({ type: "look" }); client.flush(60_000)`);
    const { queued, accepted } = await page.evaluate("client.stats()");
    assert.deepEqual([queued, accepted], [0, 2]);
  });

  it("sends its last events as the page goes, with those of the game's own listener", async () => {
    await open(listed, "leaver");
    await page.evaluate(`
      for (let i = 0; i < 1000; ++i) session.trackAction({ type: "talk" });
      addEventListener("pagehide", () => session.end());`);
    await page.goto("about:blank");
    await arrived("leaver", 1001);
  });

  it("sends them when the tab is closed", async () => {
    await open(listed, "closer");
    await page.evaluate(`session.trackAction({ type: "talk" })`);
    await page.close({ runBeforeUnload: true });
    await arrived("closer", 1);
  });
});
