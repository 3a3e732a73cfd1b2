// A bot plays the installed mod, with its own definition, against a real Playvane.
import assert from "node:assert/strict";
import { log } from "node:console";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { until } from "../../conformance/patience.js";
import { startServer } from "../../server/dashboard/server.js";
import { World } from "./world.js";

const GAME = JSON.parse(readFileSync("client/minetest/playvane/game.json", "utf8"));
const GROUND = 8;
const PICK = ["default:pick_steel"];
const typeOf = (node) => GAME.distractions.find(({ id }) => node.name === `playvane:${id}`).type;
const distractionsNear = (bot) => bot.stage("find", "group:playvane_distraction");
const setNode = (bot, pos, name) => bot.stage("set", { from: pos, to: pos, name });
const beside = (bot, y = GROUND) => ({ x: bot.pos.x, y, z: bot.pos.z - 1 });

function scenario(name, play) {
  test(name, async (t) => {
    const [server, world] = [await startServer(), new World()];
    t.after(() => Promise.all([world.remove(), server.stop()]));
    server.run("game", "put", world.definition);
    const start = (settings) => world.start({ "playvane.url": server.url, ...settings });
    try {
      await play({ server, world, start, t });
      assert.equal(
        world.log.match(/WARNING.*(deprecated|undeclared).*|.*callback failed.*/i),
        null,
      );
    } catch (error) {
      log(
        world.log
          .match(/.*(ERROR|WARNING|ACTION).*/g)
          ?.slice(-12)
          .join("\n"),
      );
      throw error;
    }
  });
}

/** Returns the player's stored events, in order. */
async function stored(server, playerId, kind) {
  const { runs } = await server.call("OpsService/ExportPlayer", { game: GAME.id, playerId });
  const all = runs.flatMap((run) => run.events).sort((a, b) => a.order - b.order);
  return all.map(({ event }) => event).filter((event) => !kind || event[kind]);
}

/** Asks the mod for the model, which waits for the bot's events. */
function model(bot) {
  return until("a model", async () => {
    const heard = bot.chat.length;
    bot.say("/playvane");
    const line = await bot.hear(/%|No answer/, heard);
    return !line.includes("No answer") && line;
  });
}

function dig(bot) {
  const ready = setNode(bot, beside(bot), "default:stone");
  bot.dig(beside(bot));
  return ready;
}

/** Walks to the other side of the map, and returns the distractions of the scene that begins. */
async function wander(bot) {
  const to = bot.pos.x > 10 ? -8 : 34;
  const stride = (to - bot.pos.x) / 3;
  for (const x of [bot.pos.x + stride, to - stride, to]) {
    await bot.stage("pass", 7);
    bot.moveTo(x, 0);
  }
  await bot.stage("pass", 0);
  // The decision was asked for first, and an answer that overtakes it is followed by another.
  await model(bot);
  await model(bot);
  return distractionsNear(bot);
}

/** Has a tester start a recovery, and returns the first distractions. */
async function provoke(server, bot) {
  await model(bot);
  server.run("tester", "mark", bot.name);
  server.run("tester", "force-recovery", bot.name);
  return meetDistractions(bot);
}

function meetDistractions(bot) {
  return until("distractions", async () => {
    const found = await wander(bot);
    return found.length > 0 && found;
  });
}

/** Returns the content that the chest shows, in order. */
async function openChest(bot) {
  const pos = beside(bot, GROUND + 1);
  await setNode(bot, pos, "playvane:chest");
  bot.forms.length = 0;
  bot.place(pos);
  const form = await until("the chest to open", () => bot.forms[0]);
  await setNode(bot, pos, "air");
  const items = [...form.matchAll(/;([^;]+);gift\d;/g)].map((match) => match[1]);
  return items.map((item) => GAME.content.find(({ data }) => data.endsWith(` ${item}`)));
}

