// Walks every page in headless Chromium, against a real server.
import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { openBrowser } from "./browser.js";
import { startServer } from "./server.js";
import {
  DISTRACTION,
  EXTRAS,
  GAME,
  LOCATION,
  PLAYER,
  playTown,
  SESSION,
  UNMAPPED,
} from "./town.js";

describe("the dashboard", () => {
  let server, browser, page;
  const faults = [];

  const open = (name, params) =>
    page.goto(`${server.url}#/${name}?${new URLSearchParams({ game: GAME, ...params })}`);
  const card = (name) => page.getByRole("region", { name, exact: true });
  const link = (name) => page.getByRole("link", { name, exact: true }).first();
  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const seeHeading = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
  const seeRows = (count) => page.locator(`tbody tr:nth-child(${count}):last-child`).waitFor();

  /** A test that also fails on a script error, a breach of the policy, or a name that became markup. */
  const walk = (name, steps) =>
    it(name, async () => {
      await steps();
      assert.equal(await page.locator("main :is(u, img, script), header u").count(), 0);
      assert.deepEqual(faults.splice(0), []);
    });

  before(async () => {
    server = await startServer();
    ({ browser, page } = await openBrowser(server.url, faults));
  });

  after(async () => {
    await browser?.close();
    await server?.stop();
  });

  walk("starts empty, and shows new games without a reload", async () => {
    const response = await page.goto(server.url);
    assert.match(response.headers()["content-security-policy"], /^default-src 'none'/);
    await see("No games yet");
    await playTown(server);
    await link(GAME).click();
    await seeHeading("Overview");
  });

  walk("sums up a game", async () => {
    await open("overview");
    await see(PLAYER, card("Recent shifts"));
    await see(LOCATION, card("Recent shifts"));
    await card("Shift flows").getByRole("row", { name: "talk 1 ·" }).waitFor();
    for (const bar of [`${LOCATION}: 1`, `look: ${EXTRAS}`, "read: 1"]) await link(bar).waitFor();
    await see(UNMAPPED, card("Unmapped types"));
    await see(SESSION, card("Recent rejections"));
  });

  walk("pages and filters sessions, in the URL", async () => {
    await open("sessions");
    await seeRows(25);
    await link("Next page").click();
    await seeRows(EXTRAS + 1 - 25);
    await page.getByLabel("Status").selectOption("Live");
    await seeRows(1);
    await page.reload();
    await see(PLAYER);
    assert.equal(await page.getByLabel("Status").inputValue(), "SESSION_STATUS_LIVE");
    await page.getByLabel("Player", { exact: true }).fill("extra-1");
    await page.keyboard.press("Enter");
    await see("No session matches");
  });

  walk("narrates a shift", async () => {
    await open("shifts", { outcome: "OUTCOME_CONFIRMED", type: "read", player: PLAYER });
    await link(SESSION).click();
    await page.reload();
    await seeHeading(`Session ${SESSION}`);
    await see(`in ${LOCATION}. After`);
    await page.getByRole("img", { name: "now prefers read to talk" }).hover();
    await see(DISTRACTION, card("Distractions placed"));
    await see("Not taken", card("Distractions placed"));
  });

  walk("shows a player", async () => {
    await open("players", { favourite: "read" });
    await seeRows(1);
    await link(PLAYER).click();
    await seeHeading(`Player ${PLAYER}`);
    await page.getByRole("img", { name: /^read: \d+% ± \d+%/ }).waitFor();
    await see("Confirmed", card("Recent shifts"));
    await see(SESSION, card("Recent sessions"));
  });

  walk("flags distractions that everyone or no one takes", async () => {
    await open("distractions");
    await page
      .getByRole("row", { name: `${DISTRACTION} read 100.0% Always taken 40 40` })
      .waitFor();
    await page.getByRole("row", { name: "statue look 0.0% Never taken 40 0" }).waitFor();
  });

  walk("shows settings, and the holdout that they ask for", async () => {
    await open("game");
    await see("50% holdout");
    await card("Recovery").getByRole("row", { name: "Per scene 3" }).waitFor();
    await link("Experiments").click();
    await card("Results")
      .getByRole("row", { name: /^Actions per session .* to .* No effect shown yet/ })
      .waitFor();
  });

  walk("explains what is empty or missing", async () => {
    await open("overview", { game: "unplayed" });
    await see("Nobody has played yet");
    await see("To start a comparison", card("Experiment"));
    await open("player", { player: "nobody" });
    await see("could not be loaded", page.getByRole("alert"));
    await open("constructor");
    await see("There is no such page");
  });

  walk("works by keyboard, and remembers the theme", async () => {
    await open("players");
    await page.reload();
    await page.locator("main:focus").waitFor();
    await page.keyboard.press("Shift+Tab");
    await page.keyboard.press("Enter");
    await see("Light theme");
    await page.reload();
    await page.locator("html[data-theme=dark]").waitFor();
  });

  walk("keeps the last reply when the server stops", async () => {
    await open("sessions");
    await seeRows(25);
    await server.stop();
    await see("The server is not answering", page.getByRole("alert"));
    await seeRows(25);
  });
});
