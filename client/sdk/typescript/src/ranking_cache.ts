// Keeps recent rankings, so that a game has something to show in an outage.
import { toJson } from "./json.js";
import type { RankedItem, RankOptions } from "./types.js";

const MAX_CHARACTERS = 8 << 20;

/** The player's key, and then everyone's. The answer to a like question holds only allowed items. */
export function rankingKeys(playerId: string, question: RankOptions): string[] {
  const { count, pool, candidates, location } = question;
  const like = [count || 3, pool || "", candidates ?? [], location || ""];
  return [toJson([playerId, like]), toJson(like)];
}

export class RankingCache {
  // As JSON, so that nothing the game does to its items changes them. Once the newer is half the
  // limit, it replaces the older.
  #newer = new Map<string, string>();
  #older = new Map<string, string>();
  #characters = 0;

  put(keys: string[], items: RankedItem[]) {
    if (this.#characters >= MAX_CHARACTERS / 2) {
      [this.#older, this.#newer, this.#characters] = [this.#newer, new Map<string, string>(), 0];
    }
    const json = JSON.stringify(items);
    for (const key of keys) this.#newer.set(key, json);
    this.#characters += json.length + keys.join().length;
  }

  find(keys: string[]): RankedItem[] {
    const found = keys.map((key) => this.#newer.get(key) ?? this.#older.get(key));
    return JSON.parse(found.find(Boolean) ?? "[]") as RankedItem[];
  }
}
