// The API key, kept for this tab only, and whether the server is asking for one.
import { useLayoutEffect, useState } from "preact/hooks";

const STORED_AS = "playvane-key";

export interface Access {
  key: string | null;
  /** Set after a 401, until another key is given. */
  asked?: { refusal?: string };
}

// A browser that blocks storage throws, and the key then lasts until the page is reloaded.
function withStorage<T>(use: (storage: Storage) => T): T | null {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

let access: Access = { key: withStorage((storage) => storage.getItem(STORED_AS)) };
const listeners = new Set<(access: Access) => void>();

function change(next: Access) {
  access = next;
  withStorage((storage) =>
    next.key ? storage.setItem(STORED_AS, next.key) : storage.removeItem(STORED_AS),
  );
  listeners.forEach((listener) => listener(next));
}

export const currentAccess = () => access;
export const signIn = (key: string) => change({ key });
export const signOut = () => change({ key: null, asked: {} });

/** Takes a 401 for a call made with `used`. A late one says nothing about a newer key. */
export function refuse(used: Access, message: string) {
  if (used === access) change({ key: null, asked: { refusal: used.key ? message : undefined } });
}

export function useAccess(): Access {
  const [seen, setSeen] = useState(access);
  useLayoutEffect(() => {
    listeners.add(setSeen);
    return () => void listeners.delete(setSeen);
  }, []);
  return seen;
}
