// Checks a client's options, and fills in the defaults.
import type { ClientOptions } from "./types.js";

/** A timer that is set for longer fires at once. */
export const MAX_DELAY_MS = 2 ** 31 - 1;

const DEFAULTS = {
  batchDelayMs: 50,
  maxQueuedEvents: 500_000,
  callTimeoutMs: 10_000,
  answerTimeoutMs: 500,
  minBackoffMs: 100,
  maxBackoffMs: 5_000,
  withdrawalIntervalMs: 2_000,
  closeTimeoutMs: 2_000,
};

const OTHER_OPTIONS = [
  "url",
  "game",
  "key",
  "allowKeyInClear",
  "onProblem",
  "onNotice",
  "onWithdrawal",
];

export type Settings = ClientOptions & typeof DEFAULTS;

export function readSettings(options: ClientOptions): Settings {
  if (typeof options.game !== "string" || !options.game) {
    throw new TypeError("playvane: game must be the game's id");
  }
  for (const name of Object.keys(options)) {
    if (!(name in DEFAULTS) && !OTHER_OPTIONS.includes(name)) {
      throw new TypeError(`playvane: there is no option ${name}`);
    }
  }
  const settings = { ...DEFAULTS, ...options };
  for (const name of Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[]) {
    const value = options[name] ?? DEFAULTS[name];
    if (typeof value !== "number" || !(value >= 1)) {
      throw new TypeError(`playvane: ${name} must be a number, and at least 1`);
    }
    settings[name] = Math.min(value, MAX_DELAY_MS);
  }
  return settings;
}