scenario("a miner turns to farming, and the mod follows", async ({ server, world, start, t }) => {
  await start();
  const bot = await world.join("miner");
  assert.deepEqual(await bot.stage("missing"), []);
  assert.deepEqual(await bot.stage("inventory"), ["playvane:chest"]);

  // It has the means for everything. It digs, and now and then crafts or lays a plank.
  const kit = {
    main: [...PICK, "default:wood 99", "farming:hoe_wood"],
    craft: ["default:tree 99"],
  };
  await bot.stage("carry", kit);
  for (let scene = 0; scene < 12; ++scene) {
    for (const aside of [
      () => bot.craft(),
      () => bot.place({ ...beside(bot), z: -3 - scene }, 1),
    ]) {
      for (let i = 0; i < 3; ++i) await Promise.all([dig(bot), bot.stage("pass", 5)]);
      aside();
      await bot.stage("pass", 3);
    }
    assert.deepEqual(await wander(bot), []);
  }
  assert.match(await model(bot), /\] dig \d+%/);
  const [before] = await openChest(bot);
  assert.deepEqual(before.types, { dig: 1 });
  await bot.stage("carry", { main: [] });
  bot.press("playvane:chest", "gift1");
  assert.deepEqual(await bot.stage("inventory"), [before.data.slice("dig ".length)]);

  // It has had enough of digging, and would farm, but has lost all but its pick.
  const seen = [];
  let shift;
  for (let scene = 0; !shift; ++scene) {
    assert.ok(scene < 60, "the shift was not recovered");
    await bot.stage("carry", { main: PICK });
    for (const node of await wander(bot)) {
      assert.equal(node.pos.y, GROUND + 1);
      assert.ok(Math.hypot(node.pos.x - bot.pos.x, node.pos.z) < 9, "an ignored one was left");
      assert.ok(node.pos.z > bot.pos.z, "it is behind the player");
      seen.push(typeOf(node));
      if (typeOf(node) === "farm") bot.place(node.pos);
    }
    await model(bot);
    const { shifts } = await server.call("OpsService/ListShifts", { game: GAME.id });
    shift = shifts.find(({ outcome }) => outcome === "OUTCOME_CONFIRMED");
  }
  t.diagnostic(`distractions: ${seen}`);
  assert.deepEqual([shift.fromType, shift.toType, shift.forced], ["dig", "farm", false]);
  assert.ok(seen.includes("farm") && seen.some((type) => type !== "farm"), `${seen}`);
  await bot.hear(/you like to farm/);
  assert.deepEqual(await wander(bot), []);

  await bot.stage("pass", 600);
  const [after] = await openChest(bot);
  assert.deepEqual(after.types, { farm: 1 });
  await model(bot);
  const shown = (await stored(server, "miner", "scene")).findLast((e) => e.scene.content.length);
  assert.equal(shown.scene.content[0], after.id);
  assert.ok(shown.scene.rankToken);
});

scenario("each kind of play is reported, with its time", async ({ server, world, start }) => {
  await start();
  const bot = await world.join("ann");
  const [ground, above] = [beside(bot), beside(bot, GROUND + 1)];
  const steps = [
    ["build", "default:brick", () => bot.place(ground)],
    ["dig", PICK[0], () => bot.dig(above)],
    [undefined, "default:torch", () => bot.place(ground)],
    ["dig", PICK[0], () => bot.dig(above)],
    ["farm", "farming:hoe_steel", () => bot.use(ground)],
    [undefined, "farming:hoe_steel", () => bot.use(ground)],
    ["farm", "farming:seed_wheat", () => bot.place(ground)],
    ["farm", PICK[0], () => bot.dig(above)],
    ["craft", PICK[0], () => bot.craft()],
  ];
  await setNode(bot, ground, "default:dirt");
  const expected = [];
  for (const [i, [type, item, act]] of steps.entries()) {
    await bot.stage("carry", { main: [item], craft: ["default:tree"] });
    act();
    await bot.stage("pass", 2);
    if (type) expected.push([type, `${i * 2000}`]);
  }

  // The session's end is made and sent during the shutdown.
  await world.stop("SIGTERM");
  const actions = await stored(server, "ann", "action");
  assert.deepEqual(
    actions.map(({ action, playTimeMs }) => [action.type, playTimeMs]),
    expected,
  );
  assert.ok((await stored(server, "ann")).at(-1).end);
  await world.logs(/events in this run: \d+ delivered, 0 rejected, 0 dropped/);
});

