// Turns a game's calls on a session into events and questions.
import { listOf, readDecision, readItems, readRanking, readStory } from "./answers.js";
import { actionJson, eventJson } from "./event_json.js";
import { toId, toJson } from "./json.js";
import type { SessionState } from "./queue.js";
import { type RankingCache, rankingKeys } from "./ranking_cache.js";
import type { Sender } from "./sender.js";
import type * as api from "./types.js";

function randomId(): string {
  // Node 18 has no global crypto. The time guards against a game that seeds Math.random.
  const words = globalThis.crypto
    ? [...crypto.getRandomValues(new Uint32Array(4))]
    : [Date.now() >>> 0, ...[0, 0, 0].map(() => (Math.random() * 2 ** 32) >>> 0)];
  return words.map((word) => word.toString(16).padStart(8, "0")).join("");
}

// A value that is no list goes as it is, for the server to name the mistake.
const copy = <T>(list: readonly T[] | undefined) => (Array.isArray(list) ? listOf<T>(list) : list);

export class LiveSession implements api.Session {
  readonly id = randomId();
  readonly #state: SessionState;
  readonly #sender: Sender;
  readonly #rankings: RankingCache;

  constructor(
    readonly playerId: string,
    options: api.SessionOptions | undefined,
    sender: Sender,
    rankings: RankingCache,
  ) {
    const header = toJson({ playerId, sessionId: this.id }).slice(0, -1);
    this.#state = { handle: this, header, nextSeq: 1, expectedSeq: 1, distractions: [] };
    this.#sender = sender;
    this.#rankings = rankings;
    const { labels, testPlayer } = options ?? {};
    if (labels || testPlayer) this.#track("start", { labels, testPlayer });
  }

  trackAction(action: api.Action) {
    if (this.#sender.track(this.#state, actionJson, action) && action.distraction) {
      this.#takeOut(action.distraction);
    }
  }

  trackScene(scene: api.Scene) {
    if (!this.#track("scene", scene)) return;
    this.#state.distractions = [];
    this.#place([...listOf(scene.placed), ...listOf(scene.placedForOthers)]);
  }

  trackOffer(change: api.OfferChange) {
    if (!this.#track("offer", change)) return;
    for (const id of listOf(change.gone)) this.#takeOut(id);
    this.#place(listOf(change.placed));
  }

  trackMetric(metric: api.Metric) {
    this.#track("metric", metric);
  }

  trackPlot(plot: api.Plot) {
    this.#track("plot", plot);
  }

  end(times?: api.Times) {
    // It may be a listener, and be given an event or a close code.
    this.#track("end", { playTimeMs: times?.playTimeMs, clientTimeMs: times?.clientTimeMs });
    this.#state.distractions = [];
  }

  async decide(question?: api.DecideOptions) {
    const { location, available, party, content, rankToken, ...rest } = question ?? {};
    const scene = { location, available: copy(available), content: copy(content) };
    const result = await this.#ask("decide", { ...rest, ...scene }, party);
    return readDecision(result, this.playerId, { ...scene, rankToken });
  }

  async rank(question?: api.RankOptions) {
    const { location, available, candidates, party, ...rest } = question ?? {};
    const scene = { location, available: copy(available) };
    const request = { ...rest, ...scene, candidates: copy(candidates) };
    const result = await this.#ask("rank", request, party);
    if (result.error && !result.error.retry) return readRanking(result, [], scene);
    const keys = rankingKeys(this.playerId, request);
    const items = result.error ? this.#rankings.find(keys) : readItems(result);
    if (!result.error) this.#rankings.put(keys, items);
    return readRanking(result, items, scene);
  }

  async manageStory(question?: { restart?: boolean }) {
    const request = { playerId: this.playerId, restart: question?.restart };
    return readStory(await this.#sender.ask("manageStory", request, [this.playerId]));
  }

  #ask(list: "decide" | "rank", question: object, party: readonly string[] | undefined) {
    const { playerId, id: sessionId } = this;
    const request = { playerId, sessionId, ...question, party };
    return this.#sender.ask(list, request, [playerId, ...listOf(party).map(toId)]);
  }

  #track(kind: string, event: object): boolean {
    return this.#sender.track(this.#state, (event) => eventJson(kind, event), event);
  }

  #place(ids: string[]) {
    this.#state.distractions = this.#state.distractions.concat(ids.map(toId));
    this.#sender.scenes.watch(this.#state);
  }

  #takeOut(id: string) {
    const index = this.#state.distractions.indexOf(toId(id));
    if (index >= 0) this.#state.distractions.splice(index, 1);
  }
}
