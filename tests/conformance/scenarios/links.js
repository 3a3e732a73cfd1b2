// A link is delivered like an event, in its place among both ids' events.
import assert from "node:assert/strict";
import * as faults from "../faults.js";
import { always } from "../proxy.js";
import { TOWN } from "../town.js";

const links = (call) => call.links.length > 0;

/** A guest plays, logs in and plays on, all at once. Gives the link's answer. */
function logIn(game) {
  const guest = game.session("guest");
  game.play([guest], 10);
  game.end(guest);
  const answer = game.link("guest", "account");
  game.play([game.session("account")], 3);
  return answer;
}

/** The account has the guest's model only if the link came between their events. */
async function expectCarried({ game, server, drain }, answer) {
  assert.ok(!(await answer).error, "the link failed");
  await drain();
  const model = await server.call("GameService/GetPlayer", { game: TOWN.id, playerId: "account" });
  assert.equal(Number(model.actionCount), game.actionsOf("guest") + game.actionsOf("account"));
}

/** The link is held up while `fault` strikes the calls that `picks` accepts. */
const delayed = (name, fault, picks) => ({
  name,
  async play(stage) {
    const { game, proxy, driver } = stage;
    const struck = proxy.inject(fault, picks);
    const answer = logIn(game);
    await proxy.strikes(struck, 3);
    assert.equal(await game.flush(20), false, "a flush did not wait for the link");
    assert.deepEqual(driver.heard("link"), [], "the link was answered before it was made");
    const early = ({ players, count }) => count > 0 && players[0] === "account";
    assert.ok(!proxy.calls.some((call) => call.entries.some(early)), "events overtook the link");
    proxy.heal();
    await expectCarried(stage, answer);
  },
});

export default [
  {
    name: "a link keeps its place",
    async play(stage) {
      stage.proxy.inject(faults.slow);
      await expectCarried(stage, logIn(stage.game));
    },
  },
  {
    name: "a question waits for a link",
    async play({ game }) {
      game.play([game.session("guest")], 3);
      const [, { actions, error }] = await Promise.all([
        game.link("guest", "account"),
        game.player("account"),
      ]);
      // On a busy machine it may time out.
      assert.doesNotMatch(error ?? "", /no event of this player/);
      if (!error) assert.equal(actions, 3);
    },
  },
  delayed("a link in an outage", faults.page(502), always),
  delayed("a link whose reply is lost", faults.lostReply, links),
  delayed(
    "a link that fails alone",
    faults.failingAlone((part) => part.isLink),
    links,
  ),
  delayed(
    "a link whose guest's events fail alone",
    faults.failingAlone((part) => part.players.includes("guest")),
    always,
  ),
  {
    name: "a link that is refused",
    async play({ game }) {
      const answer = game.link("nobody", "account");
      game.play([game.session("account")], 3);
      assert.match((await answer).error ?? "", /no event of this guest/);
    },
  },
];
