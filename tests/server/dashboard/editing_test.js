// Editing a game in headless Chromium, against a real server.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { env } from "node:process";
import { after, afterEach, before, beforeEach, describe, it } from "node:test";
import { openBrowser } from "./browser.js";
import { startServer } from "./server.js";

const VILLAGE = {
  actionTypes: ["look", "talk", "read"],
  neutralTypes: ["move"],
  distractions: [
    { id: "<u>map</u>", type: "read", data: "=1+1" },
    { id: "gossip", type: "talk", onlyIn: ["café, east", "inn"] },
  ],
  content: [{ id: "rumour", types: { talk: 3, look: 1 }, pool: "quests" }],
  bandit: { coolDown: 0 },
  rollout: { shadow: true },
};

describe("editing a game", () => {
  const adminKey = randomBytes(32).toString("hex");
  const directory = mkdtempSync(join(tmpdir(), "playvane-"));
  const faults = [];
  let server, browser, page, game;
  let games = 0;

  const open = (name, params) =>
    page.goto(`${server.url}#/${name}?${new URLSearchParams({ game, ...params })}`);
  const card = (name) => page.getByRole("region", { name, exact: true });
  const dialog = () => page.getByRole("dialog");
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const press = (name, within) => button(name, within).click();
  const field = (name) => dialog().getByLabel(name, { exact: true });
  const see = (text, within = page) => within.getByText(text).first().waitFor();
  const seeRow = (name, within = page) => within.getByRole("row", { name }).first().waitFor();
  const seeFocusOn = (locator) => locator.and(page.locator(":focus")).waitFor();
  const getGame = () => server.call("OpsService/GetGame", { game });
  const put = (more) =>
    server.call("OpsService/PutGame", { game: { ...VILLAGE, id: game, ...more } });
  const play = (types) =>
    server.call("GameService/Ingest", {
      game,
      sessions: [
        {
          playerId: "p",
          sessionId: "s",
          firstSeq: 1,
          events: types.map((type) => ({ action: { type } })),
        },
      ],
    });
  const signIn = async (secret) => {
    await page.getByLabel("API key").fill(secret);
    await press("Sign in");
  };
  const edit = async (more) => {
    await put(more);
    await open("game");
  };
  const fillIn = async (opener, values, action) => {
    await press(opener);
    for (const [name, value] of Object.entries(values)) await field(name).fill(value);
    await press(action, dialog());
  };
  const confirm = async (revision) => {
    await press("Publish", dialog());
    await see(`as revision ${revision}.`);
    return (await getGame()).game;
  };
  const publish = async (revision) => {
    await press("Review and publish");
    return confirm(revision);
  };
  const sendFile = async (buffer, prepare) => {
    await field("CSV file").setInputFiles({ name: "sheet.csv", mimeType: "text/csv", buffer });
    await prepare?.();
    await press("Review changes");
  };
  const upload = async (list, buffer) => {
    await press("Upload CSV", card(list));
    await sendFile(buffer);
  };
  /** Runs the commands that a card shows, as they are, in a shell. */
  const runCommandsOf = async (title) => {
    await card(title).getByText("PLAYVANE_KEY", { exact: true }).waitFor();
    for (const command of await card(title).locator("pre").allTextContents()) {
      execFileSync("sh", ["-c", command], {
        cwd: directory,
        env: { ...env, PATH: `${dirname(env.PLAYVANE)}:${env.PATH}`, PLAYVANE_KEY: adminKey },
      });
    }
  };

  before(async () => {
    server = await startServer({ adminKey });
    ({ browser, page } = await openBrowser(server.url, faults));
    await page.goto(server.url);
    await signIn(adminKey);
  });

  beforeEach(() => (game = `village ${++games}`));

  afterEach(async () => {
    assert.equal(await page.locator("main u").count(), 0);
    assert.deepEqual(faults.splice(0), []);
  });

  after(async () => {
    await browser?.close();
    await server?.stop();
    rmSync(directory, { recursive: true });
  });

  it("gives an empty server a command that fills it", async () => {
    await runCommandsOf("There are no games yet");
    await page.reload();
    await seeRow(/^town/);
  });

  it("creates a game, and gives it commands that work whatever its names", async () => {
    game = `-it's "$(touch ran)" <u>`;
    await page.goto(server.url);
    await fillIn("Create a game", { Id: "town", "Action types": "fight" }, "Create");
    await see("There is already a game called “town”.", dialog());
    await field("Id").fill(` ${game} `);
    await field("Action types").fill("don't `stop`\n\n loot , fight,talk,");
    await press("Create", dialog());
    writeFileSync(join(directory, "events.csv"), "player,action\nann,loot\nann,loot\n");
    await runCommandsOf("Nobody has played yet");

    const { game: made, unmappedTypes } = await getGame();
    assert.deepEqual(made.actionTypes, ["don't `stop`", "loot", "fight", "talk"]);
    assert.equal(made.rollout.shadow, true);
    assert.deepEqual(unmappedTypes, []);
    const actionsOf = async (playerId) =>
      (await server.call("GameService/GetPlayer", { game, playerId })).actionCount;
    assert.deepEqual([await actionsOf("first-player"), await actionsOf("ann")], ["1", "2"]);
    assert.throws(() => readFileSync(join(directory, "ran")));
  });

  it("publishes many changes as one revision, and none before that is confirmed", async () => {
    await edit();
    await fillIn("Add a type", { Name: "__proto__" }, "Add");
    await press("Add a distraction");
    await field("Id").fill("gossip");
    await press("Add", dialog());
    await see("“gossip” is already in the list.", dialog());
    await field("Id").fill("bell");
    await field("Type").selectOption("__proto__");
    await field("Never in").fill("crypt\nhall");
    await press("Add", dialog());
    await fillIn("Add an item", { Id: "duel", ["__proto__"]: "2", read: "0.5" }, "Add");
    await press("Remove gossip");
    await press("Edit roll-out");
    await field("Shadow mode").uncheck();
    await field("Holdout, in percent").fill("7");
    await press("Apply");
    await fillIn("Edit retention", { "Days to keep raw events": "30" }, "Apply");

    await page.reload();
    await seeRow(/^bell Unpublished/);
    await press("Review and publish");
    await see("7 changes. 4 need care, and come first.", dialog());
    assert.equal((await getGame()).revision, 1);
    const made = await confirm(2);
    assert.deepEqual(
      made.distractions.map(({ id, type, neverIn }) => [id, type, ...neverIn]),
      [
        ["<u>map</u>", "read"],
        ["bell", "__proto__", "crypt", "hall"],
      ],
    );
    assert.deepEqual(made.content[1].types, { ["__proto__"]: 2, read: 0.5 });
    assert.deepEqual(made.rollout, { shadow: false, holdout: 0.07 });
    assert.equal(made.retention.eventDays, 30);
    assert.equal(made.bandit.coolDown, 0);
    await see("A shorter retention takes effect");
    assert.equal(await button("Review and publish").count(), 0);
  });

  it("renames a type with all that names it, and players keep their taste", async () => {
    await put();
    await play(Array(40).fill("talk"));
    await open("game");
    await fillIn("Edit talk", { Name: "look" }, "Apply");
    await see("“look” is already a type.", dialog());
    await field("Name").fill("chatt");
    await press("Apply");
    await fillIn("Edit chatt", { Name: "chat" }, "Apply");
    await press("Review and publish");
    await seeRow("actionTypes[talk] talk renamed to “chat”", dialog());
    await seeRow("actionTypes[chat] called “talk” chat", dialog());
    const made = await confirm(2);
    assert.deepEqual(made.actionTypes, ["look", "chat", "read"]);
    assert.deepEqual(made.typeAliases, { talk: "chat" });
    assert.equal(made.distractions[1].type, "chat");
    assert.deepEqual(made.content[0].types, { chat: 3, look: 1 });
    assert.equal(
      (await server.call("GameService/GetPlayer", { game, playerId: "p" })).favorite,
      "chat",
    );

    await press("Remove read");
    await see("This also removes 1 distraction,", dialog());
    await press("Cancel");
    await press("Remove chat");
    await field("Count its actions as").selectOption("look");
    await press("Remove", dialog());
    await press("Review and publish");
    await seeRow(/^actionTypes\[chat\].* merged into “look”/, dialog());
    const merged = await confirm(3);
    assert.deepEqual(merged.typeAliases, { talk: "look", chat: "look" });
    assert.deepEqual(merged.content[0].types, { look: 4 });
  });

  it("keeps someone else's edit, and publishes only what its dry run showed", async () => {
    await edit();
    await fillIn("Edit gossip", { Data: "mine" }, "Apply");
    await fillIn("Edit roll-out", { "Holdout, in percent": "10" }, "Apply");
    await press("Review and publish");
    await see("A dry run against revision 1.");
    await put({
      distractions: [
        { ...VILLAGE.distractions[1], disabled: true },
        { id: "theirs", type: "look" },
      ],
      rollout: { holdout: 0.5 },
    });
    await press("Publish", dialog());
    await see("Someone else has changed the game");
    assert.equal((await getGame()).revision, 2);

    await press("Review and publish");
    await see("except where yours replace them: rollout.holdout.", dialog());
    const made = await confirm(3);
    assert.deepEqual(
      made.distractions.map(({ id, disabled, data }) => [id, disabled, data]),
      [
        ["gossip", true, "mine"],
        ["theirs", false, ""],
      ],
    );
    assert.deepEqual(made.rollout, { shadow: false, holdout: 0.1 });
  });

  it("undoes nothing that is published while a dialog is open", async () => {
    await edit();
    await press("Edit rumour");
    await field("Pool").fill("tales");
    await put({ content: [{ ...VILLAGE.content[0], disabled: true }] });
    await see("Revision 2");
    await press("Apply");
    const [{ pool, disabled }] = (await publish(3)).content;
    assert.deepEqual([pool, disabled], ["tales", true]);
  });

  it("keeps a draft that the server refuses, until it is discarded", async () => {
    await edit();
    await fillIn("Edit gossip", { Data: "x".repeat(5000) }, "Apply");
    await press("Review and publish");
    await see(/"gossip" is longer than the limit/, page.getByRole("alert"));
    await press("Discard");
    await press("Discard changes");
    await button("Review and publish").waitFor({ state: "detached" });
    assert.equal(await page.getByText(/Unpublished|longer than/).count(), 0);
  });

  it("adopts an unmapped type from the overview, and points out a near match", async () => {
    await put();
    await play(["Talk", "talk ", "constructor"]);
    await open("overview");
    await page.getByRole("link", { name: "Adopt “Talk”" }).click();
    await see("“Talk” looks like a slip for “talk”.", dialog());
    await press("Adopt", dialog());
    await see("“Talk” now counts as “talk”, from revision 2.");
    await button("Adopt “Talk”").waitFor({ state: "detached" });
    await seeRow("“talk ” talk", card("Unmapped types"));
    await press("Adopt “talk ”");
    await press("Adopt", dialog());
    await see("from revision 3.");
    await press("Adopt “constructor”");
    await press("Adopt", dialog());
    await see("now counts as an action type, from revision 4.");
    const { game: made, unmappedTypes } = await getGame();
    assert.deepEqual(made.typeAliases, { Talk: "talk", "talk ": "talk" });
    assert.equal(made.actionTypes.at(-1), "constructor");
    assert.deepEqual(unmappedTypes, []);

    await card("Unmapped types").waitFor({ state: "detached" });
    await fillIn("Edit talk", { "Other names": "Talk\ntalk \n speak " }, "Apply");
    assert.deepEqual(Object.keys((await publish(5)).typeAliases).sort(), [
      "Talk",
      "speak",
      "talk ",
    ]);
    await page.getByText("from revision 4.").waitFor({ state: "detached" });
    await put();
    await see("Revision 6");
    assert.equal(await page.getByText("Published as").count(), 0);
  });

  it("takes catalogues to and from a spreadsheet", async () => {
    await edit();
    for (const list of ["Distractions", "Content"]) {
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        press("Download CSV", card(list)),
      ]);
      assert.equal(download.suggestedFilename(), `${game}-${list.toLowerCase()}.csv`);
      await upload(list, readFileSync(await download.path()));
      await see("This would change nothing.", dialog());
      await press("Cancel");
    }
    await upload("Distractions", Buffer.from("id,type\nbell,ring\n"));
    await see(/ring/, dialog().getByRole("alert"));

    await sendFile(Buffer.from("id,type,artist\népée,look,Ann\n", "latin1"), async () => {
      await field("Encoding").selectOption("windows-1252");
      await field("Keep what the file does not list").check();
    });
    await see("These columns are ignored: “artist”.", dialog());
    const idsOf = ({ distractions }) => distractions.map(({ id }) => id);
    assert.deepEqual(idsOf(await confirm(2)), ["<u>map</u>", "gossip", "épée"]);

    await upload("Distractions", Buffer.from("id,type\népée,look\n"));
    await see("2 changes. 2 need care.", dialog());
    assert.deepEqual(idsOf(await confirm(3)), ["épée"]);
    await seeFocusOn(button("Upload CSV", card("Distractions")));
  });

  it("asks before a download leaves out unpublished changes", async () => {
    await edit();
    await fillIn("Add a distraction", { Id: "bell" }, "Add");
    await Promise.all([page.waitForEvent("download"), press("Download CSV", card("Content"))]);
    await press("Download CSV", card("Distractions"));
    await see("This list has unpublished changes", dialog());
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      press("Download revision 1"),
    ]);
    assert.match(readFileSync(await download.path(), "utf8"), /gossip/);
  });

  it("leads from a shift that a slip caused to adopting it", async () => {
    await put();
    const visits = (types) => Array(60).fill(types).flat();
    await play([
      ...visits(["talk", "talk", "talk", "talk", "look"]),
      ...visits(["talk", "Talk", "talk", "Talk", "Talk", "talk", "Talk", "talk", "Talk", "look"]),
    ]);
    await open("shifts", { outcome: "confirmed" });
    const row = page.getByRole("row", {
      name: /talk Unchanged, but neutral actions went from \d+% to \d+%/,
    });
    await row.first().getByRole("link").first().click();
    await see("Unmapped types count as neutral actions. This game has “Talk”.");
    await page.getByRole("link", { name: "Adopt unmapped types" }).click();
    await button("Adopt “Talk”").waitFor();
  });

  it("lists every change of a large patch, with the risky ones first", async () => {
    await put({ distractions: [] });
    await put({
      distractions: Array.from({ length: 120 }, (_, index) => ({ id: `d${index}`, type: "look" })),
      rollout: {},
      retention: { eventDays: 30 },
    });
    await open("revisions");
    const entry = card("Revision 2");
    await see("122 changes. 2 need care, and come first.", entry);
    await see("These are the first 100 of 122.", entry);
    await press("Show more changes");
    await seeRow("distractions[d119]", entry);
    const rows = await entry.locator("tbody tr").allTextContents();
    assert.equal(rows.length, 122);
    assert.match(rows[0], /Leaves shadow mode/);
    assert.match(rows[1], /erased for good/);

    await open("game");
    await page.getByLabel("Search distractions").fill("D119 ");
    await press("Edit d119");
    await press("Cancel");
  });

  it("keeps the focus in a dialog, and gives it back", async () => {
    await edit();
    await button("Edit gossip").and(page.locator(":not([aria-disabled])")).press("Enter");
    await seeFocusOn(field("Id"));
    for (let tabs = 0; tabs < 12; tabs++) {
      await page.keyboard.press("Tab");
      assert.equal(
        await page.locator("main :focus:not(dialog, dialog *), header :focus").count(),
        0,
      );
    }
    await field("Id").press("Escape");
    await seeFocusOn(button("Edit gossip"));
    await button("Remove rumour").press("Enter");
    await seeFocusOn(card("Content"));
    await press("Review and publish");
    await seeFocusOn(button("Cancel"));
    await page.keyboard.press("Enter");
    await seeFocusOn(button("Review and publish"));
  });

  it("deletes a game once its id is typed", async () => {
    await put();
    await play(["look"]);
    await open("game");
    await press("Delete game");
    await see("1 player with 1 action", dialog());
    await field("To confirm, type the game's id").fill("village");
    await page.keyboard.press("Enter");
    assert.ok(await button("Delete for good").isDisabled());
    await field("To confirm, type the game's id").fill(game);
    await press("Delete for good");
    await see(`“${game}” was deleted.`);
    await assert.rejects(getGame());
    await open("game");
    await see("It may have been deleted.");
  });

  it("says truly what became of a rollback whose reply was cut", async () => {
    await edit();
    await put({ neutralTypes: [] });
    await open("revisions");
    const rollBack = async (reachesServer) => {
      await press("Roll back to revision 1");
      await dialog().waitFor();
      const cut = async (route) => {
        if (reachesServer) await route.fetch();
        await route.abort("connectionreset");
      };
      await page.route("**/RollBackGame", cut, { times: 1 });
      await press("Roll back", dialog());
    };
    await rollBack(false);
    await see("The reply was lost, and the change has not been made so far.");
    assert.equal((await getGame()).revision, 2);
    await rollBack(true);
    await see("Rolled back to revision 1. The game is now at revision 3.");
    assert.equal(await page.getByRole("alert").count(), 0);
  });

  it("warns while the server is stopped, and keeps the draft", async () => {
    await edit();
    await press("Remove gossip");
    await server.halt();
    await see("The server is not answering.", page.getByRole("alert"));
    await seeRow(/^rumour/);
    await server.restart();
    await page.getByRole("alert").waitFor({ state: "detached" });
    assert.equal((await publish(2)).distractions.length, 1);
  });

  it("fits a phone, and shows a read-only key what it may not do", async () => {
    const assertFits = async (locator) => {
      const { x, width } = await locator.boundingBox();
      assert.ok(x >= 0 && x + width <= 390);
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 390);
    };
    await page.setViewportSize({ width: 390, height: 800 });
    await put();
    await play(["Talk"]);
    await open("game");
    await see("Admin key", page.getByRole("banner"));
    await press("Edit rumour");
    await assertFits(field("Data"));
    await press("Cancel");
    await press("Remove rumour");
    await press("Sign out");
    assert.equal(await page.evaluate("sessionStorage.length"), 0);
    await assertFits(page.getByLabel("API key"));
    await assertFits(button("Sign in"));

    await signIn((await server.call("OpsService/CreateKey", { role: "ROLE_READ_ONLY" })).secret);
    await see("Read-only key", page.getByRole("banner"));
    await open("game", { adopt: "Talk" });
    await see("This key may only read.");
    await assertFits(button("Remove gossip"));
    const enabled = await page.locator("main button:enabled:not(th *)").allTextContents();
    assert.deepEqual(enabled, ["Download CSV", "Download CSV"]);
    await page.goto(`${server.url}#/`);
    assert.ok(await button("Create a game").isDisabled());
  });
});
