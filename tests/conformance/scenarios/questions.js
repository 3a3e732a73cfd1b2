// Each question gets one answer, which takes in the player's earlier events.
import assert from "node:assert/strict";
import * as faults from "../faults.js";
import { BAD } from "../game.js";
import { always } from "../proxy.js";

const asks = (call) => call.questions.length > 0;

/** Asks one question of each kind, and checks that each fails and gives nothing. */
async function expectFailures(game, session) {
  const [decision, ranking, player] = await Promise.all([
    game.decide(session),
    game.rank(session, 1),
    game.player(session.player),
  ]);
  assert.ok(decision.error && ranking.error && player.error, "a failed question has no error");
  assert.deepEqual([decision.ids, ranking.ids, player.favorite || ""], [[], [], ""]);
}

/** Questions fail under each of `troubles`, with events and without, and then succeed again. */
const failing = (name, ...troubles) => ({
  name,
  async play({ game, proxy, drain }) {
    const [idle, busy] = ["ann", "bob"].map((player) => game.session(player));
    for (const fault of troubles) {
      proxy.heal();
      game.play([idle, busy], 1);
      await drain();
      proxy.inject(fault, always);
      game.play([busy], 1);
      await Promise.all([expectFailures(game, idle), expectFailures(game, busy)]);
    }
    proxy.heal();
    await game.answered(() => game.decide(busy));
  },
});

export default [
  failing("questions that hang", faults.hang),
  failing("questions that meet an outage", faults.lostRequest, faults.page(502)),
  failing("questions that get a page or nothing", faults.page(200), faults.success("{}")),
  {
    name: "questions whose answers come too late",
    async play({ game, proxy, drain }) {
      const session = game.session("ann");
      game.play([session], 1);
      await drain();
      const [hold, release] = faults.held();
      const struck = proxy.inject(hold, asks);
      await expectFailures(game, session);
      release();
      await Promise.all(struck.map((call) => call.reply));
    },
  },
  {
    name: "questions see earlier events",
    async play({ game, proxy }) {
      const sessions = ["ann", "ann", "bob"].map((player) => game.session(player));
      const struck = proxy.inject(faults.slow);
      for (const onTheirWay of [false, true, false, true]) {
        const { actions, favorite } = await game.answered(async () => {
          await game.flush();
          const calls = struck.length;
          game.play(sessions, 2);
          if (onTheirWay) await proxy.strikes(struck, calls + 1);
          const answer = await game.player("ann");
          assert.doesNotMatch(answer.error ?? "", /no event of this player/);
          return answer;
        });
        assert.deepEqual([actions, favorite], [game.actionsOf("ann"), "talk"]);
      }
    },
  },
  {
    name: "questions see events that take several calls",
    async play({ game, proxy }) {
      const session = game.session("ann");
      proxy.inject(faults.page(413), (call) => call.events > 20);
      for (let round = 0; round < 4; ++round) {
        game.action(session, "talk", { count: 30 });
        // It may fail with the call that was too large, but it may not leave events out.
        const { actions, error } = await game.player("ann");
        if (!error) assert.equal(actions, game.actionsOf("ann"));
        await game.flush();
      }
    },
  },
  {
    name: "questions without events pass a slow batch",
    async play({ game, proxy, driver, drain }) {
      const idle = game.session("idle");
      game.play([idle], 1);
      await drain();
      const struck = proxy.inject(faults.hang);
      const busy = Array.from({ length: 12 }, (_, i) => game.session(`busy-${i}`));
      game.play(busy, 1);
      await driver.until("answers while a batch hangs", async () => {
        const batch = struck.findLast((call) => call.open);
        if (!batch) return false;
        const answers = await Promise.all([game.player("idle"), game.rank(idle, 2)]);
        return batch.open && answers.every(({ error }) => !error);
      });
    },
  },
  {
    name: "questions that fail alone",
    async play({ game, proxy, drain }) {
      const [ann, bob] = ["ann", "bob"].map((player) => game.session(player));
      game.play([ann, bob], 1);
      await drain();
      const isAnns = (part) => part.count === undefined && part.players.includes("ann");
      proxy.inject(faults.failingAlone(isAnns), asks);
      await game.answered(async () => {
        const [, unknown, garbled, good] = await Promise.all([
          expectFailures(game, ann),
          game.player("nobody"),
          game.player(BAD),
          game.player("bob"),
        ]);
        assert.ok(unknown.error && garbled.error, "a question about nobody has no error");
        return good;
      });
      assert.ok((await game.decide(bob, BAD)).error, "a decision for bad text has no error");
      game.play([bob], 1);
    },
  },
  {
    name: "many questions at once get their own answers",
    async play({ game, driver }) {
      const sessions = Array.from({ length: 20 }, (_, i) => game.session(`p${i}`));
      sessions.forEach((session, i) => game.action(session, "talk", { count: i + 1 }));
      const check = async (session, i) => {
        const count = 1 + (i % 3);
        const [player, ranking] = await Promise.all([
          game.player(session.player),
          game.rank(session, count),
          game.decide(session),
        ]);
        if (player.error || ranking.error) return false;
        assert.deepEqual([player.actions, ranking.ids.length], [i + 1, count]);
        return true;
      };
      await Promise.all(sessions.map((s, i) => driver.until("answers", () => check(s, i))));
    },
  },
  {
    name: "a ranking that fails is the last like one",
    async play({ game, proxy }) {
      const [ann, bob, cat] = ["ann", "bob", "cat"].map((player) => game.session(player));
      game.action(ann, "talk", { count: 30 });
      game.action(bob, "read", { count: 30 });
      const anns = await game.answered(() => game.rank(ann, 2));
      const bobs = await game.answered(() => game.rank(bob, 2));
      assert.deepEqual([anns.ids[0], bobs.ids[0]], ["tavern", "library"]);
      proxy.inject(faults.page(502), always);
      const answers = await Promise.all([game.rank(ann, 2), game.rank(cat, 2), game.rank(ann, 1)]);
      assert.ok(
        answers.every(({ error }) => error),
        "a failed ranking has no error",
      );
      assert.deepEqual(
        answers.map(({ ids }) => ids),
        [anns.ids, bobs.ids, []],
      );
    },
  },
];
