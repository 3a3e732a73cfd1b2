// Faults that must cost no event.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import * as faults from "../faults.js";
import { always, BROKEN } from "../proxy.js";
import { ON_OFFER } from "../town.js";

/** One player has two sessions, so that calls have several entries whose order matters. */
const crowd = (game) => ["ann", "ann", "bob"].map((player) => game.session(player));

/** Checks that the client says why it waits, and holds `count` events. */
async function expectHeld(game, count) {
  await game.problem("retrying");
  assert.equal(await game.flush(20), false, "a flush succeeded with events unacknowledged");
  assert.equal((await game.stats()).queued, count, `it does not hold ${count} events`);
}

/** Calls meet each of `troubles` in turn, and then the trouble ends. */
const outage = (name, ...troubles) => ({
  name,
  async play({ game, proxy, drain }) {
    const sessions = crowd(game);
    game.play(sessions, 2);
    await drain();
    const acknowledged = game.ledger.length;
    for (const fault of troubles) {
      const struck = proxy.inject(fault);
      game.play(sessions, 2);
      await proxy.strikes(struck, 3);
      await expectHeld(game, game.ledger.length - acknowledged);
    }
    proxy.heal();
    game.play(sessions, 2);
  },
});

const restart = (signal) => ({
  name: `a restart after ${signal}`,
  async play({ game, proxy, halt, resume }) {
    const sessions = crowd(game);
    for (let round = 0; round < 2; ++round) {
      let halted;
      const struck = proxy.inject((call) => {
        proxy.heal();
        // The signal comes while the server has the call, or soon after.
        halted = sleep(2).then(() => halt(signal));
        return call.forward();
      });
      game.play(sessions, 20);
      await proxy.strikes(struck, 1);
      await halted;
      game.play(sessions, 5);
      await game.problem("retrying");
      await resume();
    }
    game.play(sessions, 5);
  },
});

