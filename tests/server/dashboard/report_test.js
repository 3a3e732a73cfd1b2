// Opens the pages that the built `playvane analyze --report` writes, in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";
import { after, afterEach, before, describe, it } from "node:test";
import { pathToFileURL } from "node:url";
import { openBrowser } from "./browser.js";

const HOSTILE = "<!--<script></script><img src=x onerror=alert(1)>";
const TYPES = ["fight", "talk", "<u>craft</u>"];
const named = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}${index}`);
const SHIFTERS = [HOSTILE, ...named("shifter", 11)];
const STEADY = named("steady", 30);
const DESKTOP = { width: 1280, height: 720 };
const PHONE = { width: 390, height: 844 };

/** Four actions in five are of the favourite type, which is each of `favorites` for `each` actions. */
const play = (player, favorites, { types = TYPES, each = 200, place = "town" } = {}) =>
  Array.from({ length: each * favorites.length }, (_, index) => {
    const favorite = favorites[Math.floor(index / each)];
    const type = index % 5 ? favorite : favorite + 1 + (index % 2);
    return [player, types[type % types.length], place];
  });
const steadyPlay = () => STEADY.flatMap((player, index) => play(player, [index, index]));
const mixedPlay = () => [...SHIFTERS.flatMap((player) => play(player, [0, 2, 1])), ...steadyPlay()];

describe("the report", () => {
  const directory = mkdtempSync(join(tmpdir(), "playvane-"));
  const path = (name) => join(directory, name);
  const url = (name) => pathToFileURL(path(name)).href;
  const faults = [];
  let browser, page;

  const card = (name, root = page) => root.getByRole("region", { name, exact: true });
  const see = (text, name, root) => card(name, root).getByText(text).first().waitFor();
  const rows = (name = "Who shifted", root = page) => card(name, root).locator("tbody tr");
  const players = () => rows().locator("td:first-child").allTextContents();
  const run = (...flags) =>
    execFileSync(env.PLAYVANE, ["analyze", path("log.csv"), ...flags], {
      encoding: "utf8",
      maxBuffer: 1e8,
      stdio: "pipe",
    });

  async function report(...flags) {
    const printed = run("--json", "--report", path("report.html"), ...flags);
    await page.goto(url("report.html"));
    return JSON.parse(printed);
  }

  function analyze(log, ...flags) {
    writeFileSync(path("log.csv"), ["user_id,event_name,location", ...log, ""].join("\n"));
    return report(...flags);
  }

  /** Clicks a row away from its link, and checks that the chart which opens is that alarm's. */
  async function open(row, root = page) {
    const player = await row.getByRole("link").textContent();
    const [, action] = /Action (\d+)/.exec(await row.textContent());
    await row.locator("td").last().click();
    await root.getByRole("heading", { name: `${player} at action ${action}` }).waitFor();
    await card("Story", root)
      .getByRole("img", { name: `alarm at action ${action},` })
      .waitFor();
    return { player, action: Number(action) };
  }

  before(async () => ({ browser, page } = await openBrowser(url(""), faults)));

  afterEach(async () => {
    await page.setViewportSize(DESKTOP);
    assert.equal(await page.locator("u, img[onerror]").count(), 0);
    assert.deepEqual(faults.splice(0), []);
  });

  after(async () => {
    await browser?.close();
    rmSync(directory, { recursive: true, force: true });
  });

  it("tells what was read and who shifted, and keeps ids as text", async () => {
    const { shifts } = await analyze([["nameless", "", "town"], ...mixedPlay()]);
    await page.getByText("from 12 players").waitFor();
    await see("Action: event_name", "What was read");
    await see("1 row could not be used", "What was read");
    await see(TYPES[2], "What gave way to what");
    await see(TYPES[2], "Types of action");
    await card("Where shifts happen")
      .getByRole("img", { name: `town: ${shifts.length}` })
      .waitFor();

    const table = card("Who shifted");
    await table.getByRole("button", { name: "Player", exact: true }).click();
    await table.locator("th[aria-sort=ascending]").waitFor();
    const listed = await players();
    while (listed.length < shifts.length) {
      await table.getByRole("button", { name: "Next" }).click();
      await see(`${listed.length + 1}–`, "Who shifted");
      listed.push(...(await players()));
    }
    assert.deepEqual([...new Set(listed)], SHIFTERS);

    for (const player of ["shifter7", HOSTILE]) {
      await table.getByLabel("Search").fill(player.toUpperCase());
      await table.getByRole("link", { name: player }).first().waitFor();
      assert.deepEqual([...new Set(await players())], [player]);
    }
  });

  it("opens with the verdict, and gives the figures of the terminal", async () => {
    const { verdict, styles, prediction, mixOverTime } = await analyze(mixedPlay());
    const text = run();
    assert.equal(await page.getByRole("region").first().getAttribute("aria-label"), "Verdict");
    const scores = prediction.horizons.flatMap((horizon) => [
      horizon.finding,
      ...horizon.scores.map(({ chance }) => `${(100 * chance).toFixed(1)}%`),
    ]);
    const mixes = styles.map(
      ({ mix: [{ name, count }], actions }) => `${name} ${Math.round((100 * count) / actions)}%`,
    );
    assert.ok(mixes.length > 1);
    for (const [name, figures] of Object.entries({
      Verdict: [verdict.headline, verdict.finding, verdict.advice],
      Prediction: scores,
      Styles: mixes,
    })) {
      for (const figure of figures) {
        assert.ok(text.includes(figure), figure);
        await see(figure, name);
      }
    }
    const { name, mix, actions } = mixOverTime.periods[0];
    const share = `${Math.round((100 * mix[0].count) / actions)}%`;
    assert.match(text, new RegExp(`${name} +42 +0 +${share}`));
    await card("Mix over time")
      .getByRole("img", { name: `${name}: ${mix[0].name} ${share}` })
      .waitFor();
  });

  it("opens each row's own shift with the log's counts, and Back returns to the row", async () => {
    const log = mixedPlay();
    const { shifts } = await analyze(log);
    const seen = new Set();
    for (let index = 0; index < shifts.length; ++index) {
      if (index && index % 10 === 0) await page.getByRole("button", { name: "Next" }).click();
      const row = rows().nth(index % 10);
      await row.scrollIntoViewIfNeeded();
      const shown = await row.locator("[data-heading=Rose]").textContent();
      const { player, action } = await open(row);
      seen.add(`${player} ${action}`);

      const actions = log.filter(([id]) => id === player).map(([, type]) => type);
      const [, type] = /^(.*) \d+% →/.exec(shown);
      const stated = await card("Counted from the log").textContent();
      const shares = [...stated.matchAll(/actions (\d+) to (\d+)/g)].map(([, first, last]) => {
        const stretch = actions.slice(Number(first), Number(last) + 1);
        return `${Math.round(100 * (stretch.filter((each) => each === type).length / stretch.length))}%`;
      });
      assert.equal(shown, `${type} ${shares[0]} → ${shares[1]}`);
      await see(`${type} rose from ${shares[0]} to ${shares[1]}`, "Story");
      await see("Estimate before", "Estimated by the model");

      await page.goBack();
      await row.waitFor();
      const { y } = await row.boundingBox();
      assert.ok(y > -1 && y < DESKTOP.height, `the row is at ${y}`);
    }
    assert.ok(shifts.length >= 2 * SHIFTERS.length);
    assert.equal(seen.size, shifts.length);

    const { action } = await open(rows().first());
    await page.reload();
    await see(`alarm at action ${action},`, "Story");
  });

  for (const attribute of ["src", "srcdoc"]) {
    it(`works in a sandboxed frame with ${attribute}`, async () => {
      await analyze(mixedPlay());
      const html = readFileSync(path("report.html"), "utf8");
      const value =
        attribute === "src"
          ? "report.html"
          : html.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
      writeFileSync(
        path("host.html"),
        `<meta charset="utf-8"><iframe sandbox="allow-scripts" width="1200" height="680" ${attribute}="${value}"></iframe>`,
      );
      await page.goto(url("host.html"));
      const frame = page.frameLocator("iframe");
      await frame.getByRole("button", { name: "Dark theme" }).click();
      await frame.locator("html[data-theme=dark]").waitFor();
      await open(rows("Who shifted", frame).first(), frame);
      await frame.getByRole("link", { name: "Back to the report" }).click();
      await rows("Who shifted", frame).nth(1).getByRole("link").click();
      await card("Story", frame).waitFor();
      await page.evaluate("history.back()");
      await card("Verdict", frame).waitFor();
      assert.equal(page.url(), url("host.html"));
    });
  }

  it("starts with a comparison, whose rows open too", async () => {
    const rare = (rows) =>
      rows.map((row, index) => (index % 200 > 193 ? [row[0], TYPES[2], row[2]] : row));
    const [strict, eager] = [0.001, 50].map((falseAlarmsPerThousand) => {
      const file = path(`${falseAlarmsPerThousand}.json`);
      const game = { id: "log", actionTypes: TYPES, detector: { falseAlarmsPerThousand } };
      writeFileSync(file, JSON.stringify(game));
      return file;
    });
    const log = [...mixedPlay(), ...named("burst", 3).flatMap((id) => rare(play(id, [0, 0])))];
    for (const [first, second, list] of [
      [strict, eager, "gained"],
      [eager, strict, "lost"],
    ]) {
      const { comparison } = await analyze(log, "--game", first, "--compare", second);
      assert.ok((await card("Comparison").boundingBox()).y < 200);
      await see(
        `adds ${comparison.gained.length} (${comparison.confirmedGained} confirmed) and drops ${comparison.lost.length} (${comparison.confirmedLost} confirmed)`,
        "Comparison",
      );
      assert.ok(comparison[list].length > 0);
      await open(rows(`Alarms ${list}`).first());
    }
  });

  it("keeps 64 long names apart, each in one colour of its own, and fits a phone", async () => {
    const prefix = "com.example.studio.gameplay.events.";
    const types = [
      ...named(`${prefix}interaction_`, 40),
      ...named(prefix, 12).map((name) => `${name}.quest_objective_was_completed_at_last`),
      ...named("x", 12).map(
        (name) => `${name}.${prefix}a_very_long_path_that_they_share.${name.length}`,
      ),
    ];
    const log = types.flatMap((_, index) =>
      play(`${prefix}player${index}`, [index, index + 31], {
        types,
        each: 100,
        place: `${prefix}room${index % 9}`,
      }),
    );
    await page.setViewportSize(PHONE);
    await analyze(log);
    const looks = new Map();
    const check = async () => {
      const marks = await page
        .locator(".type[title]")
        .evaluateAll((all) =>
          all.map((mark) => [
            mark.title,
            mark.firstChild.style.background,
            mark.textContent,
            mark.scrollWidth - mark.clientWidth,
          ]),
        );
      for (const [type, color, text, hidden] of marks) {
        for (const look of [color, text]) {
          assert.equal(looks.get(look) ?? type, type, `${look} stands for two types`);
          looks.set(look, type);
        }
        assert.equal(hidden, 0, `${text} is cut off`);
      }
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), PHONE.width);
    };
    await check();
    for (const cell of await rows().first().locator("td").all()) {
      const { x, width } = await cell.boundingBox();
      assert.ok(x >= 0 && x + width <= PHONE.width, await cell.textContent());
    }
    assert.ok((await rows().first().locator(".change .type").first().textContent()).length < 36);
    for (const index of [0, 5, 9]) {
      await open(rows().nth(index));
      await check();
      await page.goBack();
    }
    assert.equal([...looks.keys()].filter((look) => look.startsWith("rgb")).length, types.length);
  });

  it("stays small for a large log, and says what it leaves out", async () => {
    const log = named("p", 800).flatMap((id, index) =>
      play(id, [index, index + 1, index + 2, index], { each: 70 }),
    );
    const { shifts } = await analyze(log);
    assert.ok(shifts.length > 2000);
    assert.ok(statSync(path("report.html")).size < 8e6);
    await see(`2,000 strongest of ${shifts.length.toLocaleString("en")} alarms`, "Who shifted");
    await card("Who shifted").getByRole("button", { name: "Outcome" }).click();
    await open(rows().first());
    await page.goto(`${url("report.html")}#/shift?player=p1&action=1`);
    await page.getByText("This report has no such alarm.").waitFor();
  });

  it("lists nobody when nobody shifted", async () => {
    const { verdict } = await analyze(steadyPlay());
    assert.doesNotMatch(verdict.extent, /SOME|WIDESPREAD/);
    await see(verdict.headline, "Verdict");
    assert.equal(await card("Who shifted").count(), 0);
  });

  it("says what a tiny log cannot show", async () => {
    await analyze(play("p", [0], { each: 5 }));
    await see("too little play", "Styles");
    await see("Too few players", "Prediction");
  });
});
