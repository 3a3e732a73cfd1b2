// Experiments in headless Chromium, against a real server.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";
import { openBrowser } from "./browser.js";
import { startServer } from "./server.js";
import { GAME, playShop, REVENUE, SHARED } from "./shop.js";

describe("the dashboard of an experiment", () => {
  let server, browser, page, heldOut;
  const faults = [];

  const open = (name, params) =>
    page.goto(`${server.url}#/${name}?${new URLSearchParams({ game: GAME, ...params })}`);
  const card = (name) => page.getByRole("region", { name, exact: true });
  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const row = (name) => card("Results").getByRole("row", { name });

  before(async () => {
    server = await startServer();
    ({ heldOut } = await playShop(server));
    ({ browser, page } = await openBrowser(server.url, faults));
  });

  afterEach(async () => {
    assert.equal(await page.locator("main :is(u, img, script)").count(), 0);
    assert.deepEqual(faults.splice(0), []);
  });

  after(async () => {
    await browser?.close();
    await server?.stop();
  });

  it("leads from a short verdict to ranges drawn around zero", async () => {
    await open("overview");
    await see(
      `Higher than in the holdout: ${REVENUE}. Lower than in the holdout: deaths.`,
      card("Experiment"),
    );
    await see("Players who shifted0");
    await see("gems100,800", card("Play time and metrics"));
    await page.getByRole("link", { name: "See the results" }).click();
    await row(/^Play time 400 players 2\.\d+ min .* No effect shown yet/).waitFor();
    await row(/^Back on day 7 .* Too early/).waitFor();
    await see("gems without the 1 player", card("Results"));
    const sides = async (name) => {
      const track = await row(name).locator(".track").boundingBox();
      const range = await row(name).locator(".range").boundingBox();
      return [range.x, range.x + range.width].map((x) => Math.sign(x - track.x - track.width / 2));
    };
    assert.deepEqual(await sides(/revenue.* Higher/), [1, 1]);
    assert.deepEqual(await sides(/^deaths.* Lower/), [-1, -1]);
    assert.deepEqual(await sides(/^Play time/), [-1, 1]);
  });

  it("keeps the experiment, the label and the effect size in the address", async () => {
    await open("experiments");
    await page.getByLabel("Label").selectOption("build=1");
    await page.getByLabel("Effect").selectOption("20%");
    await page.reload();
    await see("A 20% effect would show");
    await row(/^deaths 100 players/).waitFor();
    await page.getByRole("link", { name: "Experiment 1" }).click();
    await see("Without a holdout there is nothing to compare");
    assert.match(page.url(), /label=build%3D1&effect=0.2&experiment=1$/);
    await open("experiments", { experiment: "9" });
    await see("could not be loaded", page.getByRole("alert"));
    await page.getByRole("combobox", { name: "Experiment" }).selectOption("Latest comparison");
    await row(/^deaths 400 players/).waitFor();
  });

  it("fits a phone", async () => {
    await page.setViewportSize({ width: 390, height: 800 });
    await open("experiments");
    await row(/^deaths/).waitFor();
    for (const box of [page.locator("html"), card("Results").locator(".scroll")])
      assert.ok(await box.evaluate((each) => each.scrollWidth <= each.clientWidth));
  });

  it("shows a shared id, a held-out player's own model and a linked guest", async () => {
    await open("overview");
    await page.getByRole("alert").getByRole("link", { name: SHARED }).click();
    await see("Many people share this id", page.getByRole("alert"));
    await open("player", { player: heldOut });
    await see("the game is served the population's", card("Model"));
    await page.getByRole("img", { name: /^read: [89]\d%/ }).waitFor();
    await server.call("GameService/LinkPlayer", {
      game: GAME,
      guestId: heldOut,
      playerId: "account",
    });
    await see("has been linked to an account");
  });

  it("warns of uneven groups", async () => {
    const game = { id: "uneven", actionTypes: ["talk"], rollout: { holdout: 0.5 } };
    const play = (ids, sessionId) =>
      server.call("GameService/Ingest", {
        game: game.id,
        sessions: ids.map((playerId) => ({
          playerId,
          sessionId,
          firstSeq: 1,
          events: [{ action: { type: "talk" } }],
        })),
      });
    await server.call("OpsService/PutGame", { game });
    const ids = Array.from({ length: 200 }, (_, index) => `p${index}`);
    const { sessions } = await play(ids, "first");
    await server.call("OpsService/PutGame", { game: { ...game, rollout: { holdout: 0.6 } } });
    await play(
      ids.filter((_, index) => sessions[index].holdout),
      "second",
    );
    await open("overview", { game: game.id });
    await see("The groups are uneven", card("Experiment"));
  });
});
