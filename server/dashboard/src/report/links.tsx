// Moves between the report's views. They are in the URL's fragment, so Back and reloading work.
import type { ComponentChildren } from "preact";
import { href } from "../route";
import type { Finding } from "./messages";

/** `gained` says that it is an alarm of the second definition. */
export const alarmHref = ({ playerId, actionIndex }: Finding, gained?: boolean) =>
  href("shift", { player: playerId, action: String(actionIndex), gained: gained ? "1" : "" });

/** A sandboxed frame may not set the hash of a local file, but may add to its history. */
export function go(to: string) {
  history.pushState(null, "", new URL(to, location.href));
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** In a frame made with srcdoc, a plain link would resolve against the page that holds the frame. */
export function Link({ to, children }: { to: string; children: ComponentChildren }) {
  return (
    <a
      href={to}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        go(to);
      }}
    >
      {children}
    </a>
  );
}
