// Calls the server by the Connect protocol, and keeps the replies fresh.
import { useEffect, useState } from "preact/hooks";
import { currentAccess, refuse } from "./access";
import type { Commands, Replies } from "./messages";
import { sharedValue } from "./shared_value";

const POLL_MS = 3000;
/** A poll rests this many times as long as its call took, so that open tabs cannot keep a server busy. */
const REST_FACTOR = 10;
const LONGEST_REST_MS = 60000;
const TIMEOUT_MS = 15000;
/** How often, and how far apart, a command whose reply was lost looks for its effect. */
const LOOKS = 3;
const LOOK_MS = 1000;

/** The latest reply, if any, and why the latest call failed, if it did. */
export interface Polled<T> {
  data?: T;
  error?: string;
  /** The server says that there is no such thing. */
  missing?: boolean;
  /** The server is down. The frame says so, once for the whole page, and `error` is not set. */
  waiting?: boolean;
}

/** `code` is Connect's, or "lost" if no reply came. */
export class CallError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** After these, a command may have taken effect all the same. */
const UNDECIDED = ["lost", "unavailable", "deadline_exceeded", "canceled", "internal", "unknown"];
/** After these, an earlier reply is no longer true, or no longer this key's to see. */
const DISOWNING = ["not_found", "permission_denied"];

const MAY_NOT_READ = (cause: string) =>
  `This key may not see this (${cause}). Sign out, and use a read-only or admin key that covers the game.`;
const MAY_NOT_WRITE = () =>
  "This key may not change this, so nothing was changed. Sign out, and use an admin key that covers the game.";

/** Why the server answers nothing, while it does not. */
const outage = sharedValue<string | undefined>(undefined);
export const useOutage = outage.use;

/** Counts the commands that have ended, after each of which the polls read again. */
const commandCount = sharedValue(0);

