// Turns a timeline into the numbers that the timeline chart draws.
import { sum } from "../format";
import type { Placement, Shares, TimelinePoint } from "../messages";

export type DrawnPoint = Omit<TimelinePoint, "sessionId" | "seq" | "time" | "favorite">;
/** As much of a timeline as the chart needs. */
export interface Drawn {
  points: DrawnPoint[];
  placements: Placement[];
}

/** A step can be a single action, whose mix would be all or nothing. */
const MIX_WINDOW = 10;

/** A type may be named like a property of every object, such as "constructor". */
export const shareOf = (shares: Shares, type: string) =>
  Object.hasOwn(shares, type) ? shares[type]! : 0;

export const actionOf = (item: { actionIndex: string }) => Number(item.actionIndex);

/** Each type's share of the actions around each point, nearer ones counting more. Other types make up the rest. */
export function smoothedMix(points: DrawnPoint[], types: string[]): number[][] {
  return points.map((centre) => {
    const near = points
      .map((point) => ({
        mix: point.mix,
        weight: MIX_WINDOW - Math.abs(actionOf(point) - actionOf(centre)),
      }))
      .filter(({ weight }) => weight > 0);
    const total = sum(near.map(({ mix, weight }) => weight * sum(Object.values(mix))));
    return types.map(
      (type) => sum(near.map(({ mix, weight }) => weight * shareOf(mix, type))) / (total || 1),
    );
  });
}

/** Each type's share of each point's own actions. */
export const countedMix = (points: DrawnPoint[], types: string[]) =>
  points.map(({ mix }) => types.map((type) => shareOf(mix, type) / (sum(Object.values(mix)) || 1)));

/** The stretches in one phase. Each ends where the next begins. */
export function phaseSpans(points: DrawnPoint[]) {
  const starts = points.filter((point, index) => point.phase !== points[index - 1]?.phase);
  return starts.map((start, index) => ({
    phase: start.phase,
    from: actionOf(start),
    to: actionOf(starts[index + 1] ?? points.at(-1)!),
  }));
}

/** A point is at its step's last action. This adds one where a long first step begins. */
export function fromFirstAction({ points, placements }: Drawn): Drawn {
  const step = sum(Object.values(points[0]?.mix ?? {}));
  if (step < 2) return { points, placements };
  const start = { ...points[0]!, actionIndex: String(actionOf(points[0]!) - step + 1) };
  return { points: [start, ...points], placements };
}

/** The types that the game had during some of the points: `present` ones first, in their order. */
export function typesDuring(points: DrawnPoint[], present: string[]): string[] {
  const had = new Set(points.flatMap(({ preferences }) => Object.keys(preferences)));
  return [...new Set([...present.filter((type) => had.has(type)), ...[...had].sort()])];
}
