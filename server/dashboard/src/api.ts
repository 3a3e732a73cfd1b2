// Calls the server by the Connect protocol, and keeps the replies fresh.
import { useEffect, useState } from "preact/hooks";
import { currentAccess, refuse } from "./access";
import type { Replies } from "./messages";

const POLL_MS = 3000;
const TIMEOUT_MS = 15000;

/** The latest reply, if any, and why the latest call failed, if it did. */
export interface Polled<T> {
  data?: T;
  error?: string;
}

async function call(method: string, body: string): Promise<string> {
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
  const error = (await response.json().catch(() => ({}))) as { message?: string };
  const message = error.message ?? `The server answered with status ${response.status}.`;
  if (response.status === 401) refuse(access, message);
  if (response.status === 403 && access.key)
    throw new Error(
      `This key may not see this (${message}). Sign out, and use a read-only or admin key that covers the game.`,
    );
  throw new Error(message);
}

/** Calls now, and again after each reply while the tab is visible. An unchanged reply keeps its identity. */
export function usePoll<M extends keyof Replies>(method: M, request: object): Polled<Replies[M]> {
  const body = JSON.stringify(request);
  const [state, setState] = useState<Polled<Replies[M]> & { body?: string }>({});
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
      setState({ body, data, error });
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
  }, [method, body]);
  return state.body === body ? state : {};
}
