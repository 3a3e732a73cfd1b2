// Says when idle sessions that hold distractions should ask about withdrawals.
import { backgroundTimer } from "./host.js";
import type { SessionState } from "./queue.js";

export class SceneWatch {
  /** The sessions that are to be asked about in the next calls. */
  readonly due = new Set<SessionState>();
  // Weak, so that a session which the game drops without ending it is not asked about for ever.
  readonly #watched = new Map<string, WeakRef<SessionState>>();
  #scheduled = false;

  constructor(
    readonly intervalMs: number,
    readonly onDue: () => void,
  ) {}

  watch(session: SessionState) {
    if (session.distractions.length === 0) return;
    this.#watched.set(session.handle.id, new WeakRef(session));
    this.#schedule();
  }

  clear() {
    this.#watched.clear();
    this.due.clear();
  }

  #schedule() {
    if (this.#scheduled || this.#watched.size === 0) return;
    this.#scheduled = true;
    backgroundTimer(() => this.#startRound(), this.intervalMs);
  }

  #startRound() {
    for (const [id, reference] of this.#watched) {
      const session = reference.deref();
      if (!session?.distractions.length) this.#watched.delete(id);
      // The server may not know a session of which it has acknowledged nothing.
      else if (session.expectedSeq > 1) this.due.add(session);
    }
    this.#scheduled = false;
    this.#schedule();
    this.onDue();
  }
}
