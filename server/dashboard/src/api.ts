// Calls the server by the Connect protocol, and keeps the replies fresh.
import { useEffect, useState } from "preact/hooks";
import { currentAccess, refuse } from "./access";
import type { Commands, Replies } from "./messages";

const POLL_MS = 3000;
const TIMEOUT_MS = 15000;

/** The latest reply, if any, and why the latest call failed, if it did. */
export interface Polled<T> {
  data?: T;
  error?: string;
}

const MAY_NOT_READ = (cause: string) =>
  `This key may not see this (${cause}). Sign out, and use a read-only or admin key that covers the game.`;
const MAY_NOT_WRITE = () =>
  "This key may only read, so nothing was changed. Sign out, and use an admin key that covers the game.";

/** Tells the polls that a command has been answered. */
const commands = new EventTarget();

async function call(method: string, body: string, forbidden = MAY_NOT_READ): Promise<string> {
  const access = currentAccess();
  const response = await fetch(`playvane.v1.${method}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      ...(access.key && { Authorization: `Bearer ${access.key}` }),
    },
    body,
    signal: AbortSignal.timeout(TIMEOUT_MS),
  }).catch(() => {
    throw new Error("The server is not answering.");
  });
  if (response.ok) return response.text();
  const error = (await response.json().catch(() => ({}))) as { code?: string; message?: string };
  const message = error.message ?? `The server answered with status ${response.status}.`;
  if (response.status === 401) refuse(access, message);
  if (response.status === 403 && access.key) throw new Error(forbidden(message));
  if (error.code === "aborted")
    throw new Error(`Someone else has changed the game, so this was not done (${message}).`);
  throw new Error(message);
}

/** Reads once. */
export async function ask<M extends keyof Replies>(method: M, request: object) {
  return JSON.parse(await call(method, JSON.stringify(request))) as Replies[M];
}

/** Makes a call that needs an admin key. What the page shows is then read again. */
export async function command<M extends keyof Commands>(method: M, request: object) {
  try {
    return JSON.parse(await call(method, JSON.stringify(request), MAY_NOT_WRITE)) as Commands[M];
  } finally {
    commands.dispatchEvent(new Event("answered"));
  }
}

/** Calls now, and again after each reply while the tab is visible. An unchanged reply keeps its identity. */
export function usePoll<M extends keyof Replies>(method: M, request: object): Polled<Replies[M]> {
  const body = JSON.stringify(request);
  const [state, setState] = useState<Polled<Replies[M]> & { body?: string }>({});
  const [commandCount, setCommandCount] = useState(0);
  useEffect(() => {
    const restart = () => setCommandCount((before) => before + 1);
    commands.addEventListener("answered", restart);
    return () => commands.removeEventListener("answered", restart);
  }, []);
  useEffect(() => {
    let stopped = false;
    let timer: number | undefined;
    let text: string | undefined;
    let data: Replies[M] | undefined;
    const poll = async () => {
      let error: string | undefined;
      try {
        const reply = await call(method, body);
        if (reply !== text) data = JSON.parse(reply) as Replies[M];
        text = reply;
      } catch (cause) {
        error = (cause as Error).message;
      }
      if (stopped) return;
      setState((old) => ({
        body,
        data: data ?? (old.body === body ? old.data : undefined),
        error,
      }));
      timer = setTimeout(pollOnceVisible, POLL_MS);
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
  }, [method, body, commandCount]);
  return state.body === body ? state : {};
}
