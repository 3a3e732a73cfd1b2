// Makes one Step call with fetch, and guards the key.
import { causeOf, isObject, toJson } from "./json.js";
import type { Settings } from "./settings.js";

/** The reply's list for each of the request's. */
const RESULTS = {
  sessions: "sessions",
  decide: "decisions",
  rank: "rankings",
  getPlayer: "players",
  manageStory: "stories",
  link: "links",
};
// Far above what the server sends, so that only a wrong address meets it.
const MAX_REPLY_BYTES = 64 << 20;
const MAX_MESSAGE_LENGTH = 500;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;

export type List = keyof typeof RESULTS;

/** An entry, a question or a link. */
export interface Part {
  readonly list: List;
  readonly json: string;
}

export interface Result {
  error?: { message: string; retry?: boolean };
}

/** Why a whole call failed. */
export class Failure {
  constructor(
    readonly message: string,
    readonly status = 0,
  ) {}

  /** Whether a smaller call might pass, however small this one was. */
  get tooLarge() {
    return this.status === 413 || this.status === 400;
  }

  /** Whether the same call will fail until somebody mends something. */
  get outright() {
    return this.status === 401 || this.status === 403 || this.status === 404;
  }
}

export const UNFIT = new Failure("the reply does not acknowledge the request");

export class Transport {
  key: string;
  readonly #url: string;
  readonly #game: string;
  readonly #mayCarryKey: boolean;
  readonly #open = new Set<AbortController>();

  constructor({ url, game, key, allowKeyInClear }: Settings) {
    const base = parseUrl(url);
    this.key = key ?? "";
    this.#game = toJson(game);
    this.#mayCarryKey =
      base.protocol === "https:" || LOOPBACK.test(base.hostname) || allowKeyInClear === true;
    // Node loads its HTTP client for the first Request, which is better done now than in a frame.
    this.#url = new Request(
      `${base.origin}${base.pathname.replace(/\/+$/, "")}/playvane.v1.GameService/Step`,
    ).url;
  }

  /** Gives each part's result, in order. A `keepalive` call outlives its page. Never rejects. */
  async step(parts: Part[], timeoutMs: number, keepalive = false): Promise<Result[] | Failure> {
    const key = String(this.key).trim();
    if (/[^!-~]/.test(key)) return refusal("the key has characters that no key has");
    if (key && !this.#mayCarryKey) {
      return refusal("a key is sent only over HTTPS or to loopback, unless allowKeyInClear is set");
    }
    const tidy = (text: string) =>
      (key ? text.replaceAll(key, "[key]") : text).slice(0, MAX_MESSAGE_LENGTH);

    const call = new AbortController();
    const timer = setTimeout(() => call.abort(), timeoutMs);
    if (!keepalive) this.#open.add(call);
    try {
      const response = await fetch(this.#url, {
        method: "POST",
        headers: {
          "Content-Type": "application/json",
          ...(key && { Authorization: `Bearer ${key}` }),
        },
        body: this.#body(parts),
        redirect: "manual",
        keepalive,
        signal: call.signal,
      });
      const reply = await readObject(response);
      if (response.ok) return matchResults(parts, reply, tidy);
      const { status, type } = response;
      if (type === "opaqueredirect" || (status >= 300 && status < 400)) {
        return new Failure("the server's address redirects, and that is not followed");
      }
      const message = typeof reply.message === "string" && tidy(reply.message);
      const cause = message || `the call failed with HTTP status ${status}`;
      return status === 401 || status === 403 ? refusal(cause) : new Failure(cause, status);
    } catch (error) {
      if (call.signal.aborted) return new Failure(`no reply came in ${timeoutMs} ms`);
      const cause = (error as Error).cause as { message?: string; code?: string } | undefined;
      // A browser hides the cause, and the likeliest is an origin that is not listed.
      let hint = "document" in globalThis ? " (is this page's origin in --cors-origin?)" : "";
      if (this.#url.includes(":7470/")) hint = " (7470 is the port for gRPC, and 7471 for HTTP)";
      const text = cause?.message || cause?.code || causeOf(error);
      return new Failure(`the call to ${this.#url} failed: ${tidy(text)}${hint}`);
    } finally {
      clearTimeout(timer);
      this.#open.delete(call);
    }
  }

  abortAll() {
    for (const call of this.#open) call.abort();
  }

  #body(parts: Part[]): string {
    let body = `{"game":${this.#game}`;
    for (const list of Object.keys(RESULTS)) {
      const texts = parts.filter((part) => part.list === list).map((part) => part.json);
      if (texts.length > 0) body += `,"${list}":[${texts.join()}]`;
    }
    return `${body}}`;
  }
}

const refusal = (cause: string) => new Failure(`access refused: ${cause}`, 401);

function parseUrl(text: string): URL {
  try {
    const url = new URL(text);
    if (/^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search) return url;
  } catch {
    // The error would repeat the text, which may hold a password.
  }
  throw new TypeError("playvane: url must be http[s]://HOST[:PORT][/PATH]");
}

/** A body that is no JSON object reads as an empty one. */
async function readObject(response: Response): Promise<Record<string, unknown>> {
  const reader = response.body?.getReader();
  const decoder = new TextDecoder();
  let text = "";
  for (let chunk; (chunk = (await reader?.read())?.value); ) {
    text += decoder.decode(chunk, { stream: true });
    if (text.length > MAX_REPLY_BYTES) {
      await reader?.cancel();
      return {};
    }
  }
  try {
    const reply: unknown = JSON.parse(text);
    return isObject(reply) ? reply : {};
  } catch {
    return {};
  }
}

function matchResults(
  parts: Part[],
  reply: Record<string, unknown>,
  tidy: (text: string) => string,
): Result[] | Failure {
  const results: Result[] = [];
  const used = new Map<unknown[], number>();
  for (const part of parts) {
    const list = reply[RESULTS[part.list]];
    if (!Array.isArray(list)) return UNFIT;
    const index = used.get(list) ?? 0;
    const result: unknown = list[index];
    if (!isObject(result)) return UNFIT;
    const { error } = result;
    if (error !== undefined) {
      if (!isObject(error) || typeof error.message !== "string") return UNFIT;
      error.message = tidy(error.message) || "the server gave no cause";
    }
    used.set(list, index + 1);
    results.push(result);
  }
  return [...used].every(([list, count]) => list.length === count) ? results : UNFIT;
}
