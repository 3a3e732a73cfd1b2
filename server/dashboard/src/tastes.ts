// What share of the players had each favourite, and how that differs between two sets of days.
import { percent, sum } from "./format";
import type { Day } from "./messages";

/** Smaller moves are not worth a sentence. */
const LEAST_TOLD_CHANGE = 0.03;

export const playersWhoLiked = (type: string, day?: Day) =>
  Number(day?.favorites.find(({ name }) => name === type)?.count ?? 0);

/** A player counts once for each of the days on which they played. */
export function favouriteShares(days: Day[]): Map<string, number> {
  const players = new Map<string, number>();
  for (const { name, count } of days.flatMap((day) => day.favorites))
    players.set(name, (players.get(name) ?? 0) + Number(count));
  const all = sum([...players.values()]);
  return new Map([...players].map(([type, count]) => [type, count / all]));
}

export interface TasteChange {
  type: string;
  share: number;
  /** Absent if there is nothing to compare with. */
  other?: number;
  /** Between the two as they are shown, in whole percentage points. */
  points: number;
}

/** The largest rise comes first, or else the largest share. */
export function tasteChanges(days: Day[], otherDays: Day[] = []): TasteChange[] {
  const [shares, others] = [favouriteShares(days), favouriteShares(otherDays)];
  if (!shares.size) return [];
  return [...new Set([...shares.keys(), ...others.keys()])]
    .map((type) => {
      const share = shares.get(type) ?? 0;
      const other = others.size ? (others.get(type) ?? 0) : undefined;
      const points = Math.round(100 * share) - Math.round(100 * (other ?? share));
      return { type, share, other, points };
    })
    .sort((a, b) => b.points - a.points || b.share - a.share);
}

/** The largest rise and fall, in words. */
export function tasteChangeText(changes: TasteChange[]): string {
  if (changes[0]?.other === undefined)
    return "There is no play to compare on one side of it, so its effect cannot be seen.";
  const tell = ({ type, share, other = 0 }: TasteChange, verb: string, sign: number) =>
    sign * (share - other) >= LEAST_TOLD_CHANGE
      ? [`“${type}” ${verb} from ${percent(other)} of daily players to ${percent(share)}`]
      : [];
  const moves = [...tell(changes[0], "rose", 1), ...tell(changes.at(-1)!, "fell", -1)];
  return moves.length ? `As a favourite, ${moves.join(", and ")}.` : "Favourites hardly moved.";
}
