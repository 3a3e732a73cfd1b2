// The Story page in headless Chromium, against a real server whose manager steers simulated players.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";
import { openBrowser } from "./browser.js";
import {
  define,
  GAME,
  LETTER,
  OWN_FEATURE,
  PLAYER,
  PLAYERS,
  playManor,
  playStory,
  STORIES_EACH,
  story,
  UNKNOWN,
} from "./manor.js";
import { startServer } from "./server.js";

describe("the Story page", () => {
  let server, browser, page;
  const faults = [];

  const open = (name, params) =>
    page.goto(`${server.url}#/${name}?${new URLSearchParams({ game: GAME, ...params })}`);
  const card = (name) => page.getByRole("region", { name, exact: true });
  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const seeStories = (count) =>
    page.locator(`article:nth-of-type(${count}):last-of-type`).waitFor();

  before(async () => {
    server = await startServer();
    await playManor(server);
    ({ browser, page } = await openBrowser(server.url, faults));
  });

  afterEach(async () => {
    assert.equal(await page.locator("main :is(u, img, script), header u").count(), 0);
    assert.deepEqual(faults.splice(0), []);
  });

  after(async () => {
    await browser?.close();
    await server?.stop();
  });

  it("finds that players want to stay in a room, which the author does not value", async () => {
    await open("story");
    await see(`Choices, from ${PLAYERS * STORIES_EACH} stories by ${PLAYERS} players`);
    // Concurrent players finish in any order, so the interval need only be clear of 0.
    const { weights } = await server.call("OpsService/GetStoryWeights", { game: GAME });
    const { value, low, high } = weights.find(({ feature }) => feature === "location_flow").weight;
    assert.ok(low > 0, `the interval begins at ${low}`);
    const name = `location_flow ${value.toFixed(2)} (${low.toFixed(2)} to ${high.toFixed(2)}) 0.00`;
    await page.getByRole("row", { name, exact: true }).waitFor();
    await see(OWN_FEATURE, card("Weights"));
  });

  it("switches group and estimator, in the URL", async () => {
    const { author } = await server.call("OpsService/GetStoryEffect", { game: GAME });
    const { stories, players } = author.holdout;
    await open("story");
    await page.getByLabel("Group").selectOption("Holdout");
    await see(`Choices, from ${stories} stories by ${players} players`);
    await page.getByLabel("Estimator").selectOption("KL with direction");
    await page.reload();
    await see(`KL with direction, from ${stories} unmanaged stories`);
  });

  it("says that managing pleases the author and not these players", async () => {
    await open("story");
    await see("Managing raises the author's evaluation", card("Author's evaluation"));
    await see("Managing lowers estimated satisfaction", card("Estimated satisfaction"));
    await see(/standard deviations \(95% interval −.* to −/, card("Estimated satisfaction"));
    await card("Author's evaluation")
      .getByRole("img", { name: /managed .* holdout/ })
      .hover();
  });

  it("pages stories, and lists unknown plot points", async () => {
    await open("story");
    await see(UNKNOWN, card("Unknown plot points"));
    await seeStories(10);
    await see(LETTER, card("Finished stories"));
    await see(`${OWN_FEATURE} 0.25`, card("Finished stories"));
    const first = await page.locator("article .legend").first().textContent();
    await page.getByRole("link", { name: "Next page" }).click();
    await page.getByRole("link", { name: "Previous page", disabled: false }).waitFor();
    assert.notEqual(await page.locator("article .legend").first().textContent(), first);
  });

  it("shows one player's weights and stories", async () => {
    await open("player", { player: PLAYER });
    await see(`from ${STORIES_EACH} stories by 1 player`, card("Story weights"));
    await see(`Story ${STORIES_EACH} ·`, card("Recent stories"));
    await page.getByRole("link", { name: "See all of this player's stories" }).click();
    await seeStories(STORIES_EACH);
    await see("by 1 player", card("Weights"));
  });

  it("shows the manager's actions, and what to do without a holdout", async () => {
    await define(server, "no-holdout", { story });
    await open("story", { game: "no-holdout" });
    await see("Nothing is known yet");
    await see("There is no holdout");
    for (const player of ["a", "b", "c"]) await playStory(server, "no-holdout", player, "s");
    await page.reload();
    await see(/^(Cause|Hint): /, card("Finished stories"));
    await see("Managed: mean", card("Author's evaluation"));
    await see("There is no holdout");
  });

  it("explains shadow mode, and a game with no story", async () => {
    await define(server, "shadow", { story, rollout: { shadow: true } });
    await open("story", { game: "shadow" });
    await see("In shadow mode no story is managed");
    await define(server, "plain");
    await open("story", { game: "plain" });
    await see("This game has no story");
    assert.equal(await page.getByRole("alert").count(), 0);
  });
});