async function post(method: string, body: string, key: string | null) {
  try {
    const response = await fetch(`playvane.v1.${method}`, {
      method: "POST",
      headers: {
        "Content-Type": "application/json",
        ...(key && { Authorization: `Bearer ${key}` }),
      },
      body,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    return { status: response.status, text: await response.text() };
  } catch (cause) {
    throw new CallError(
      "lost",
      (cause as Error).name === "TypeError"
        ? "No reply came from the server."
        : `The server took more than ${TIMEOUT_MS / 1000} seconds over this.`,
    );
  }
}

function errorOf(status: number, text: string): CallError {
  try {
    const { code, message } = JSON.parse(text) as { code?: unknown; message?: string };
    if (typeof code === "string") return new CallError(code, message ?? code);
  } catch {
    // It is a proxy's own page.
  }
  return new CallError(status >= 500 ? "lost" : "refused", `The reply had the status ${status}.`);
}

async function call(method: string, body: string, forbidden = MAY_NOT_READ): Promise<string> {
  const access = currentAccess();
  const { status, text } = await post(method, body, access.key);
  if (status === 200) {
    outage.set(undefined);
    return text;
  }
  const error = errorOf(status, text);
  if (status === 401) refuse(access, error.message);
  if (status === 403 && access.key) error.message = forbidden(error.message);
  if (error.code === "aborted")
    error.message = `Someone else has changed the game, so this was not done (${error.message}).`;
  throw error;
}

const isSilence = ({ code }: CallError) => code === "lost" || code === "unavailable";
let probe: Promise<boolean> | undefined;

/** Tells one failed call from a server that is down, by making the cheapest call that there is. */
function serverIsDown(): Promise<boolean> {
  probe ??= call("OpsService/GetAccess", "{}")
    .then(
      () => false,
      (error: CallError) => {
        if (!isSilence(error)) outage.set(undefined);
        else if (error.code === "lost") outage.set("The server is not answering.");
        else outage.set(`The server cannot answer for now (${error.message}).`);
        return isSilence(error);
      },
    )
    .finally(() => (probe = undefined));
  return probe;
}

/** Reads once. */
export async function ask<M extends keyof Replies>(method: M, request: object) {
  return JSON.parse(await call(method, JSON.stringify(request))) as Replies[M];
}

async function send<M extends keyof Commands>(method: M, request: object) {
  return JSON.parse(await call(method, JSON.stringify(request), MAY_NOT_WRITE)) as Commands[M];
}

/** Asks what a command would do. */
export const dryRun = <M extends keyof Commands>(method: M, request: object) =>
  send(method, { ...request, dryRun: true });

async function settle<T>(failure: CallError, findEffect?: () => Promise<T | undefined>) {
  if (!UNDECIDED.includes(failure.code)) {
    // A browser sends a call again when its connection is cut, and the first may have been done.
    const repeated = failure.code === "aborted" || failure.code === "not_found";
    const effect = repeated && (await findEffect?.().catch(() => undefined));
    if (effect) return effect;
    throw failure;
  }
  let looked = false;
  for (let look = 0; findEffect && look < LOOKS; look++) {
    if (look) await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
    try {
      const effect = await findEffect();
      if (effect) return effect;
      looked = true;
    } catch {
      looked = false;
    }
  }
  const cause =
    failure.code === "lost" ? "The reply was lost" : `The call failed (${failure.message})`;
  throw new CallError(
    failure.code,
    looked
      ? `${cause}, and the change has not been made so far. You can try again.`
      : `${cause}, so it is not known whether this was done. Check before you try again.`,
  );
}

/**
 * Makes a call that needs an admin key. What the page shows is then read again. If the reply is
 * lost, `findEffect` is asked: it returns what the reply would have been if the command has taken
 * effect, and otherwise nothing. Without it, the error says that the outcome is not known.
 */
export async function command<M extends keyof Commands>(
  method: M,
  request: object,
  findEffect?: () => Promise<Commands[M] | undefined>,
): Promise<Commands[M]> {
  try {
    return await send(method, request);
  } catch (failure) {
    return await settle(failure as CallError, findEffect);
  } finally {
    commandCount.set(commandCount.get() + 1);
  }
}

/**
 * Calls now, and again after each reply while the tab is visible. An unchanged reply keeps its
 * identity. Without a request it calls nothing.
 */
export function usePoll<M extends keyof Replies>(
  method: M,
  request: object | undefined,
): Polled<Replies[M]> {
  const body = request && JSON.stringify(request);
  const [state, setState] = useState<Polled<Replies[M]> & { body?: string }>({});
  const commands = commandCount.use();
  useEffect(() => {
    if (!body) return setState({});
    let stopped = false;
    let timer: number | undefined;
    let text: string | undefined;
    let data: Replies[M] | undefined;
    const poll = async () => {
      const start = performance.now();
      let failure: CallError | undefined;
      try {
        const reply = await call(method, body);
        if (reply !== text) data = JSON.parse(reply) as Replies[M];
        text = reply;
      } catch (cause) {
        failure = cause as CallError;
      }
      const rest = Math.min(REST_FACTOR * (performance.now() - start), LONGEST_REST_MS);
      const waiting = !stopped && failure && isSilence(failure) && (await serverIsDown());
      if (stopped) return;
      const disowned = DISOWNING.includes(failure?.code ?? "");
      if (disowned) text = data = undefined;
      setState((old) => ({
        body,
        data: data ?? (old.body === body && !disowned ? old.data : undefined),
        error: waiting ? undefined : failure?.message,
        missing: failure?.code === "not_found",
        waiting,
      }));
      timer = setTimeout(pollOnceVisible, waiting ? POLL_MS : Math.max(POLL_MS, rest));
    };
    const pollOnceVisible = () => {
      if (document.hidden)
        document.addEventListener("visibilitychange", pollOnceVisible, { once: true });
      else void poll();
    };
    void poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", pollOnceVisible);
    };
  }, [method, body, commands]);
  return state.body === body ? state : {};
}
