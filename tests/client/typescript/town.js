// A real server with the examples' game.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { startServer } from "../../server/dashboard/server.js";
import { ROOT } from "./package.js";

export const TOWN = JSON.parse(readFileSync(join(ROOT, "client/sdk/examples/town.json"), "utf8"));

export async function startTown(options, additions = {}) {
  const server = await startServer(options);
  await server.call("OpsService/PutGame", { game: { ...TOWN, ...additions } });
  return server;
}

const isZero = (value) => value === "" || value === false || value?.length === 0;
const withoutZeros = (events) =>
  JSON.parse(JSON.stringify(events, (key, value) => (key && isZero(value) ? undefined : value)));

/** The player's stored events, in order, with null for one that was rejected or lost. */
export async function storedEvents(server, playerId) {
  const events = [];
  let pageToken;
  do {
    const page = await server.call("OpsService/ExportPlayer", {
      game: "town",
      playerId,
      pageToken,
    });
    for (const run of page.runs ?? []) events.push(...run.events.map(({ event }) => event));
    pageToken = page.nextPageToken;
  } while (pageToken);
  return withoutZeros(events);
}

export async function assertShiftedToReading(server, playerId) {
  const { shifts } = await server.call("OpsService/ListShifts", { game: "town", playerId });
  assert.deepEqual(
    shifts.map(({ outcome, toType }) => [outcome, toType]),
    [["OUTCOME_CONFIRMED", "read"]],
  );
}
