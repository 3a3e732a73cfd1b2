// A game that is hard to draw: 14 types, all of which players shift between, and places with long names.
export const GAME = "crowded";
export const TYPES = [
  ...["talk", "read", "fight", "loot", "craft", "sneak", "trade", "fish", "cook", "build", "ride"],
  ...["ui.inventory.equipment.sort", "ui.inventory.equipment.swap", "explore"],
];
export const PLACES = Array.from(
  { length: 10 },
  (_, room) => `Assets/Levels/Chapter_03/Sunken_Cathedral/Room_${room}/Interior.unity`,
);

export async function playCrowded(server) {
  await server.call("OpsService/PutGame", { game: { id: GAME, actionTypes: TYPES } });
  const sessions = Array.from({ length: 3 * TYPES.length }, (_, player) => {
    const actions = (count, type) =>
      Array(count).fill({ action: { type, location: PLACES[player % PLACES.length] } });
    const typeAt = (index) => TYPES[index % TYPES.length];
    return {
      playerId: `p${player}`,
      sessionId: "s",
      firstSeq: 1,
      events: [...actions(100, typeAt(player)), ...actions(60, typeAt(player + 1 + (player % 3)))],
    };
  });
  await server.call("GameService/Ingest", { game: GAME, sessions });
}
