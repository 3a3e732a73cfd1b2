// Text that outlives a reload, and not the tab. A browser that blocks storage throws, as does a full one.

export function readFromTab(name: string): string | null {
  try {
    return sessionStorage.getItem(name);
  } catch {
    return null;
  }
}

/** Null removes it. Where it cannot be kept, no older text stays in its place. */
export function keepInTab(name: string, text: string | null) {
  try {
    sessionStorage.removeItem(name);
    if (text !== null) sessionStorage.setItem(name, text);
  } catch {
    // It then lasts until the page is reloaded.
  }
}