scenario("distractions harm nothing, and do not stay", async ({ server, world, start }) => {
  await start();
  let bot = await world.join("ann");
  const lastScene = async () => (await stored(server, "ann", "scene")).at(-1).scene;
  const gone = async () => (await stored(server, "ann", "offer")).flatMap((e) => e.offer.gone);
  const idOf = (node) => node.name.slice("playvane:".length);
  const act = (who, node) => (typeOf(node) === "dig" ? who.dig(node.pos) : who.place(node.pos));

  // Another player cannot take one, and a block that is put in its place stays.
  const [first] = await provoke(server, bot);
  const other = await world.join("bob");
  act(other, first);
  await other.hear(/left for ann/);
  await setNode(bot, first.pos, "default:glass");
  await wander(bot);
  assert.deepEqual(await bot.stage("find", "default:glass"), [{ ...first, name: "default:glass" }]);
  assert.deepEqual(await gone(), [idOf(first)]);
  other.leave();

  // None goes on protected land, on a player's floor, or in place of a plant.
  const area = { from: { x: -25, y: GROUND, z: -10 }, to: { x: 45, y: GROUND, z: 12 } };
  const over = { ...area, from: { ...area.from, y: GROUND + 1 } };
  for (const [command, bar, free] of [
    ["protect", true, false],
    ["set", { ...area, name: "default:wood" }, { ...area, name: "default:stone" }],
    ["set", { ...over, name: "default:grass_1" }, { ...over, name: "air" }],
  ]) {
    await bot.stage(command, bar);
    await until("a distraction with no place", async () => {
      assert.deepEqual(await wander(bot), []);
      return (await lastScene()).failed.length > 0;
    });
    await bot.stage(command, free);
  }

  // One action resolves one, and earns its gift.
  const [used] = await meetDistractions(bot);
  await bot.stage("carry", { main: [] });
  act(bot, used);
  assert.equal((await bot.stage("inventory")).length, 1);
  assert.deepEqual(await bot.stage("find", used.name), []);
  await model(bot);
  const { action } = (await stored(server, "ann", "action")).at(-1);
  assert.deepEqual([action.type, action.distraction], [typeOf(used), idOf(used)]);

  // Disabling one takes it from a player who stands still.
  const [disabled] = await meetDistractions(bot);
  const distractions = GAME.distractions.map((d) => ({ ...d, disabled: d.id === idOf(disabled) }));
  await server.call("OpsService/PutGame", { game: { ...GAME, distractions } });
  await until("a withdrawal", async () => (await gone()).includes(idOf(disabled)));
  assert.deepEqual(await bot.stage("find", disabled.name), []);

  // Those that a crash leaves in the saved map go, even if the mod has lost its HTTP.
  const strays = await meetDistractions(bot);
  const mapSaved = world.log.length;
  // They may be saved already, and the log mentions only a save that writes something.
  await setNode(bot, { x: -30, y: GROUND, z: -30 }, "default:glass");
  await until("the map to be saved", () => /ServerMap: Written/.test(world.log.slice(mapSaved)));
  await world.stop("SIGKILL");
  await start({ "secure.http_mods": "", "stage.keep_strays": true });
  assert.deepEqual(await distractionsNear(await world.join("cy")), strays);
  await world.stop("SIGKILL");
  await start({ "secure.http_mods": "" });
  bot = await world.join("cy");
  bot.moveTo(strays[0].pos.x, 0);
  await until("strays to go", async () => (await distractionsNear(bot)).length === 0);
});

scenario("play goes on while Playvane is down", async ({ server, world, start }) => {
  await start();
  await server.halt();
  let bot = await world.join("ann");
  await bot.stage("carry", { main: PICK });
  await dig(bot);
  assert.equal((await openChest(bot)).length, 3);
  bot.press("playvane:chest", "gift2");
  bot.press("playvane:chest", "gift3");
  assert.equal((await bot.stage("inventory")).length, 3, "a pick, cobble and one gift");
  await setNode(bot, beside(bot), "playvane:chest");
  bot.place(beside(bot));
  await bot.hear(/restocked in 10 min/);
  await world.logs(/cannot reach .* Events are kept/);

  await server.restart();
  await model(bot);
  assert.equal((await stored(server, "ann", "action")).length, 2);
  await until("the scene after the chest", async () => (await stored(server, "ann")).at(-1).scene);

  // What a shutdown cannot deliver is logged.
  await server.halt();
  await dig(bot);
  await bot.stage("pass", 1);
  await world.stop("SIGTERM");
  await world.logs(/ERROR.*dropped events: 2, because the client closed/);

  // math.random starts the same again, and the session's id does not.
  await server.restart();
  await start();
  bot = await world.join("ann");
  await dig(bot);
  await model(bot);
  const { runs } = await server.call("OpsService/ExportPlayer", { game: GAME.id, playerId: "ann" });
  assert.equal(new Set(runs.map((run) => run.sessionId)).size, 2);
  assert.equal((await stored(server, "ann", "action")).length, 3);
});

scenario("without HTTP it says what to do", async ({ world, start }) => {
  await start({ "secure.http_mods": "" });
  await world.logs(/ERROR.*Add playvane to secure\.http_mods/);
  const bot = await world.join("ann");
  await dig(bot);
  bot.say("/playvane");
  await bot.hear(/Add playvane to secure\.http_mods/);
  assert.equal((await openChest(bot)).length, 3);
});

scenario(
  "the engine follows a redirect, and leaves the key behind",
  async ({ world, start, t }) => {
    const keys = {};
    async function listen(name, status, headers) {
      const mock = createServer((request, response) => {
        keys[name] = request.headers.authorization ?? "none";
        response.writeHead(status, headers).end("{}");
      });
      await once(mock.listen(0, "127.0.0.1"), "listening");
      t.after(() => mock.close().closeAllConnections());
      return `http://127.0.0.1:${mock.address().port}`;
    }
    const proxy = await listen("proxy", 307, { Location: await listen("elsewhere", 200) });
    await start({ "playvane.url": proxy, "playvane.key": "s3cret" });
    await dig(await world.join("ann"));
    await world.logs(/does not answer the call/);
    assert.deepEqual(keys, { proxy: "Bearer s3cret", elsewhere: "none" });
    assert.doesNotMatch(world.log, /s3cret/);
  },
);
