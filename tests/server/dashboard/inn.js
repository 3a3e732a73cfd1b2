// The README's game, and players who are played into each kind of shift.
import assert from "node:assert/strict";

export const GAME = "inn";
export const MAP = "old-map";
export const IGNORED = 20;

export const definition = {
  id: GAME,
  actionTypes: ["look", "talk", "read"],
  neutralTypes: ["move"],
  distractions: [{ id: MAP, type: "read" }],
};

export const actions = (count, type) => Array(count).fill({ action: { type } });

/** Plays as one player. Each call returns their phase. */
export function playerOf(server, playerId, game = GAME) {
  const next = new Map();
  const send = async (sessionId, events) => {
    const sessions = [{ playerId, sessionId, firstSeq: next.get(sessionId) ?? 1, events }];
    const [ack] = (await server.call("GameService/Ingest", { game, sessions })).sessions;
    next.set(sessionId, ack.nextSeq);
    return ack.phase;
  };
  /** Enters a room, in which the game places what it is asked to. */
  const enter = async (sessionId, available, { takes = false } = {}) => {
    const request = { game, playerId, sessionId, location: "cellar", available };
    const { token, place } = await server.call("GameService/Decide", request);
    const placed = place.map(({ id }) => id);
    const taken = takes && place[0];
    return send(sessionId, [
      { scene: { location: "cellar", available, placed, decisionToken: token } },
      { action: taken ? { type: taken.type, distraction: taken.id } : { type: "move" } },
    ]);
  };
  return { send, enter };
}

export async function playInn(server) {
  await server.call("OpsService/PutGame", { game: definition });
  const square = { scene: { location: "square", available: ["look", "talk", "move"] } };

  // The alarm comes in one session, and its distractions in the next two.
  const wanderer = playerOf(server, "wanderer");
  await wanderer.send("monday", [square, ...actions(100, "talk")]);
  let steps = 0;
  while ((await wanderer.send("monday", actions(1, "move"))) !== "PHASE_RECOVERING")
    assert.ok(++steps < 100, "no alarm was raised");
  await wanderer.send("monday", [{ end: {} }]);
  await wanderer.enter("tuesday", ["talk", "move"]);
  await wanderer.send("tuesday", [{ end: {} }]);
  const visit = () => wanderer.enter("wednesday", ["talk", "move"], { takes: true });
  while ((await visit()) === "PHASE_RECOVERING") assert.ok(++steps < 200, "nothing was settled");
  await wanderer.send("wednesday", actions(40, "read"));

  const changes = Array.from({ length: 11 }, (_, change) =>
    actions(200, definition.actionTypes[change % 3]),
  );
  await playerOf(server, "fickle").send("long", changes.flat());

  const room = (...then) => [{ scene: { available: ["talk", "move"], placed: [MAP] } }, ...then];
  await playerOf(server, "stubborn").send("long", [
    ...actions(450, "talk"),
    ...Array(IGNORED)
      .fill(room(...actions(1, "talk")))
      .flat(),
    ...room({ action: { type: "read", distraction: MAP } }),
    square,
    ...actions(450, "talk"),
  ]);
}
