// Changes to a game's definition: tried first, and then made only to the revision that was tried.
import { ask, command, dryRun } from "./api";
import type { Change, Commands, PutResult } from "./messages";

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
