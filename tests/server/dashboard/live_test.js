// Patch day in headless Chromium, against a real server: labels, a surge, testers and a rollback.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, afterEach, before, describe, it } from "node:test";
import { BUILD, definition, GAME, MAP, playRaid, SHIFTERS, TESTER } from "./raid.js";
import { openBrowser } from "./browser.js";
import { startServer } from "./server.js";

describe("the dashboard of a live game", () => {
  const adminKey = randomBytes(32).toString("hex");
  let server, browser, page;
  const faults = [];

  const open = (name, params) =>
    page.goto(`${server.url}#/${name}?${new URLSearchParams({ game: GAME, ...params })}`);
  const card = (name) => page.getByRole("region", { name, exact: true });
  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const seeRow = (name, within = page) => within.getByRole("row", { name }).first().waitFor();
  const seeRows = (count) => page.locator(`tbody tr:nth-child(${count}):last-child`).waitFor();
  const press = (name) => page.getByRole("button", { name, exact: true }).click();
  const getGame = () => server.call("OpsService/GetGame", { game: GAME });
  const getPlayer = (playerId) => server.call("GameService/GetPlayer", { game: GAME, playerId });
  const signIn = async (secret) => {
    await page.getByLabel("API key").fill(secret);
    await press("Sign in");
  };

  before(async () => {
    server = await startServer({ adminKey });
    await playRaid(server);
    ({ browser, page } = await openBrowser(server.url, faults));
    await open("overview");
    await signIn(adminKey);
  });

  afterEach(async () => {
    assert.equal(await page.locator("main :is(u, img, script), header u").count(), 0);
    assert.deepEqual(faults.splice(0), []);
  });

  after(async () => {
    await browser?.close();
    await server?.stop();
  });

  it("shows a surge, the exposed group and disabled distractions", async () => {
    await see("Surge: 1 player waiting", page.getByRole("alert"));
    await see("Being probed1", card("Right now"));
    await open("experiments");
    await see(/^Exposed\d+.*saw a distraction/);
    await open("distractions");
    await seeRow(/^bell Disabled/);
  });

  it("filters by label, and lists test players on request", async () => {
    await open("overview");
    await page.getByLabel("Label").selectOption(`build=${BUILD}`);
    await see(/^Sessions4\d\.\d for each player/);
    await page.getByRole("link", { name: "See all shifts" }).click();
    await see("No shift matches");
    await open("sessions");
    await page
      .getByRole("link", { name: `build=${BUILD}` })
      .first()
      .click();
    await seeRows(4);
    await page.getByLabel("Include test players").check();
    await seeRows(5);
    await seeRow(`${TESTER} Test player`);
    for (const name of ["players", "shifts"]) {
      await open(name, { test: "1" });
      await page.getByRole("heading", { name }).waitFor();
      await seeRow(`${TESTER} Test player`);
    }
  });

  it("says why nothing spawned", async () => {
    await open("session", { player: TESTER, session: "s" });
    const why = card("Why did nothing spawn?");
    await seeRow(/^gate No event of this player/, why);
    await seeRow(/^bridge Timed out/, why);
    await seeRow(/^crypt Spawn failed The player was in a recovery/, why);
    await see(MAP, why);
    await seeRow(/hall Gone/, card("Distractions placed"));
    await seeRow(/hall Not taken Meant for another player/, card("Distractions placed"));
    await open("session", { player: SHIFTERS[1], session: "s" });
    await see("this one had to wait", why);
  });

  it("marks a test player only once that is confirmed, and then commands them", async () => {
    await open("player", { player: "raider-0" });
    await press("Mark as test player");
    await see("This cannot be undone.");
    await press("Cancel");
    assert.equal((await getPlayer("raider-0")).testPlayer, false);
    await press("Mark as test player");
    await press("Mark for good");
    await press("Force a recovery");
    await see("A recovery was forced.");
    assert.equal((await getPlayer("raider-0")).phase, "PHASE_RECOVERING");
    await press("Reset player");
    await press("Reset");
    await see("The player was reset.");
    assert.equal((await getPlayer("raider-0")).phase, "PHASE_LEARNING");
  });

  it("rolls back what its dry run showed, and nothing else", async () => {
    await open("revisions");
    await seeRow("distractions[bell].disabled", card("Revision 2"));
    await press("Roll back to revision 1");
    await seeRow("distractions[bell].disabled", page.getByRole("dialog"));
    assert.equal((await getGame()).revision, 2);

    await server.call("OpsService/PutGame", {
      game: { ...definition, neutralTypes: ["<u>x</u>"] },
    });
    await press("Roll back");
    await see("Someone else has changed the game");
    assert.equal((await getGame()).revision, 3);

    await press("Roll back to revision 1");
    await see("<u>x</u>", page.getByRole("dialog"));
    await press("Roll back");
    await see("In use", card("Revision 4"));
    assert.deepEqual((await getGame()).game.neutralTypes, ["move"]);
  });

  it("tells a key that may only read", async () => {
    const { secret } = await server.call("OpsService/CreateKey", { role: "ROLE_READ_ONLY" });
    await press("Sign out");
    await signIn(secret);
    await open("player", { player: TESTER });
    await see("This key may only read");
    assert.ok(await page.getByRole("button", { name: "Reset player" }).isDisabled());
    await open("revisions");
    await see("This key may only read");
    assert.ok(await page.getByRole("button", { name: "Roll back to revision 1" }).isDisabled());
  });
});
