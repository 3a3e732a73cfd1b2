// Signing in, in headless Chromium, against a real server with keys.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, afterEach, before, beforeEach, describe, it } from "node:test";
import { openBrowser } from "./browser.js";
import { startServer } from "./server.js";
import { GAME, PLAYER, playTown, SESSION } from "./town.js";

describe("a dashboard that needs a key", () => {
  let server, browser, page;
  const faults = [];

  const see = (text) => page.getByText(text).first().waitFor();
  const press = (name) => page.getByRole("button", { name }).click();
  const stored = (where) => page.evaluate(`Object.values(${where})`);
  const createKey = (role, games) => server.call("OpsService/CreateKey", { role, games });
  const signIn = async (secret) => {
    await page.getByLabel("API key").fill(secret);
    await press("Sign in");
  };

  before(async () => {
    server = await startServer({ adminKey: randomBytes(32).toString("hex") });
    await playTown(server);
    ({ browser, page } = await openBrowser(server.url, faults));
  });

  beforeEach(async () => {
    await page.goto(
      `${server.url}#/session?${new URLSearchParams({ game: GAME, player: PLAYER, session: SESSION })}`,
    );
    await page.evaluate("sessionStorage.clear()");
    await page.reload();
  });

  afterEach(() => assert.deepEqual(faults.splice(0), []));

  after(async () => {
    await browser?.close();
    await server?.stop();
  });

  it("keeps a key for the tab, until sign-out", async () => {
    const { secret } = await createKey("ROLE_READ_ONLY");
    await signIn("wrong");
    await see("The key was refused.");
    await signIn(` ${secret} `);
    await see("Distractions placed");
    await page.reload();
    await see("Distractions placed");
    assert.deepEqual(await stored("sessionStorage"), [secret]);
    assert.deepEqual(await stored("localStorage"), []);
    assert.ok(!(page.url() + (await page.content())).includes(secret));

    await press("Sign out");
    await see("This server needs an API key");
    assert.deepEqual(await stored("sessionStorage"), []);
    assert.equal(await page.getByText("Distractions placed").count(), 0);
  });

  it("asks again once the key is revoked", async () => {
    const { key, secret } = await createKey("ROLE_READ_ONLY");
    await signIn(secret);
    await see("Distractions placed");
    await server.call("OpsService/RevokeKey", { id: key.id });
    await see("The key was refused.");
    assert.deepEqual(await stored("sessionStorage"), []);
  });

  it("explains a key of another role or game", async () => {
    for (const [role, games] of [["ROLE_GAME"], ["ROLE_READ_ONLY", ["unplayed"]]]) {
      await signIn((await createKey(role, games)).secret);
      await see("This key may not see this");
      await press("Sign out");
    }
  });

  it("says why a timeline is partial", async () => {
    // Retention takes days to drop anything, so the flag is set on the server's own reply.
    await page.route("**/GetTimeline", async (route) => {
      const response = await route.fetch();
      await route.fulfill({
        response,
        json: { ...(await response.json()), partial: true },
      });
    });
    await signIn((await createKey("ROLE_READ_ONLY")).secret);
    await see("Some of this play is no longer kept");
    await page.unroute("**/GetTimeline");
  });
});
