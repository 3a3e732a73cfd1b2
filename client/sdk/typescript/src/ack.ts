// Reads an acknowledgement, and believes it only if a server could have given it.
import type { Entry } from "./batch.js";
import { isObject } from "./json.js";
import type { Result } from "./transport.js";
import type { Phase } from "./types.js";

export interface Ack extends Result {
  nextSeq: number;
  duplicates: number;
  rejected: { seq: number; reason: string }[];
  withdraw: string[];
  unknownDistractions: string[];
  phase?: Phase;
  holdout?: boolean;
}

const isCount = (value: number) => Number.isSafeInteger(value) && value >= 0;

/** Undefined if it does not fit the entry. */
export function readAck(result: Result, entry: Entry): Ack | undefined {
  const fields = result as Record<string, unknown>;
  const { rejected = [], withdraw = [], unknownDistractions = [] } = fields;
  if (!Array.isArray(rejected) || !rejected.every(isObject)) return;
  if (!Array.isArray(withdraw) || !Array.isArray(unknownDistractions)) return;
  const ack: Ack = {
    error: result.error,
    nextSeq: Number(fields.nextSeq ?? 0),
    duplicates: Number(fields.duplicates ?? 0),
    rejected: rejected.map(({ seq, reason }) => ({
      seq: Number(seq ?? 0),
      reason: typeof reason === "string" ? reason : "",
    })),
    withdraw: withdraw as string[],
    unknownDistractions: unknownDistractions as string[],
    phase: fields.phase as Phase | undefined,
    holdout: fields.holdout === true,
  };
  return ack.error || fits(ack, entry) ? ack : undefined;
}

function fits({ nextSeq, duplicates, rejected }: Ack, { firstSeq, count, gapLost }: Entry) {
  if (!isCount(nextSeq) || !isCount(duplicates)) return false;
  if (nextSeq === 0) return rejected.length === 1 && rejected[0]!.seq === 0 && rejected[0]!.reason;
  // A server applies an entry whole, unless it follows a gap that was not declared.
  if (nextSeq < firstSeq) return !gapLost && duplicates === 0 && rejected.length === 0;
  const endSeq = firstSeq + count;
  return (
    nextSeq >= endSeq &&
    duplicates <= count &&
    rejected.every(({ seq }, i) => seq > (rejected[i - 1]?.seq ?? firstSeq - 1) && seq < endSeq) &&
    // A server that is past the entry has had each of its numbers before.
    (nextSeq === endSeq || duplicates + rejected.length >= count)
  );
}
