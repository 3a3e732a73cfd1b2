// Tells senders that their Node process or their page is about to go.

/** A sender that holds something. */
export interface Tenant {
  /** Node has nothing else to do, and waits for whatever this starts. */
  drain(): void;
  /** The process is exiting, and runs nothing after this. */
  abandon(): void;
  /** The page is hidden, and may never run again. */
  sendLast(): void;
}

const node = (globalThis as { process?: { on?(event: string, listener: () => void): void } })
  .process;
const tenants = new Set<Tenant>();
let listening = false;
let hiding = false;

/** One set of listeners serves every client, and holds none that has nothing to send. */
export function listenToHost() {
  if (listening) return;
  listening = true;
  node?.on?.("beforeExit", () => tenants.forEach((tenant) => tenant.drain()));
  node?.on?.("exit", () => tenants.forEach((tenant) => tenant.abandon()));
  if (typeof document === "undefined" || typeof addEventListener === "undefined") return;
  const hide = () => {
    hiding = true;
    setTimeout(() => (hiding = false));
    tenants.forEach((tenant) => tenant.sendLast());
  };
  addEventListener("pagehide", hide);
  document.addEventListener("visibilitychange", () => document.hidden && hide());
}

export function setBusy(tenant: Tenant, busy: boolean) {
  if (busy) tenants.add(tenant);
  else tenants.delete(tenant);
}

/** True while the game's own listeners hear that the page is hidden. No timer may fire after them. */
export const pageIsHiding = () => hiding;

/** A timer that does not keep Node alive. */
export function backgroundTimer(callback: () => void, delayMs: number) {
  const timer = setTimeout(callback, delayMs);
  (timer as { unref?(): void }).unref?.();
  return timer;
}
