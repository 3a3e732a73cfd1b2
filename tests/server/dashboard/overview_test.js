// The overview and the pages of take rates, on a week of play with a patch in it.
import assert from "node:assert/strict";
import { after, afterEach, before, describe, it } from "node:test";
import { openBrowser } from "./browser.js";
import * as crowded from "./crowded.js";
import { dateOf, definition, GAME, PATCH_DAYS_AGO, PC, PHONE, playWeek } from "./harbour.js";
import { startServer } from "./server.js";

const WEEK = { since: dateOf(6), until: dateOf(0) };
const DESKTOP = { width: 1280, height: 900 };
/** In pixels, around the columns of a chart by day. */
const MARGINS = { left: 48, right: 22, bottom: 28 };

describe("the overview", () => {
  let server, browser, page;
  const faults = [];

  const card = (name) => page.getByRole("region", { name, exact: true });
  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const headline = (name) => page.getByRole("group", { name, exact: true });
  const numberIn = async (locator) => Number((await locator.innerText()).replace(",", ""));
  const figure = (name, nth = 0) => numberIn(headline(name).getByRole("link").nth(nth));
  const stat = (name) => page.locator(`dt:text-is("${name}") + dd`);
  const call = (method, request) => server.call(`OpsService/${method}`, { game: GAME, ...request });
  const summaryOf = (request) => call("GetSummary", request);

  /** By way of another page, so that nothing of the last view can be taken for this one. */
  async function visit(hash) {
    await page.goto(`${server.url}#/`);
    await page.getByRole("heading", { name: "Games", exact: true }).waitFor();
    await page.goto(server.url + hash);
  }
  const open = (name, params) =>
    visit(`#/${name}?${new URLSearchParams({ game: GAME, ...params })}`);
  async function openOverview(params) {
    await open("overview", params);
    await card("Favourites now").getByRole("link").first().waitFor();
  }

  /** How many rows the open list says that it has. */
  async function listLength() {
    const told = page.getByText(/^(1–\d+ of [\d,]+|No \w+ matches these filters\.)$/);
    return Number(/of ([\d,]+)$/.exec(await told.innerText())?.[1].replace(",", "") ?? 0);
  }

  /** Follows each link from a count to a list, and returns how many there were. */
  async function followEveryCount() {
    const links = await page
      .locator("main a[href]")
      .evaluateAll((all) =>
        all.map((link) => [
          link.getAttribute("href"),
          (link.querySelector("b") ?? link).textContent,
        ]),
      );
    const counts = links.filter(
      ([hash, text]) => /^#\/(players|shifts|sessions)\?/.test(hash) && /^[\d,]+$/.test(text),
    );
    const lengths = new Map();
    for (const [hash, text] of counts) {
      if (!lengths.has(hash)) lengths.set(hash, await visit(hash).then(listLength));
      assert.equal(lengths.get(hash), Number(text.replace(",", "")), hash);
    }
    return counts.length;
  }

  /** Clicks just above the axis, in one of a chart's seven columns. */
  async function clickDay(title, daysAgo) {
    const canvas = card(title).locator("canvas").first();
    const { width, height } = await canvas.boundingBox();
    const column = (width - MARGINS.left - MARGINS.right) / 7;
    const position = { x: MARGINS.left + (6.5 - daysAgo) * column, y: height - MARGINS.bottom - 8 };
    await canvas.click({ position });
    await page.waitForURL((url) => !url.hash.startsWith("#/overview"));
    return Object.fromEntries(new URLSearchParams(page.url().split("?")[1]));
  }

  before(async () => {
    server = await startServer({ daysAgo: 6 });
    await playWeek(server);
    await crowded.playCrowded(server);
    // Counts come from checkpoints, which a restart completes.
    await server.restart();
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

  it("says how many players shifted, and where, without dismissed alarms", async () => {
    const { shifts } = await call("ListShifts", { pageSize: 1000 });
    const confirmed = shifts.filter(({ outcome }) => outcome === "OUTCOME_CONFIRMED");
    const shifters = new Set(confirmed.map(({ playerId }) => playerId));
    assert.ok(shifters.size < confirmed.length && confirmed.length < shifts.length);
    await openOverview();
    assert.equal(await figure("Players"), 41);
    assert.equal(await figure("Players who shifted"), shifters.size);
    assert.equal(await figure("Confirmed shifts"), confirmed.length);
    for (const place of new Set(confirmed.map(({ location }) => location))) {
      const there = confirmed.filter(({ location }) => location === place).length;
      const name = `${place || "unknown"}: ${there}`;
      await card("Where shifts happen").getByRole("link", { name, exact: true }).waitFor();
    }
  });

  it("has a list of the same length behind every count", async () => {
    await openOverview(WEEK);
    await page.getByText("Day by day", { exact: true }).click();
    await see("1–7 of 7");
    assert.ok((await followEveryCount()) > 80);
  });

  it("leads from a day's bar to its list", async () => {
    const day = (await summaryOf({ ...WEEK, byDay: true })).days[6 - PATCH_DAYS_AGO];
    await openOverview(WEEK);
    const { liked, since } = await clickDay("Tastes by day", PATCH_DAYS_AGO);
    assert.equal(since, day.date);
    assert.equal(`${await listLength()}`, day.favorites.find(({ name }) => name === liked).count);
    for (const [title, expected] of [
      ["Players by day", day.totals.players],
      ["Shifts by day", day.totals.confirmed],
    ]) {
      await openOverview(WEEK);
      await clickDay(title, PATCH_DAYS_AGO);
      assert.equal(`${await listLength()}`, expected);
    }
  });

  it("marks a revision, and says what it did to tastes", async () => {
    await openOverview();
    await card("Tastes by day")
      .getByRole("link", { name: /^Revision 2,/ })
      .click();
    await see(/“read” rose from 0% of daily players to [45]\d%/);
    await see("distractions[library]");
    await see("against the 3 days before");
    const earlier = await summaryOf({ since: dateOf(5), until: dateOf(3) });
    assert.equal(`${await figure("Sessions", 1)}`, earlier.totals.sessions);
    const [now, was] = [await figure("Confirmed shifts"), await figure("Confirmed shifts", 1)];
    await see(`▲ ${now - was} from ${was}`, headline("Confirmed shifts"));
    await see("A player counts once for each day played.", card("Change in tastes"));
    assert.equal(await card("Change in tastes").getByRole("link").count(), 0);
  });

  it("compares a span with the one before, and a label with another", async () => {
    await openOverview({ since: dateOf(1), until: dateOf(0) });
    const earlier = await summaryOf({ since: dateOf(3), until: dateOf(2) });
    assert.equal(`${await figure("Confirmed shifts", 1)}`, earlier.totals.confirmed);

    await page.getByLabel("Span").selectOption("Last 7 days");
    await page.getByLabel("Label").selectOption(PC);
    await page.getByLabel("Compare with").selectOption(PHONE);
    await page.reload();
    await see(`against ${PHONE}`);
    assert.deepEqual([await figure("Players"), await figure("Players", 1)], [21, 20]);
    await card("Change in tastes")
      .getByRole("row", { name: /^read \d\d% 0% ▲/ })
      .waitFor();
    await card("Favourites now").getByRole("link", { name: "read: 21" }).waitFor();
    assert.ok((await followEveryCount()) > 20);
  });

  it("names the cause of a bad span, and says when nobody played", async () => {
    await open("overview", { since: "yesterday" });
    await see("since", page.getByRole("alert"));
    await open("overview", { since: dateOf(40), until: dateOf(30) });
    await see("Nobody played on these days");
  });

  it("points out the near matches among unmapped types", async () => {
    await openOverview();
    for (const name of [/^“Talk” Probably “talk” 6/, /^“talk ” Probably “talk” 6/, /^“dance” 6/])
      await card("Unmapped types").getByRole("row", { name }).getByRole("link").waitFor();
  });

  it("calls a distraction never taken only if it was not", async () => {
    const game = "flags";
    const ids = ["rare", "dud", "magnet"];
    await server.call("OpsService/PutGame", {
      game: {
        id: game,
        actionTypes: ["a", "b"],
        distractions: ids.map((id) => ({ id, type: "a" })),
      },
    });
    const events = Array.from({ length: 200 }, (_, scene) => [
      { scene: { placed: ids } },
      { action: { type: "a", distraction: scene < 4 ? "rare" : "magnet" } },
    ]).flat();
    const sessions = [{ playerId: "p", sessionId: "s", firstSeq: 1, events }];
    await server.call("GameService/Ingest", { game, sessions });
    await open("distractions", { game });
    for (const name of [
      "rare a 2.0% Rarely taken 200 4",
      "dud a 0.0% Never taken 200 0",
      "magnet a 98.0% Nearly always taken 200 196",
    ])
      await page.getByRole("row", { name, exact: true }).waitFor();
  });

  it("searches and sorts the content, for the days that a take rate was of", async () => {
    await openOverview(WEEK);
    const rate = card("Take rates by day").getByRole("link", { name: /%$/ }).last();
    const told = await rate.innerText();
    await rate.click();
    await card("Items").waitFor();
    assert.equal(await stat("Take rate").innerText(), told);
    const { content } = await summaryOf(WEEK);
    const [best] = content.toSorted((a, b) => b.taken - a.taken);
    await card("Items").getByRole("button", { name: "Taken", exact: true }).click();
    await card("Items").locator(`tbody tr:first-child:has-text("${best.id}")`).waitFor();
    await page.getByLabel("Search").fill(" READ");
    await page.keyboard.press("Enter");
    await see("1–1 of 1", card("Items"));
    await see("read-quest", card("Items"));
  });

  it("keeps 14 types and long places readable, on a desktop and a phone", async () => {
    for (const width of [DESKTOP.width, 390]) {
      await page.setViewportSize({ ...DESKTOP, width });
      await openOverview({ game: crowded.GAME });
      const more = page.getByRole("button", { name: /^Show all/ });
      while (await more.count()) await more.first().click();
      for (const title of ["Tastes by day", "Shift flows", "Favourites now"]) {
        const names = await card(title).locator(".type, .bar-list span").allInnerTexts();
        const types = new Set(names.map((name) => name.trim()).filter((name) => !/→/.test(name)));
        assert.equal(types.size, crowded.TYPES.length, `${title}: ${[...types].join(", ")}`);
      }
      const places = await card("Where shifts happen").locator(".bar-list span").allInnerTexts();
      assert.equal(new Set(places).size, crowded.PLACES.length);
      for (const name of ["", "content", "distractions"]) {
        if (name) await open(name).then(() => see(/^1–\d of/));
        const cut = await page
          .locator("html, .card, .scroll, .bar-list span")
          .evaluateAll((all) =>
            all
              .filter((each) => each.scrollWidth > each.clientWidth + 1)
              .map((each) => each.textContent.slice(0, 60)),
          );
        assert.deepEqual(cut, [], `${name} at ${width} px`);
      }
    }
    await page.setViewportSize(DESKTOP);
  });

  it("keeps a renamed type's past, and the take rates of what has left the game", async () => {
    const was = await summaryOf({ ...WEEK, byDay: true });
    const renamed = JSON.parse(JSON.stringify(definition).replaceAll('"talk"', '"chat"'));
    const game = {
      ...renamed,
      typeAliases: { talk: "chat" },
      distractions: [renamed.distractions[0]],
    };
    await server.call("OpsService/PutGame", { game });
    await openOverview(WEEK);
    await card("Tastes by day")
      .getByRole("img", { name: /^\w+,? \d+ \w+: [^.]*chat \d+%/ })
      .waitFor();
    for (const title of ["Tastes by day", "Tastes in all", "Shift flows", "Favourites now"]) {
      await see("chat", card(title));
      assert.doesNotMatch(await card(title).innerText(), /talk/);
    }
    const rate = card("Take rates by day").getByRole("link", { name: /%$/ }).first();
    const [told, hash] = [await rate.innerText(), await rate.getAttribute("href")];
    assert.ok((await followEveryCount()) > 20);

    await visit(hash);
    await see(`${was.distractions[1].placed} by those no longer in the game`);
    assert.equal(await stat("Take rate").innerText(), told);
  });
});
