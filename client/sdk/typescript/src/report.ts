// Keeps the counts, and calls the game back.
import type { Ack } from "./ack.js";
import type { SessionState } from "./queue.js";
import type { Settings } from "./settings.js";
import type { Notice, Problem, Session } from "./types.js";

// How long problems are gathered, so that a full queue does not flood the log.
const GATHER_MS = 100;
// For each set of ids. The oldest is forgotten, and may be announced again.
const MAX_REMEMBERED = 100_000;

const warn = ({ kind, events, message }: Problem) =>
  console.warn(`playvane: ${kind} (events: ${events}): ${message}`);

function call<T>(callback: ((value: T) => unknown) | undefined, value: T) {
  new Promise((resolve) => resolve(callback?.(value))).catch((error) =>
    console.error("playvane: a callback failed:", error),
  );
}

/** True if the id is new. */
function remember(ids: Set<string>, id: string): boolean {
  if (ids.has(id)) return false;
  if (ids.size === MAX_REMEMBERED) ids.delete(ids.values().next().value!);
  ids.add(id);
  return true;
}

export class Report {
  readonly counts = { accepted: 0, duplicates: 0, rejected: 0, dropped: 0, lost: 0, retries: 0 };
  /** Settles once the notices so far have been given. */
  notices: Promise<void> = Promise.resolve();
  readonly #problems = new Map<string, Problem>();
  #timer?: ReturnType<typeof setTimeout>;
  readonly #recovering = new Set<string>();
  readonly #unknown = new Set<string>();

  constructor(
    readonly settings: Settings,
    readonly favoriteOf: (playerId: string) => Promise<string>,
  ) {}

  problem(kind: Problem["kind"], events: number, message: string, session?: Session) {
    if (kind === "dropped" || kind === "rejected" || kind === "lost") this.counts[kind] += events;
    const like = this.#problems.get(kind + message);
    if (like) {
      // Each retry is of the same events.
      like.events = kind === "retrying" ? Math.max(like.events, events) : like.events + events;
    } else {
      const ids = session && { playerId: session.playerId, sessionId: session.id };
      this.#problems.set(kind + message, { kind, message, events, ...ids });
      this.#timer ??= setTimeout(() => this.giveProblems(), GATHER_MS);
    }
  }

  giveProblems() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const problems = [...this.#problems.values()];
    this.#problems.clear();
    for (const problem of problems) call(this.settings.onProblem ?? warn, problem);
  }

  /** Counts the events of an entry that has left the queue. */
  countVerdicts({ handle }: SessionState, count: number, ack: Ack) {
    if (ack.nextSeq === 0) return this.problem("rejected", count, ack.rejected[0]!.reason, handle);
    for (const { reason } of ack.rejected) this.problem("rejected", 1, reason, handle);
    const stored = count - ack.rejected.length;
    // The server counts the resend of an event that it rejected as a duplicate too.
    const duplicates = Math.min(ack.duplicates, stored);
    this.counts.duplicates += duplicates;
    this.counts.accepted += stored - duplicates;
  }

  /** Passes on what an acknowledgement says of its session and player. */
  readNews(state: SessionState, ack: Ack) {
    const session = state.handle;
    for (const id of ack.unknownDistractions) {
      if (!remember(this.#unknown, id)) continue;
      const message = `the game does not define the distraction ${JSON.stringify(id)}`;
      this.problem("unknownDistraction", 0, message, session);
    }
    for (const distraction of ack.withdraw) {
      if (!state.distractions.includes(distraction)) continue;
      state.distractions = state.distractions.filter((id) => id !== distraction);
      queueMicrotask(() => call(this.settings.onWithdrawal, { session, distraction }));
    }
    if (!this.settings.onNotice || !ack.phase || ack.phase === "PHASE_UNSPECIFIED") return;
    // A player who joins the holdout gets the end, so that the game stops what it began.
    if (ack.phase === "PHASE_RECOVERING" && !ack.holdout) {
      if (remember(this.#recovering, session.playerId)) this.#announce("began", session);
    } else if (this.#recovering.delete(session.playerId)) {
      this.#announce("ended", session);
    }
  }

  #announce(kind: Notice["kind"], { playerId, id: sessionId }: Session) {
    const favorite = kind === "ended" ? this.favoriteOf(playerId) : "";
    this.notices = this.notices.then(async () =>
      call(this.settings.onNotice, { kind, playerId, sessionId, favorite: await favorite }),
    );
  }
}
