// Turns the server's results, which leave out zero values, into the game's answers.
import { isObject } from "./json.js";
import type { Result } from "./transport.js";
import type * as api from "./types.js";

type Sparse<T> = Result & Partial<Omit<T, "error">>;

/** A copy of a list. Anything else is an empty one. */
export const listOf = <T>(list: readonly T[] | undefined): T[] =>
  Array.isArray(list) ? [...(list as T[])] : [];

const objectsOf = <T extends object>(list: T[] | undefined) =>
  listOf(list).filter((item): boolean => isObject(item));

const outcome = ({ error }: Result): api.Answer =>
  error ? { error: error.message, refused: !error.retry } : { refused: false };

const readDistractions = (list?: api.Distraction[]) =>
  objectsOf(list).map(({ id, type, data = "", meantFor }) => ({
    id,
    type,
    data,
    meantFor: listOf(meantFor),
  }));

/** `scene` has what the game said of the scene when `asker` asked. */
export function readDecision(result: Result, asker: string, scene: api.Scene): api.Decision {
  type Member = { playerId: string; token?: string };
  const reply = result as Sparse<api.Decision & { token: string; members: Member[] }>;
  const place = readDistractions(reply.place);
  return {
    ...outcome(result),
    place: [...place],
    wouldPlace: readDistractions(reply.wouldPlace),
    phase: reply.phase ?? "PHASE_UNSPECIFIED",
    reason: reply.reason ?? "REASON_UNSPECIFIED",
    toScene({ playerId = asker, failed = [] } = {}) {
      const member = objectsOf(reply.members).find((member) => member.playerId === playerId);
      const ids = (own: boolean, spawned: boolean) =>
        place
          .filter(({ meantFor }) => own === (meantFor[0] ? meantFor : [asker]).includes(playerId))
          .map(({ id }) => id)
          .filter((id) => spawned !== failed.includes(id));
      return {
        ...scene,
        placed: ids(true, true),
        failed: ids(true, false),
        placedForOthers: ids(false, true),
        decisionToken: member?.token ?? (playerId === asker ? reply.token : undefined),
        decisionTimedOut: result.error !== undefined,
      };
    },
  };
}

export function readItems(result: Result): api.RankedItem[] {
  const zeros = { taste: 0, doubt: 0, appeal: 0, freshness: 0, variety: 0 };
  return objectsOf((result as Sparse<api.Ranking>).items).map(
    ({ id, score = 0, data = "", explanation }) => ({
      id,
      score,
      data,
      ...(explanation && { explanation: { ...zeros, ...explanation } }),
    }),
  );
}

export function readRanking(
  result: Result,
  items: api.RankedItem[],
  scene: api.Scene,
): api.Ranking {
  const { basis = "RANK_BASIS_UNSPECIFIED", token } = result as { basis?: string; token?: string };
  const content = items.map(({ id }) => id);
  const toScene = () => ({ ...scene, content: [...content], rankToken: token });
  return { ...outcome(result), items, basis, toScene };
}

export function readPlayer(result: Result): api.PlayerModel {
  const reply = result as Sparse<api.PlayerModel & { own: object }>;
  return {
    ...outcome(result),
    preferences: reply.preferences ?? {},
    uncertainty: reply.uncertainty ?? {},
    favorite: reply.favorite ?? "",
    confidence: reply.confidence ?? 0,
    style: reply.style,
    actionCount: Number(reply.actionCount ?? 0),
    phase: reply.phase ?? "PHASE_UNSPECIFIED",
    group: reply.group ?? "GROUP_UNSPECIFIED",
    fromPopulation: reply.own !== undefined,
    linked: reply.linked ?? false,
    shared: reply.shared ?? false,
  };
}

export function readStory(result: Result): api.StoryDecision {
  const { action, wouldAct, open } = result as Sparse<api.StoryDecision>;
  return { ...outcome(result), action, wouldAct, open: listOf(open) };
}

export function readLink(result: Result): api.LinkResult {
  const { modelCarried = false, group = "GROUP_UNSPECIFIED" } = result as Sparse<api.LinkResult>;
  return { ...outcome(result), modelCarried, group };
}
