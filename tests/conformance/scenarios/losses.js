// Faults that cost some events. They must cost no others, and the client must report each one.
import assert from "node:assert/strict";
import { copyFile } from "node:fs/promises";
import * as faults from "../faults.js";
import { BAD, Fate } from "../game.js";
import { ON_OFFER, TOWN } from "../town.js";

const QUEUE = 50;

/** Copies the stopped server's file. Gives a function that stops it again, and puts the copy back. */
async function backUp({ server, drain, halt, resume }) {
  const backup = `${server.database}.backup`;
  await drain();
  await halt();
  await copyFile(server.database, backup);
  await resume();
  return async () => {
    await drain();
    await halt();
    await copyFile(backup, server.database);
  };
}

export default [
  {
    name: "a restore from a backup",
    async play(stage) {
      const { game, drain, resume } = stage;
      const early = ["ann", "ann", "bob"].map((player) => game.session(player));
      const untouched = game.session("cat");
      game.play([...early, untouched], 2);
      const restore = await backUp(stage);
      // The backup knows nothing of this one.
      const sessions = [...early, game.session("dan")];
      game.fated(Fate.LOST, () => game.play(sessions, 3));
      await restore();
      game.play([...sessions, untouched], 2);
      await resume();
      await drain();
      game.play(sessions, 1);
    },
  },
  {
    // If a call declares the second gap while the first stops the events between, those are lost.
    name: "a restore, and then a dropped event",
    async play(stage) {
      const { game, proxy, resume } = stage;
      const session = game.session("ann");
      game.play([session], 1);
      const restore = await backUp(stage);
      game.fated(Fate.LOST, () => game.play([session], 1));
      await restore();
      await resume();
      // Another session's call is held meanwhile, so that the next call can take all these events.
      const [hold, release] = faults.held();
      const struck = proxy.inject(hold);
      game.action(game.session("ann"), "talk");
      await proxy.strikes(struck, 1);
      game.play([session], 2);
      game.action(session, BAD);
      game.play([session], 2);
      await game.stats();
      release();
    },
  },
  {
    name: "a full queue",
    queue: QUEUE,
    async play({ game, proxy, drain }) {
      const sessions = ["ann", "bob"].map((player) => game.session(player));
      game.play(sessions, 1);
      await drain();
      const struck = proxy.inject(faults.page(503));
      const tracked = game.fated(Fate.AT_RISK, () => game.play(sessions, 2 * QUEUE));
      await proxy.strikes(struck, 1);
      const { queued, dropped } = await game.stats();
      // The C++ SDK's limit is in bytes.
      assert.ok(queued >= QUEUE / 4 && queued <= 4 * QUEUE, `it holds ${queued} events`);
      assert.equal(queued + dropped, tracked, "events are neither queued nor dropped");
      proxy.heal();
      await drain();
      game.play(sessions, 1);
    },
  },
  {
    name: "bad text and numbers",
    async play({ game }) {
      const [ann, bob] = ["ann", "bob"].map((player) => game.session(player));
      const mistakes = [
        () => game.action(ann, `talk${BAD}`),
        () => game.action(ann, "read", { distraction: `${BAD}map` }),
        () => game.action(ann, ""),
        () => game.scene(ann, BAD, ON_OFFER),
        () => game.scene(ann, "square", ["talk", BAD]),
        () => game.metric(ann, BAD, 1),
        () => ["nan", "inf", 1e16].forEach((value) => game.metric(ann, "revenue", value)),
        () => game.action(game.session(`cat${BAD}`), "talk", { count: 2 }),
      ];
      for (const mistake of mistakes) {
        game.fated(Fate.MALFORMED, mistake);
        game.play([ann, bob], 1);
      }
    },
  },
  {
    name: "rejections whose reply is lost",
    async play({ game, proxy }) {
      const session = game.session("ann");
      const struck = proxy.inject(faults.lostReply);
      game.play([session], 1);
      game.fated(Fate.MALFORMED, () => game.metric(session, "revenue", 1e16));
      game.play([session], 1);
      await game.stats();
      await proxy.strikes(struck, struck.length + 2);
      await struck.at(-1).reply;
    },
  },
  {
    name: "an event that no call can hold",
    async play({ game }) {
      const session = game.session("ann");
      game.play([session], 1);
      game.fated(Fate.MALFORMED, () => game.scene(session, "x".repeat(600_000), ON_OFFER));
      game.play([session], 1);
    },
  },
  {
    name: "awkward text and numbers that are good",
    async play({ game }) {
      const texts = ['"a\\b"', "é語😀", "\u0001\u007f", "%s%d", "__proto__", "007", "1e3", " "];
      for (const text of texts) {
        const session = game.session(text);
        game.scene(session, text, ["talk", text]);
        game.action(session, text);
      }
      const session = game.session("ann");
      for (const value of [0, -1, 0.1 + 0.2, 1e-7, -1e15, 2 ** 31, 123456789012345.6])
        game.metric(session, "revenue", value);
      assert.equal((await game.answered(() => game.player("__proto__"))).actions, 1);
    },
  },
  {
    name: "a deleted player",
    async play({ game, server, drain }) {
      const [ann, bob] = ["ann", "bob"].map((player) => game.session(player));
      game.fated(Fate.ERASED, () => game.play([ann], 2));
      await drain();
      await server.call("OpsService/DeletePlayer", { game: TOWN.id, playerId: "ann" });
      for (let round = 0; round < 3; ++round) {
        game.fated(Fate.REFUSED, () => game.play([ann], 2));
        game.play([bob], 2);
        await drain();
      }
      await game.problem("rejected", /deleted/);
    },
  },
];
