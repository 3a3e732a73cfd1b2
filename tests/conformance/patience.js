// Waiting for what must happen, with no assertion on how soon.
import assert from "node:assert/strict";
import { env } from "node:process";
import { setTimeout as sleep } from "node:timers/promises";

/** Only a client that is stuck takes this long, even on a busy machine. */
export const PATIENCE_MS = 1000 * Number(env.CONFORMANCE_PATIENCE ?? 40);

/**
 * Calls `attempt` until it gives something truthy, and returns that. On a busy machine any question
 * may time out, so a scenario that needs a real answer asks in an attempt.
 */
export async function until(what, attempt) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const result = await attempt();
    if (result) return result;
    assert.ok(Date.now() < deadline, `gave up waiting for ${what}`);
    await sleep(5);
  }
}
