// What acknowledgements tell a game: notices, withdrawals and unknown distractions.
import assert from "node:assert/strict";
import { ON_OFFER, TOWN } from "../town.js";

const MAX_ROOMS = 150;

/** A player talks in room after room, and then stops. */
async function tireOfTalk({ game, drain }, session) {
  for (let room = 0; room < 40; ++room) {
    game.scene(session, "square", ON_OFFER);
    game.action(session, "talk", { count: 3 });
    game.action(session, "move");
  }
  await drain();
}

/** Plays a player who has turned to reading, until their recovery ends. Gives the favourite. */
async function recover(stage, player) {
  const { game, driver, server } = stage;
  const session = game.session(player);
  await tireOfTalk(stage, session);
  const notices = () => driver.heard("notice", player);
  assert.deepEqual(notices(), [], "a notice came before any shift");
  for (let room = 0; notices().length < 2; ++room) {
    assert.ok(room < MAX_ROOMS, `after ${room} rooms, the notices are: ${notices()}`);
    if ((await game.decide(session)).ids.includes("old-map"))
      game.action(session, "read", { distraction: "old-map" });
    game.action(session, "move");
  }
  await stage.drain();
  const { shifts } = await server.call("OpsService/ListShifts", {
    game: TOWN.id,
    playerId: player,
  });
  assert.deepEqual(
    notices()
      .slice(0, 2)
      .map(([kind]) => kind),
    ["began", "ended"],
  );
  return { ...shifts[0], favorite: notices()[1][1] };
}

export default [
  {
    name: "a shift is recovered, with notices",
    async play(stage) {
      // The favourite is empty if the question for it timed out, so a busy machine has more tries.
      let shift;
      for (const player of ["ann", "bob", "cat"]) {
        shift = await recover(stage, player);
        if (shift.favorite) break;
      }
      const { outcome, toType, favorite } = shift;
      assert.deepEqual([outcome, toType, favorite], ["OUTCOME_CONFIRMED", "read", "read"]);
    },
  },
  {
    name: "the holdout gets no notices",
    async play(stage) {
      const { game, driver, server, define, drain } = stage;
      await define({ rollout: { holdout: 1 } });
      const session = game.session("ann");
      await tireOfTalk(stage, session);
      await driver.until("a recovery", async () => {
        game.action(session, "move", { count: 5 });
        await drain();
        const model = await server.call("GameService/GetPlayer", {
          game: TOWN.id,
          playerId: "ann",
        });
        return model.phase === "PHASE_RECOVERING";
      });
      await game.answered(() => game.player("ann"));
      assert.deepEqual(driver.heard("notice"), []);
    },
  },
  {
    name: "an idle player hears of a withdrawal, once",
    async play({ game, driver, define, drain }) {
      const [ann, bob] = ["ann", "bob"].map((player) => game.session(player));
      game.scene(ann, "square", ON_OFFER, ["old-map", "gossip"]);
      game.scene(bob, "square", ON_OFFER, ["old-map"]);
      game.action(bob, "read", { distraction: "old-map" });
      await drain();
      const disabled = [];
      for (const id of ["old-map", "gossip"]) {
        disabled.push(id);
        await define({
          distractions: TOWN.distractions.map((d) => ({ ...d, disabled: disabled.includes(d.id) })),
        });
        await driver.until(`${id} to be withdrawn`, () => driver.heard("withdraw", "ann", id)[0]);
      }
      // The server names them in each acknowledgement until the game says that they have gone.
      game.play([ann, bob], 1);
      await game.answered(() => game.player("ann"));
      assert.deepEqual(
        driver.heard("withdraw"),
        disabled.map((id) => ["ann", id]),
      );
    },
  },
  {
    name: "an unknown distraction is reported",
    async play({ game, driver, drain }) {
      const session = game.session("ann");
      // The acknowledgement that names it may time out, so each try has an id of its own.
      await driver.until("a problem that names it", async () => {
        game.action(session, "read", { distraction: `typo-${game.ledger.length}` });
        await drain();
        return game.problems("unknown").some(({ message }) => message.includes("typo-"));
      });
    },
  },
];
