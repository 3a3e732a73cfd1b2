import { readLink, readPlayer } from "./answers.js";
import { toId } from "./json.js";
import { RankingCache } from "./ranking_cache.js";
import { Report } from "./report.js";
import { Sender } from "./sender.js";
import { LiveSession } from "./session.js";
import { readSettings } from "./settings.js";
import type * as api from "./types.js";

/** Serves every player of one game. No method waits or throws, and no promise rejects. */
export class Client {
  readonly #sender: Sender;
  readonly #rankings = new RankingCache();

  /** Makes no call yet. Throws a TypeError for a malformed option. */
  constructor(options: api.ClientOptions) {
    const settings = readSettings(options);
    const report = new Report(settings, async (playerId) => {
      const model = readPlayer(await this.#sender.ask("getPlayer", { playerId }, []));
      return model.fromPopulation ? "" : model.favorite;
    });
    this.#sender = new Sender(settings, report);
  }

  startSession(playerId: string, options?: api.SessionOptions): api.Session {
    return new LiveSession(this.#id(playerId), options, this.#sender, this.#rankings);
  }

  /** The model that the game should go by, after the player's earlier events. */
  async getPlayer(playerId: string): Promise<api.PlayerModel> {
    const id = this.#id(playerId);
    return readPlayer(await this.#sender.ask("getPlayer", { playerId: id }, [id]));
  }

  /**
   * Says that a guest has become an account. It is queued like an event, so the answer waits out an
   * outage. Later events and questions of both ids wait for it. It is safe to repeat.
   */
  async link(guestId: string, playerId: string): Promise<api.LinkResult> {
    return readLink(await this.#sender.link(this.#id(guestId), this.#id(playerId)));
  }

  /** Replaces the key. Events that a refused key held up are sent at once. */
  setKey(key: string): void {
    this.#sender.setKey(key ?? "");
  }

  stats(): api.Stats {
    return { queued: this.#sender.queue.events, ...this.#sender.report.counts };
  }

  /** True once the server has answered for everything queued so far, and false at the timeout. */
  flush(timeoutMs = this.#sender.settings.callTimeoutMs): Promise<boolean> {
    return this.#sender.flush(timeoutMs);
  }

  /** As `flush`, but what is left at the timeout is dropped and reported, as later events are. */
  close(timeoutMs = this.#sender.settings.closeTimeoutMs): Promise<boolean> {
    return this.#sender.close(timeoutMs);
  }

  #id(given: unknown): string {
    const id = toId(given);
    if (id === "" && given !== "") {
      const message = "a player's id must be a string, a BigInt or a whole number below 2^53";
      this.#sender.report.problem("rejected", 0, message);
    }
    return id;
  }
}
