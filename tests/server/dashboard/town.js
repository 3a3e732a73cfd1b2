// A game whose names hold markup and URL syntax, and a player in it who turns from talking to reading.
export const GAME = "town/<u>1</u>?";
export const PLAYER = `<img src=x onerror="alert(1)"> a+b&c=%2F#é`;
export const SESSION = "../<script>alert(2)</script>";
export const LOCATION = "<u>square</u>";
export const DISTRACTION = "<u>old-map</u>";
export const UNMAPPED = "<u>dance</u>";
export const EXTRAS = 30;

const definition = {
  id: GAME,
  actionTypes: ["look", "talk", "read"],
  neutralTypes: ["move"],
  distractions: [
    { id: DISTRACTION, type: "read" },
    { id: "statue", type: "look" },
  ],
  bandit: { perScene: 3 },
  rollout: { holdout: 0.5 },
};

function visits(count, favourite, placed = [], more = 2) {
  const visit = [
    { scene: { location: LOCATION, available: ["look", "talk", "read", "move"], placed } },
    { action: { type: favourite, distraction: placed[0] } },
    ...[...Array(more).fill(favourite), "move"].map((type) => ({ action: { type } })),
  ];
  return Array(count).fill(visit).flat();
}

export async function playTown(server) {
  await server.call("OpsService/PutGame", { game: definition });
  await server.call("OpsService/PutGame", { game: { id: "unplayed", actionTypes: ["look"] } });
  const ingest = (sessions) => server.call("GameService/Ingest", { game: GAME, sessions });
  await ingest(
    Array.from({ length: EXTRAS }, (_, index) => ({
      playerId: `extra-${index}`,
      sessionId: "s",
      firstSeq: 1,
      events: [{ action: { type: "look" } }, { end: {} }],
    })),
  );
  const events = [
    ...visits(40, "talk"),
    // Short visits, so that the recovery outlasts one and meets a distraction.
    ...visits(40, "read", [DISTRACTION, "statue"], 1),
    { action: { type: UNMAPPED } },
    { action: {} },
  ];
  await ingest([{ playerId: PLAYER, sessionId: SESSION, firstSeq: 1, events }]);
}