export default [
  outage("a proxy that hangs", faults.hang),
  outage("lost requests", faults.lostRequest),
  outage("replies that are cut short", faults.cutReply),
  outage("a proxy's error pages", ...[502, 503, 400, 404].map(faults.page)),
  outage("a bare 200", ...["", "{}", "null"].map(faults.success)),
  outage("a 200 with a page", faults.page(200), faults.success("<html>Sign in</html>")),
  outage(
    "a 200 with too few or too many acknowledgements",
    faults.forged((numbers) => numbers.slice(0, -1)),
    faults.forged((numbers) => [...numbers, 1]),
  ),
  outage(
    "a 200 with empty acknowledgements",
    faults.forged((numbers) => numbers.map(() => 0)),
  ),
  outage("a redirect", faults.redirect),
  outage("overload", faults.overload),
  restart("SIGTERM"),
  restart("SIGKILL"),
  {
    name: "every kind of event",
    async play({ game }) {
      const session = game.session("ann");
      game.scene(session, "square", ON_OFFER, ["old-map", "gossip"]);
      game.action(session, "read", { distraction: "old-map" });
      game.action(session, "talk", { count: 3 });
      game.scene(session, "", []);
      game.metric(session, "revenue", 4.99);
      game.end(session);
    },
  },
  {
    name: "events leave without a flush",
    async play({ game, driver }) {
      game.action(game.session("ann"), "talk");
      await driver.until("the event to leave", async () => (await game.stats()).queued === 0);
    },
  },
  {
    name: "lost replies",
    async play({ game, proxy, drain }) {
      const sessions = crowd(game);
      const struck = proxy.inject(faults.lostReply);
      game.play(sessions, 5);
      await proxy.strikes(struck, 3);
      game.play(sessions, 5);
      await expectHeld(game, game.ledger.length);
      await struck[0].reply;
      proxy.heal();
      await drain();
      assert.ok((await game.stats()).duplicates > 0, "it counts no duplicates");
    },
  },
  ...["request", "reply"].map((late) => ({
    name: `a ${late} that arrives late`,
    async play({ game, proxy, drain }) {
      const sessions = crowd(game);
      const [hold, release] = faults.held();
      const struck = proxy.inject((call) => {
        proxy.heal();
        if (late === "request") return hold(call);
        const reply = call.forward();
        return hold({ forward: () => reply });
      });
      game.play(sessions, 3);
      await proxy.strikes(struck, 1);
      game.play(sessions, 3);
      await drain();
      // It arrives while the client waits for other events, which it must not be taken to settle.
      const next = proxy.inject(async () => {
        release();
        await struck[0].reply;
        return BROKEN;
      });
      game.play(sessions, 3);
      await proxy.strikes(next, 2);
    },
  })),
  {
    name: "a proxy that refuses large calls",
    async play({ game, proxy, drain }) {
      proxy.inject(faults.page(413), (call) => call.body.length > 2000);
      const session = game.session("ann");
      game.action(session, "talk", { count: 300 });
      game.play([session], 20);
      await drain();
    },
  },
  {
    name: "a backlog that needs several calls",
    queue: 50_000,
    async play({ game }) {
      const session = game.session("ann");
      // Each character takes three bytes, and the limit on a call is in bytes.
      game.action(session, "語".repeat(70), { count: 4000 });
      game.play([session], 5);
    },
  },
  {
    name: "entries that fail alone",
    async play({ game, proxy, drain }) {
      const sessions = crowd(game);
      game.play(sessions, 2);
      await drain();
      const isAnns = (part) => part.players.includes("ann");
      const struck = proxy.inject(faults.failingAlone(isAnns), (call) => call.entries.some(isAnns));
      game.play(sessions, 3);
      await proxy.strikes(struck, 3);
      await game.problem("retrying");
      assert.equal(await game.flush(20), false, "a flush succeeded with events unacknowledged");
      game.play(sessions, 3);
    },
  },
  {
    name: "two sessions of each player, over a bad network",
    async play({ game, proxy, drain }) {
      const turns = [faults.lostReply, faults.slow, null, faults.page(502), null, null];
      const struck = proxy.inject((call) =>
        (turns[(struck.length - 1) % turns.length] ?? (() => call.forward()))(call),
      );
      const sessions = ["ann", "bob", "cat", "ann", "bob", "cat"].map((id) => game.session(id));
      for (let round = 0; round < 8; ++round) {
        const calls = struck.length;
        game.play(sessions, 2);
        await proxy.strikes(struck, calls + 1);
      }
      for (const session of sessions) game.end(session);
      await drain();
    },
  },
  {
    name: "a refused key, and then a good one",
    adminKey: `pvk_${"a".repeat(43)}`,
    async play({ game, proxy, server, driver }) {
      const { secret } = await server.call("OpsService/CreateKey", {
        name: "g",
        role: "ROLE_GAME",
      });
      const wrong = `pvk_${"w".repeat(43)}`;
      const bearsWrong = (call) => call.headers.authorization === `Bearer ${wrong}`;
      const sessions = crowd(game);
      game.play(sessions, 3);
      await expectHeld(game, game.ledger.length);

      const refused = proxy.inject((call) => call.forward(), bearsWrong);
      driver.send("key", wrong);
      await proxy.strikes(refused, 1);
      assert.ok((await game.player("ann")).error, "a question with a refused key has no error");

      // Some proxies quote the header that they refuse.
      const quoted = proxy.inject(faults.refusal(401, "unauthenticated", `not ${wrong}`), always);
      driver.send("key", wrong);
      await proxy.strikes(quoted, 1);
      await game.player("cat");
      await expectHeld(game, game.ledger.length);

      proxy.heal();
      driver.send("key", secret);
      game.play(sessions, 3);
      await game.answered(() => game.player("ann"));
      const printed = driver.lines.flat().join();
      assert.ok(!printed.includes(wrong) && !printed.includes(secret), "it printed a key");
    },
  },
  {
    name: "a game that is defined later",
    defined: false,
    async play({ game, define }) {
      const sessions = crowd(game);
      game.play(sessions, 3);
      await game.problem("retrying", /there is no game/);
      await expectHeld(game, game.ledger.length);
      assert.ok((await game.decide(sessions[2])).error, "a decision for no game has no error");
      await define();
      game.play(sessions, 3);
    },
  },
];
