// Sets what the game tracked against what the server stored, and what the client says of it.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { Fate } from "./game.js";
import { TOWN } from "./town.js";

const GAP = "a gap";
const REJECTED = "a rejected event";

/** What a session holds under each number, for each session, in the order that they began. */
async function storedSessions(server, playerId) {
  const sessions = new Map();
  let pageToken = "";
  do {
    const page = await server.call("OpsService/ExportPlayer", {
      game: TOWN.id,
      playerId,
      pageToken,
    });
    for (const run of page.runs.filter((run) => run.playerId === playerId)) {
      if (!sessions.has(run.sessionId)) sessions.set(run.sessionId, []);
      for (const { event, lost, order } of run.events) {
        const slot = { held: event ?? (lost ? GAP : REJECTED), order: Number(order) };
        sessions.get(run.sessionId).push(...Array(Number(lost ?? 1)).fill(slot));
      }
    }
    pageToken = page.nextPageToken;
  } while (pageToken);
  return [...sessions.values()].sort((a, b) => a[0].order - b[0].order);
}

function isSame(held, event) {
  const [[kind, fields]] = Object.entries(event);
  // `true` and `false` say whether a field is set, as for a token.
  const matches = ([name, value]) =>
    isDeepStrictEqual(typeof value === "boolean" ? !!held[kind][name] : held[kind][name], value);
  return held[kind] !== undefined && Object.entries(fields).every(matches);
}

function fits(held, { event, fate }) {
  if (held === GAP) return fate !== Fate.STORED;
  if (held === REJECTED) return fate === Fate.MALFORMED;
  return [Fate.STORED, Fate.AT_RISK].includes(fate) && isSame(held, event);
}

/** Checks one player's events, and returns each with what the server `held` for it. */
async function auditPlayer(server, player, ledger) {
  const stored = await storedSessions(server, player);
  const sessions = [...new Set(ledger.map(({ session }) => session))];
  assert.equal(stored.length, sessions.length, `${player} has ${stored.length} stored sessions`);
  const reached = sessions.map(() => 0);
  // After a restore, one session's entry can meet a gap while the next one's is applied.
  const ordered = !ledger.some(({ fate }) => fate === Fate.LOST);
  let lastOrder = -1;
  const outcomes = ledger.map((entry) => {
    const index = sessions.indexOf(entry.session);
    const { held = "nothing", order } = stored[index][reached[index]++] ?? {};
    const where = `event ${reached[index]} of ${player}'s session ${entry.session.name}`;
    const show = JSON.stringify;
    if (!fits(held, entry))
      assert.fail(`${where} is ${show(entry.event)} (${entry.fate}), stored as ${show(held)}`);
    if (ordered && held !== GAP) {
      assert.ok(order > lastOrder, `${where} overtook an event of the player's other session`);
      lastOrder = order;
    }
    return { ...entry, held };
  });
  stored.forEach(({ length }, index) =>
    assert.equal(length, reached[index], `${player} has ${length} events, of ${reached[index]}`),
  );
  return outcomes;
}

async function auditStore(server, ledger) {
  const outcomes = [];
  for (const player of new Set(ledger.map(({ session }) => session.player))) {
    const theirs = ledger.filter(({ session }) => session.player === player);
    const known = theirs.some(({ fate }) => fate === Fate.STORED);
    outcomes.push(...(known ? await auditPlayer(server, player, theirs) : theirs));
  }
  return outcomes;
}

/** Flushes, and checks that nothing was lost, doubled or reordered, or given up in silence. */
export async function audit(server, game) {
  assert.ok(await game.flush(), "the queue did not drain");
  const outcomes = await auditStore(server, game.ledger);
  const count = (test) => outcomes.filter(test).length;
  const lost = count(({ fate }) => fate === Fate.LOST);
  const acknowledged =
    lost + count(({ held, fate }) => typeof held === "object" || fate === Fate.ERASED);
  const rejected = count(({ held, fate }) => held === REJECTED || fate === Fate.REFUSED);
  const dropped = count(({ held }) => held === GAP) - lost;
  // The store cannot show who gave up the events of a player whose id is malformed.
  const either = outcomes.length - acknowledged - rejected - dropped;

  const stats = await game.stats();
  const truth = { acknowledged, rejected, dropped, rejectedOrDropped: either, lost };
  assert.ok(
    stats.queued === 0 &&
      stats.accepted + stats.duplicates === acknowledged &&
      stats.rejected >= rejected &&
      stats.dropped >= dropped &&
      stats.rejected + stats.dropped === rejected + dropped + either &&
      stats.lost === lost,
    `the stats are ${JSON.stringify(stats)}, and the truth is ${JSON.stringify(truth)}`,
  );
  for (const kind of ["rejected", "dropped", "lost"]) {
    const told = () => game.problems(kind).reduce((sum, { events }) => sum + events, 0);
    await game.driver.until(`problems for ${stats[kind]} ${kind}`, () => told() >= stats[kind]);
    assert.equal(told(), stats[kind], `problems tell of ${told()} ${kind}, not ${stats[kind]}`);
  }
}
