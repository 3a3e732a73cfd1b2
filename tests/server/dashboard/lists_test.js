// The styles page and the lists of players, shifts and sessions, after a week of play.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { after, afterEach, before, describe, it } from "node:test";
import { openBrowser } from "./browser.js";
import * as crowded from "./crowded.js";
import { dateOf, definition, GAME, PC, playWeek } from "./harbour.js";
import { startServer } from "./server.js";

const papa = createRequire(import.meta.url)("papaparse");

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 800 };
/** Ids, and how each is written for a spreadsheet. */
const ODD_IDS = new Map([
  ["=1+1", "'=1+1"],
  [" @spaced", "' @spaced"],
  ["a;=2", String.raw`'json:"a\u003b=2"`],
  ["76561198000000001", "'76561198000000001"],
  ['Zoë, "the <u>bold</u>" ', 'Zoë, "the <u>bold</u>" '],
]);

describe("the lists", () => {
  let server, browser, page;
  const faults = [];

  const open = async (name, params) => {
    await page.goto("about:blank");
    await page.goto(`${server.url}#/${name}?${new URLSearchParams({ game: GAME, ...params })}`);
  };
  const card = (name) => page.getByRole("region", { name, exact: true });
  const link = (name) => page.getByRole("link", { name, exact: true });
  const button = (name) => page.getByRole("button", { name, exact: true });
  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const choose = (name, label) => page.locator(`select[name=${name}]`).selectOption({ label });
  const column = (heading) => page.locator(`td[data-heading="${heading}"]`).allInnerTexts();
  const focused = () => page.locator(":focus").innerText();
  const seeRange = (text) => see(text, page.locator("[aria-busy=false] .range"));
  const seeTotal = (total) => (total ? seeRange(new RegExp(` of ${total}$`)) : see(/^No .* match/));
  const search = async (name, text) => {
    await page.locator(`input[name=${name}]`).fill(text);
    await page.keyboard.press("Enter");
  };
  const play = (playerId, ...runs) => {
    const events = runs.flatMap(([type, count]) => Array(count).fill({ action: { type } }));
    const sessions = [{ playerId, sessionId: "s", firstSeq: 1, events }];
    return server.call("GameService/Ingest", { game: GAME, sessions });
  };
  const everyone = async () =>
    (await server.call("OpsService/ListPlayers", { game: GAME, pageSize: 1000 })).players;

  async function exported() {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      button("Export CSV").click(),
    ]);
    const text = readFileSync(await download.path(), "utf8");
    return papa.parse(text, { header: true, delimiter: ",", skipEmptyLines: true }).data;
  }

  /** Follows each link that shows a number, whose list must count that many. Returns the numbers. */
  async function followNumbers(links) {
    await links.first().waitFor();
    const found = await links.evaluateAll((all) => all.map((a) => [a.href, a.innerText]));
    const numbers = [];
    for (const [href, text] of found.filter(([, text]) => /^\s*\d/.test(text))) {
      numbers.push(parseInt(text));
      await page.goto(href);
      await seeTotal(numbers.at(-1));
      if (numbers.at(-1)) assert.equal((await exported()).length, numbers.at(-1), href);
      await page.goBack();
      await links.first().waitFor();
    }
    return numbers;
  }

  before(async () => {
    server = await startServer({ daysAgo: 6 });
    await playWeek(server);
    for (const id of ODD_IDS.keys()) await play(id, ["talk", 1], ["fight", 1]);
    await play("bored", ["trade", 120], ["move", 64]);
    await server.call("OpsService/FitProfile", { game: GAME });
    ({ browser, page } = await openBrowser(server.url, faults));
    await page.setViewportSize(DESKTOP);
  });

  afterEach(async () => {
    assert.equal(await page.locator("main :is(u, img, script)").count(), 0);
    assert.deepEqual(faults.splice(0), []);
  });

  after(async () => {
    await browser?.close();
    await server?.stop();
  });

  it("leads from each number on the styles page to a list of that many", async () => {
    await open("styles");
    await see("Mostly read", card("Styles"));
    const [players, losing] = await followNumbers(page.locator(".stats a"));
    assert.deepEqual([players, losing], [(await everyone()).length, 1]);
    const sizes = await followNumbers(card("Styles").locator("a"));
    assert.equal(
      sizes.reduce((a, b) => a + b),
      players + losing,
    );

    const span = { since: dateOf(2), until: dateOf(1), label: PC };
    await open("styles", span);
    await followNumbers(card("Styles").locator("a"));
    const flows = await followNumbers(card("Flows between styles").locator("tbody a"));
    const { totals } = await server.call("OpsService/GetSummary", { game: GAME, ...span });
    assert.equal(
      flows.reduce((a, b) => a + b),
      Number(totals.confirmed),
    );
  });

  it("finds players by confidence, label, last seen and losing interest", async () => {
    const players = await everyone();
    const seeThose = (wanted) => {
      const { length } = players.filter(wanted);
      assert.ok(length > 0 && length < players.length);
      return seeTotal(length);
    };
    const sure = ({ model }) => model.confidence >= 0.8;
    const onPc = ({ playerId }) => /^player-\d*[02468]$/.test(playerId);
    await open("players");
    await button("More filters").click();
    await choose("confidence", "80% or more");
    await seeThose(sure);
    await choose("label", PC);
    await seeThose((player) => sure(player) && onPc(player));
    await link("Clear filters").click();
    await seeTotal(players.length);
    await choose("seen", "Today");
    await seeThose(({ lastTime }) => lastTime.startsWith(dateOf(0)));
    await choose("who", "Losing interest");
    await page.reload();
    await seeTotal(1);
    assert.deepEqual(await column("Player"), ["bored Losing interest"]);
    await link("bored").click();
    await card("Model").waitFor();
    await see("Losing interest", page.locator(".heading"));
  });

  it("folds the filters and the sorting away on a phone", async () => {
    await page.setViewportSize(PHONE);
    await open("players", { who: "shifted" });
    const { y } = await page.locator("tbody tr").first().boundingBox();
    assert.ok(y < PHONE.height / 2, `${y}`);
    await button("Filter and sort (1 in use)").click();
    await button("Actions").click();
    await choose("who", "Losing interest");
    await seeTotal(1);
    await page.setViewportSize(DESKTOP);
  });

  it("finds ids whoever added the stray spaces", async () => {
    await open("players");
    await search("id", "  PLAYER-41 ");
    await seeTotal(1);
    await link("player-41").waitFor();
    await open("sessions");
    await search("player", "@spaced");
    await seeTotal(1);
    await open("shifts", { player: " player-6 " });
    await link("player-6").first().waitFor();
    await open("player", { player: "@spaced " });
    await link("Search for ids like it").click();
    await link("@spaced").click();
    await card("Model").waitFor();
  });

  it("sorts, and pages both ways without losing the focus", async () => {
    await open("sessions");
    await button("Actions").click();
    await page.locator("[aria-busy=false] th[aria-sort=descending]").getByText("Actions").waitFor();
    assert.equal(await focused(), "Actions");
    const all = (await exported()).map((row) => row.Actions);
    assert.deepEqual(
      all,
      all.toSorted((a, b) => b - a),
    );

    const step = async (name, first) => {
      await page.keyboard.press("Enter");
      await seeRange(`${first + 1}–${first + 25} of ${all.length}`);
      assert.deepEqual(await column("Actions"), all.slice(first, first + 25));
      assert.equal(await focused(), name);
    };
    await link("Next page").focus();
    await step("Next page", 25);
    await step("Next page", 50);
    await page.keyboard.press("Shift+Tab");
    await step("Previous page", 25);
    await step("Previous page", 0);
  });

  it("exports ids as text that no spreadsheet runs or rounds", async () => {
    await open("players");
    const ids = (await exported()).map((row) => row.Player);
    for (const written of ODD_IDS.values()) assert.ok(ids.includes(written), written);
  });

  it("agrees with the overview on favourites after a rename and a drop", async () => {
    const put = (actionTypes, typeAliases) =>
      server.call("OpsService/PutGame", {
        game: { ...definition, actionTypes, typeAliases, distractions: [], content: [] },
      });
    const favourites = async () => {
      await open("players");
      const listed = {};
      for (const { Favourite } of await exported())
        if (Favourite) listed[Favourite] = (listed[Favourite] ?? 0) + 1;
      await open("overview");
      const bars = card("Favourites now").locator("a");
      await bars.first().waitFor();
      const shown = await bars.evaluateAll((all) => all.map((a) => [a.href, a.innerText]));
      assert.equal(shown.length, Object.keys(listed).length);
      for (const [href, text] of shown) {
        const players = listed[/favourite=(\w+)/.exec(href)[1]];
        assert.match(text, new RegExp(`\\b${players}\\b`));
        await page.goto(href);
        await seeTotal(players);
      }
      return listed;
    };
    const { read, ...others } = await favourites();
    await put(["talk", "fight", "trade", "study"], { read: "study" });
    assert.deepEqual(await favourites(), { ...others, study: read });
    await put(["talk", "fight", "trade"]);
    assert.deepEqual(Object.keys(await favourites()).sort(), ["fight", "talk", "trade"]);
  });

  it("says that the open player has been deleted", async () => {
    await open("player", { player: "player-4" });
    await card("Model").waitFor();
    await server.call("OpsService/DeletePlayer", { game: GAME, playerId: "player-4" });
    await see("This player has been deleted.", page.getByRole("alert"));
    assert.equal(await card("Model").count(), 0);
    await open("players", { id: "player-4" });
    await seeTotal(2);
  });

  it("keeps every cell and field on screen, with 14 types and long locations", async () => {
    await crowded.playCrowded(server);
    await server.call("OpsService/FitProfile", { game: crowded.GAME });
    for (const size of [PHONE, DESKTOP]) {
      await page.setViewportSize(size);
      for (const name of ["players", "player", "shifts", "sessions", "styles"]) {
        await open(name, { game: crowded.GAME, ...(name === "player" && { player: "p11" }) });
        await page.locator("tbody tr").first().waitFor();
        for (const fold of await button("Filter and sort").all()) await fold.click();
        const outside = await page
          .locator("main :is(td, select, input, button, canvas, dd, li)")
          .evaluateAll(
            (all, width) => all.filter((e) => e.getBoundingClientRect().right > width).length,
            size.width,
          );
        assert.equal(outside, 0, `${name} at ${size.width} px`);
      }
    }
  });
});
