// Plays the manual's room through Colyseus's own client. `run` has installed both in GAME.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { env } from "node:process";
import { it } from "node:test";
import { playRoom, rooms } from "../../../client/sdk/typescript/examples/world.mjs";
import { require, shownExample } from "../typescript/package.js";
import { assertShiftedToReading, startTown, storedEvents } from "../typescript/town.js";

const colyseus = require("colyseus.js");

it("recovers the shifts of two players in one room", { timeout: 120_000 }, async (t) => {
  shownExample("colyseus_room.mjs");
  const server = await startTown();
  t.after(() => server.stop());
  const host = fork(join(env.GAME, "host.js"), { env: { ...env, PLAYVANE_URL: server.url } });
  t.after(() => host.kill("SIGKILL"));
  const [port] = await once(host, "message");

  const seats = new Map();
  for (const playerId of ["ann", "bob"]) {
    const client = new colyseus.Client(`ws://127.0.0.1:${port}`);
    seats.set(playerId, await client.joinOrCreate("town", { playerId }));
  }
  assert.equal(seats.get("ann").roomId, seats.get("bob").roomId);

  async function play(seat) {
    let answer;
    seat.onMessage("place", (place) => answer(place));
    const enter = () => new Promise((resolve) => ((answer = resolve), seat.send("enter")));
    let actions = 0;
    for (const room of rooms) {
      for (const action of playRoom(room, await enter())) {
        seat.send("act", action);
        ++actions;
      }
    }
    await enter();
    return actions;
  }
  const counts = await Promise.all([...seats.values()].map(play));

  // The players are still in the room, so their sessions end only as the process does.
  host.kill("SIGTERM");
  assert.deepEqual(await once(host, "exit"), [0, null]);
  for (const playerId of seats.keys()) {
    await assertShiftedToReading(server, playerId);
    const events = await storedEvents(server, playerId);
    assert.equal(events.filter((event) => event.action).length, counts.shift());
    assert.deepEqual(events.at(-1), { end: {} });
  }
});
