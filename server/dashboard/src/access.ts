// The API key, kept for this tab only, what it allows, and whether the server is asking for one.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Grant } from "./messages";
import { sharedValue } from "./shared_value";
import { keepInTab, readFromTab } from "./tab_storage";

const STORED_AS = "playvane-key";

export interface Access {
  key: string | null;
  /** Set after a 401, until another key is given. */
  asked?: { refusal?: string };
}

const access = sharedValue<Access>({ key: readFromTab(STORED_AS) });

function change(next: Access) {
  keepInTab(STORED_AS, next.key);
  access.set(next);
}

export const currentAccess = access.get;
export const useAccess = access.use;
export const signIn = (key: string) => change({ key });
export const signOut = () => change({ key: null, asked: {} });

/** Takes a 401 for a call made with `used`. A late one says nothing about a newer key. */
export function refuse(used: Access, message: string) {
  if (used === access.get())
    change({ key: null, asked: { refusal: used.key ? message : undefined } });
}

/** Undefined until the server has said. */
export const GrantContext = createContext<Grant | undefined>(undefined);

/** Why this key may change nothing, if it may not. */
export function useReadOnlyReason(): string | undefined {
  const grant = useContext(GrantContext);
  return grant && grant.role !== "ROLE_ADMIN"
    ? "This key may only read. To make changes, sign in with an admin key."
    : undefined;
}
