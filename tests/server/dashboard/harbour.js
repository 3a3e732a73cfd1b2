// A week of play. On the fifth day a patch adds a library, and the players on PC turn to reading.
export const GAME = "harbour";
export const PATCH_DAYS_AGO = 2;
export const PC = "on=pc";
export const PHONE = "on=phone";

const TYPES = ["talk", "fight", "trade", "read"];
const PLACES = ["docks", "market", "<u>inn</u>", ""];
const VISITS = 18;

export const definition = {
  id: GAME,
  actionTypes: TYPES,
  neutralTypes: ["move"],
  distractions: [
    { id: "old-map", type: "read" },
    { id: "duel", type: "fight" },
  ],
  content: TYPES.map((type) => ({ id: `${type}-quest`, types: { [type]: 1 }, pool: "quests" })),
};

export const dateOf = (daysAgo) =>
  new Date(Date.now() - daysAgo * 86_400_000).toISOString().slice(0, 10);

function session(player, daysAgo) {
  const onPc = player % 2 === 0;
  // A few change by themselves, and a few stray for a moment.
  const usual = TYPES[(player + (player % 7 === 0 && daysAgo < 5 ? 1 : 0)) % 3];
  const favourite = onPc && daysAgo <= PATCH_DAYS_AGO ? "read" : usual;
  const visits = Array.from({ length: VISITS }, (_, visit) => {
    const strays = player % 5 === 1 && daysAgo === 1 + (player % 3) && visit === 4;
    const type = strays ? "read" : favourite;
    const placed = visit % 6 === 5 ? [visit % 4 === 1 ? "old-map" : "duel"] : [];
    const wanted = definition.distractions.find((each) => each.id === placed[0])?.type === type;
    const shown = `${TYPES[(visit + player + daysAgo) % 4]}-quest`;
    const location = PLACES[(player >> 1) % 4];
    return [
      { scene: { location, available: [...TYPES, "move"], placed, content: [shown] } },
      { action: { type, distraction: wanted ? placed[0] : "" } },
      { action: { type, content: shown.startsWith(type) ? shown : "" } },
      ...Array(strays ? 6 : 2).fill({ action: { type } }),
      { action: { type: visit % 3 ? "move" : TYPES[visit % 4] } },
    ];
  });
  return {
    playerId: `player-${player}`,
    sessionId: `day-${7 - daysAgo}`,
    firstSeq: 1,
    events: [
      { start: { labels: { on: onPc ? "pc" : "phone" } } },
      ...visits.flat(),
      ...(player === 3 ? ["Talk", "talk ", "dance"].map((type) => ({ action: { type } })) : []),
      ...(daysAgo || player % 4 ? [{ end: {} }] : []),
    ],
  };
}

/** The server must have been started six days ago. */
export async function playWeek(server, players = 42) {
  await server.call("OpsService/PutGame", { game: definition });
  for (let daysAgo = 6; daysAgo >= 0; daysAgo--) {
    if (daysAgo < 6) await server.restart({ daysAgo });
    if (daysAgo === PATCH_DAYS_AGO) {
      const distractions = [...definition.distractions, { id: "library", type: "read" }];
      await server.call("OpsService/PutGame", { game: { ...definition, distractions } });
    }
    const present = (player) =>
      (player + daysAgo) % 5 !== 0 && (player % 3 !== 2 || player % 7 >= daysAgo);
    const sessions = Array.from({ length: players }, (_, player) => player)
      .filter(present)
      .map((player) => session(player, daysAgo));
    await server.call("GameService/Ingest", { game: GAME, sessions });
  }
}
