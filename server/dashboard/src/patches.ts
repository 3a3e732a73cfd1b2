// The days on which a game's definition changed.
import { usePoll } from "./api";
import type { Revision } from "./messages";
import { hrefWith } from "./route";
import { addDays, today } from "./span";

/** The latest this many are marked. */
const MOST_REVISIONS = 200;
/** A week has each weekday once, so it compares fairly with the week before. */
const DAYS_AFTER = 7;

/** The revisions of one day. Counts are kept by the day, so their effects cannot be told apart. */
export interface Patch {
  date: string;
  /** Oldest first. */
  revisions: Revision[];
  /** The last of them. */
  number: number;
  /** As in "Revision 3" or "Revisions 3–5". */
  name: string;
  /** This page, for the days from it to the next patch. */
  link: string;
}

/** Oldest first. Creating the game is none. */
export function usePatches(game: string): Patch[] {
  const { data } = usePoll("OpsService/ListRevisions", {
    game,
    definitionsOnly: true,
    pageSize: MOST_REVISIONS,
  });
  const byDate = new Map<string, Revision[]>();
  for (const revision of data?.revisions.toReversed() ?? []) {
    const date = revision.time?.slice(0, 10);
    if (date && revision.revision > 1) byDate.set(date, [...(byDate.get(date) ?? []), revision]);
  }
  return [...byDate].map(([date, revisions], index, all) => {
    const [first, number] = [revisions[0]!.revision, revisions.at(-1)!.revision];
    const next = all[index + 1]?.[0];
    const [until] = [addDays(date, DAYS_AFTER - 1), next ? addDays(next, -1) : today()].sort();
    return {
      date,
      revisions,
      number,
      name: first === number ? `Revision ${number}` : `Revisions ${first}–${number}`,
      link: hrefWith({ revision: `${number}`, since: date, until, versus: "", span: "" }),
    };
  });
}
