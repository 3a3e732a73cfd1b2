// Changes to a game: tried first, and then made only to the revision that was tried.
import { ask, command, dryRun, type CallError } from "./api";
import type { Change, Commands, Game, PutResult } from "./messages";

type EditMethod = "OpsService/PutGame" | "OpsService/RollBackGame" | "OpsService/ImportCatalogue";

/** An edit whose dry run has been made. */
export interface Plan<M extends EditMethod = EditMethod> {
  game: string;
  method: M;
  request: object;
  reply: Commands[M];
  /** What it would change, and the revision that it was tried against. */
  tried: PutResult;
}

/** Far more than can be made between a command and the look for its effect. */
const RECENT_ENTRIES = 10;

const resultOf = (reply: Commands[EditMethod]) => ("result" in reply ? reply.result : reply);

export async function tryEdit<M extends EditMethod>(game: string, method: M, request: object) {
  const reply = await dryRun(method, request);
  return { game, method, request, reply, tried: resultOf(reply) } satisfies Plan<M>;
}

/** Tries a whole definition that was made from `revision`. */
export const tryDefinition = (game: Game, revision: number) =>
  tryEdit(game.id, "OpsService/PutGame", { game, expectedRevision: revision });

const startsWith = (all: Change[], first: Change[]) =>
  JSON.stringify(all.slice(0, first.length)) === JSON.stringify(first);

/** The plan's result, if the game's history has an entry that made just its changes. */
async function findInHistory({ game, tried }: Plan): Promise<PutResult | undefined> {
  const { revisions } = await ask("OpsService/ListRevisions", { game, pageSize: RECENT_ENTRIES });
  const made = revisions.find(
    ({ revision, profileVersion, changes, changeCount }) =>
      revision + profileVersion > tried.revision + tried.profileVersion &&
      changeCount === tried.changeCount &&
      startsWith(tried.changes, changes),
  );
  return made && { ...tried, revision: made.revision, profileVersion: made.profileVersion };
}

/** The server refuses it if the game has changed since the dry run. */
export async function makeEdit(plan: Plan): Promise<PutResult> {
  const request = { ...plan.request, expectedRevision: plan.tried.revision };
  return resultOf(await command(plan.method, request, () => findInHistory(plan)));
}

const findGame = (game: string) =>
  ask("OpsService/GetGame", { game }).catch((error: CallError) => {
    if (error.code !== "not_found") throw error;
  });

/** It never replaces a game that exists. */
export async function createGame(game: Pick<Game, "id" | "actionTypes"> & { rollout: object }) {
  const plan = await tryEdit(game.id, "OpsService/PutGame", { game });
  if (plan.tried.revision) throw new Error(`There is already a game called “${game.id}”.`);
  await command("OpsService/PutGame", { game, expectedRevision: 0 }, async () => {
    const types = (await findGame(game.id))?.game.actionTypes;
    return JSON.stringify(types) === JSON.stringify(game.actionTypes) ? plan.tried : undefined;
  });
}

export const deleteGame = (game: string, expectedRevision: number) =>
  command("OpsService/DeleteGame", { game, expectedRevision }, async () =>
    (await findGame(game)) ? undefined : {},
  );
