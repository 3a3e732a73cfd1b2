// Finds by trial how large a call the proxies on the way allow.

export const MAX_BATCH_BYTES = 256 << 10;
// No proxy is thought to refuse less, unless it says so.
const SMALL_BYTES = 4 << 10;
const SUCCESSES_BEFORE_GROWTH = 16;

/**
 * A failure halves the batch, and the first success restores it, so an outage costs one small call.
 * If the next fails at once, the smaller size stays, and grows slowly.
 */
export class BatchLimit {
  bytes = MAX_BATCH_BYTES;
  #usual = MAX_BATCH_BYTES;
  #succeededUnder = MAX_BATCH_BYTES;
  #successes = 0;

  noteSuccess() {
    this.#succeededUnder = this.bytes;
    if (++this.#successes % SUCCESSES_BEFORE_GROWTH === 0) {
      this.#usual = Math.min(2 * this.#usual, MAX_BATCH_BYTES);
    }
    this.bytes = this.#usual;
  }

  noteFailure(sentBytes: number, tooLarge: boolean) {
    const smaller = this.#succeededUnder;
    this.#succeededUnder = MAX_BATCH_BYTES;
    this.#successes = 0;
    if (smaller < Math.min(sentBytes, this.bytes)) {
      this.bytes = smaller;
      this.#usual = Math.max(smaller, SMALL_BYTES);
    } else {
      this.bytes = Math.min(this.bytes, Math.max(sentBytes / 2, tooLarge ? 0 : SMALL_BYTES));
    }
  }
}
