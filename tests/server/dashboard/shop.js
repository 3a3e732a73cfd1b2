// A game whose treated players spend more and die less, with one big spender and one shared id.
export const GAME = "shop";
export const REVENUE = "<u>revenue</u>";
export const SHARED = "00000000-0000-0000-0000-000000000000";

const BATCH = 200;

export async function playShop(server, players = 400) {
  const put = (rollout) =>
    server.call("OpsService/PutGame", {
      game: { id: GAME, actionTypes: ["talk", "read"], rollout },
    });
  const ingest = async (sessions) => {
    const acks = [];
    for (let from = 0; from < sessions.length; from += BATCH) {
      const request = { game: GAME, sessions: sessions.slice(from, from + BATCH) };
      acks.push(...(await server.call("GameService/Ingest", request)).sessions);
    }
    return acks;
  };
  const visit = (playerId, sessionId, index) => ({
    playerId,
    sessionId,
    firstSeq: 1,
    events: [
      { start: { labels: { build: String(index % 4) } } },
      ...Array.from({ length: 20 + (index % 7) }, (_, turn) => ({
        action: { type: "read" },
        playTimeMs: 6000 * turn,
      })),
    ],
  });
  const metric = (name, value) => ({ metric: { name, value } });

  await put({});
  await ingest(Array.from({ length: 3 }, (_, index) => visit(SHARED, `s${index}`, index)));
  await put({ holdout: 0.5 });
  const visits = Array.from({ length: players }, (_, index) => visit(`p${index}`, "s", index));
  const acks = await ingest(visits);
  await ingest(
    visits.map((session, index) => ({
      ...session,
      firstSeq: acks[index].nextSeq,
      events: [
        metric(REVENUE, (index % 3) + (acks[index].holdout ? 1 : 3)),
        metric("deaths", (index % 3) + (acks[index].holdout ? 3 : 1)),
        metric("gems", index ? index % 5 : 100000),
        { end: {} },
      ],
    })),
  );
  return { heldOut: visits[acks.findIndex(({ holdout }) => holdout)].playerId };
}
