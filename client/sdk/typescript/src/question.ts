// A question that has been asked, and gets exactly one result.
import type { Mark } from "./queue.js";
import type { List, Part, Result } from "./transport.js";

/** The result of something that the server did not answer, and might another time. */
export const unanswered = (message: string): Result => ({ error: { message, retry: true } });

export class Question implements Part {
  readonly result: Promise<Result>;
  /** Whether a call that holds it is under way. */
  sent = false;
  #resolve!: (result: Result) => void;
  readonly #timer: ReturnType<typeof setTimeout>;

  /** It must see the events before `marks`. It stays in `open` until it has a result. */
  constructor(
    readonly list: List,
    readonly json: string,
    readonly marks: Mark[],
    timeoutMs: number,
    readonly open: Set<Question>,
  ) {
    this.result = new Promise((resolve) => (this.#resolve = resolve));
    this.#timer = setTimeout(() => {
      const failure = marks.find(({ line }) => line.failure)?.line.failure;
      const cause = failure ? `: ${failure.message}` : "";
      this.answer(unanswered(`no answer came in ${timeoutMs} ms${cause}`));
    }, timeoutMs);
    open.add(this);
  }

  /** Only the first result counts. */
  answer(result: Result) {
    clearTimeout(this.#timer);
    this.open.delete(this);
    this.#resolve(result);
  }
}
