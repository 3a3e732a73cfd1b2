// The pages of a shift and of a session, and a tester's commands, in headless Chromium.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { after, afterEach, before, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { openBrowser } from "./browser.js";
import * as crowded from "./crowded.js";
import { actions, definition, GAME, IGNORED, MAP, playerOf, playInn } from "./inn.js";
import { startServer } from "./server.js";

const DESKTOP = { width: 1280, height: 900 };
const PHONE = { width: 390, height: 800 };

describe("the pages of shifts and sessions", () => {
  const adminKey = randomBytes(32).toString("hex");
  let server, browser, page;
  const faults = [];

  const open = (name, params) =>
    page.goto(`${server.url}#/${name}?${new URLSearchParams({ game: GAME, ...params })}`);
  const card = (name) => page.getByRole("region", { name, exact: true });
  const link = (name, within = page) => within.getByRole("link", { name, exact: true }).first();
  const button = (name) => page.getByRole("button", { name, exact: true });
  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const seeHeading = (name) => page.getByRole("heading", { name, exact: true }).waitFor();
  const rows = (name) => card(name).locator("tbody tr");
  const ask = (method, request) => server.call(method, { game: GAME, ...request });
  const recordsOf = async (playerId) =>
    (await ask("OpsService/ListShifts", { playerId, includeUnmet: true })).shifts;
  const signIn = async (secret) => {
    await page.getByLabel("API key").fill(secret);
    await button("Sign in").click();
  };

  /** Retries a check, since a chart is laid out after its page and lists trail events. */
  async function soon(check) {
    for (let tries = 1; ; tries++) {
      try {
        return await check();
      } catch (failure) {
        if (tries === 200) throw failure;
        await sleep(100);
      }
    }
  }

  /** How many things each of a lane's marks stands for. No two may touch. */
  async function sizesOf(marks) {
    const found = await marks.evaluateAll((all) =>
      all.map((mark) => ({ text: mark.textContent, ...mark.getBoundingClientRect().toJSON() })),
    );
    found.slice(1).forEach(({ left }, index) => assert.ok(left >= found[index].right, "overlap"));
    return found.map(({ text }) => parseInt(text) || 1);
  }
  const total = async (marks) => (await sizesOf(marks)).reduce((a, b) => a + b, 0);

  before(async () => {
    server = await startServer({ adminKey });
    await playInn(server);
    ({ browser, page } = await openBrowser(server.url, faults));
    await page.setViewportSize(DESKTOP);
    await open("shifts");
    await signIn(adminKey);
    await seeHeading("Shifts");
  });

  afterEach(async () => {
    await page.setViewportSize(DESKTOP);
    assert.deepEqual(faults.splice(0), []);
  });

  after(async () => {
    await browser?.close();
    await server?.stop();
  });

  it("tells the shift that was clicked, of many in one session", async () => {
    const records = await recordsOf("fickle");
    assert.ok(records.length > 8);
    for (const { number, actionIndex, outcome, fromType, toType } of records) {
      await open("shifts", { player: "fickle" });
      await seeHeading("Shifts");
      await link(`Shift ${number}`).click();
      await seeHeading(`Shift ${number}`);
      const ending =
        outcome === "OUTCOME_CONFIRMED"
          ? `now prefers ${toType} to ${fromType}`
          : "ended before the evidence was clear";
      const action = Number(actionIndex).toLocaleString("en");
      await see(new RegExp(`alarm at action ${action}\\..*${ending}`), card("Story"));
    }
    await link("Previous shift").click();
    await seeHeading(`Shift ${records.length - 1}`);
    await link("Next shift").click();
    await link("Previous shift").waitFor();
    await seeHeading(`Shift ${records.length}`);
    assert.equal(await link("Next shift").count(), 0);
    for (const number of ["99", "first"]) {
      await open("shift", { player: "fickle", number });
      await see("There is no such shift");
    }
  });

  it("follows a shift across sessions, and lists the distractions that it counts", async () => {
    const [{ distractions }] = await recordsOf("wanderer");
    assert.ok(distractions > 1);
    await open("session", { player: "wanderer", session: "monday" });
    await see(`${distractions} distractions were placed outside this one`, card("Story"));
    await see("Nothing was placed in this session");
    await link("See shift 1").click();
    await seeHeading("Shift 1");
    await see(`After ${distractions} distractions`, card("Story"));
    await see(`took ${distractions - 1} of ${distractions}`, card("Story"));
    assert.equal(await rows("Distractions placed").count(), distractions);
    assert.deepEqual(await rows("Sessions").getByRole("link").allTextContents(), [
      "monday",
      "tuesday",
      "wednesday",
    ]);
    await link("tuesday", card("Distractions placed")).click();
    await seeHeading("Session tuesday");
  });

  it("keeps ignored distractions hollow and apart, and zooms in on them", async () => {
    const ignored = page.locator(".dot[data-response=NOT_TAKEN]");
    const taken = page.locator(".dot[data-response=TAKEN]");
    const fill = (element) =>
      element.evaluate((it) => globalThis.getComputedStyle(it).backgroundColor);
    await open("session", { player: "stubborn", session: "long" });
    for (const size of [PHONE, DESKTOP]) {
      await page.setViewportSize(size);
      await soon(async () => assert.equal(await total(ignored), IGNORED));
      assert.equal(await fill(ignored.first()), await fill(card("Story")));
      assert.notEqual(await fill(taken), await fill(card("Story")));
    }

    const { x, y, width, height } = await page.locator(".plot").boundingBox();
    // Firefox's driver shows no bodies, so there the address has to do.
    const finer = page.waitForRequest((request) =>
      /firstAction|first=/.test(request.postData() ?? page.url()),
    );
    await page.mouse.move(x + 0.47 * width, y + height / 8);
    await page.mouse.down();
    await page.mouse.move(x + 0.52 * width, y + height / 8);
    await page.mouse.up();
    await finer;
    await page.reload();
    await soon(async () => assert.deepEqual(await sizesOf(ignored), Array(IGNORED).fill(1)));
    await button("Show all").click();
    await see("Actions 0 to 920");
    await button("Zoom in").press("Enter");
    await see("Actions 230 to 690");
    await button("Later").press("Enter");
    await see("Actions 460 to 920");
  });

  it("has a tag for every record, however many there are", async () => {
    const records = await recordsOf("fickle");
    const tags = page.locator(".tag[data-row=record]");
    await open("session", { player: "fickle", session: "long" });
    await seeHeading("Session long");
    for (const size of [DESKTOP, PHONE]) {
      await page.setViewportSize(size);
      await soon(async () => assert.equal(await total(tags), records.length));
    }
    await soon(async () => assert.ok((await sizesOf(tags))[0] > 1));
    assert.equal(records.length, 10);
    // Each click on a joined tag zooms in on its records.
    for (let joined; (joined = (await sizesOf(tags))[0]) > 1; ) {
      await tags.first().click();
      await soon(async () => assert.ok((await sizesOf(tags))[0] < joined));
    }
    await page.getByTitle(`Shift 2: confirmed, at action ${records[1].actionIndex}`).click();
    await seeHeading("Shift 2");
  });

  it("places the map in empty rooms after a forced recovery, and tells of a reset", async () => {
    const tester = playerOf(server, "tester");
    const reset = async () => {
      await button("Reset player").click();
      await button("Reset").click();
      await see("The player was reset.");
    };
    await tester.send("play", [{ start: { testPlayer: true } }, ...actions(30, "talk")]);
    await open("player", { player: "tester" });
    await reset();
    await button("Force a recovery").click();
    await see("A recovery was forced.");
    for (let room = 0; room < 4; room++) await tester.enter("play", ["move"]);

    await button("Reset player").click();
    await button("Cancel").click();
    const { phase } = await ask("GameService/GetPlayer", { playerId: "tester" });
    assert.equal(phase, "PHASE_RECOVERING");
    await reset();
    await see("Unresolved Forced Reset", card("Recent shifts"));
    await link("play", card("Recent sessions")).waitFor();
    assert.equal(await rows("Recent sessions").count(), 1);
    assert.equal(await page.locator("a[href*='session=tester-']").count(), 0);

    const listed = server.run("shifts", "--game", GAME, "--player", "tester");
    assert.match(listed, /forced .* unresolved \(reset\)/);

    await link("Shift 1").click();
    await see(/^A tester forced a recovery.* After 4 distractions, a tester reset the player/);
    assert.equal(await rows("Distractions placed").filter({ hasText: MAP }).count(), 4);
    assert.equal(await page.getByText("already offered").count(), 0);
    assert.equal(await page.locator("a[href*='session=tester-']").count(), 0);
  });

  it("fits 14 types and long locations on a phone", async () => {
    await crowded.playCrowded(server);
    await page.setViewportSize(PHONE);
    const who = { game: crowded.GAME, player: "p10" };
    for (const [name, which] of [
      ["session", { session: "s" }],
      ["shift", { number: "1" }],
    ]) {
      await open(name, { ...who, ...which });
      await seeHeading(name === "shift" ? "Shift 1" : "Session s");
      await see(crowded.PLACES[0], card("Story"));
      const names = await page.getByLabel("Pick out a type").getByRole("button").allTextContents();
      assert.equal(new Set(names).size, crowded.TYPES.length);
      const tooWide = (all) => all.filter((it) => it.scrollWidth > it.clientWidth).length;
      await soon(async () =>
        assert.equal(await page.locator("html, .card, .scroll").evaluateAll(tooWide), 0),
      );
    }
  });

  it("keeps a renamed type and a dropped one in old charts", async () => {
    await server.call("OpsService/PutGame", {
      game: {
        ...definition,
        actionTypes: ["look", "study", "cook"],
        typeAliases: { read: "study" },
        distractions: [{ id: MAP, type: "study" }],
      },
    });
    await open("shift", { player: "wanderer", number: "1" });
    await see("now prefers study to talk", card("Story"));
    await page.getByRole("img", { name: "estimated preferences for look, study, talk" }).waitFor();
    await see("study", card("Distractions placed"));
  });

  it("disables a tester's commands for a key that may only read", async () => {
    const { secret } = await server.call("OpsService/CreateKey", { role: "ROLE_READ_ONLY" });
    await button("Sign out").click();
    await signIn(secret);
    for (const player of ["tester", "fickle"]) {
      await open("player", { player });
      await seeHeading(`Player ${player}`);
      await see("This key may only read", card("Testing"));
      assert.equal(await card("Testing").locator("button:disabled").count(), 3);
    }
  });
});
