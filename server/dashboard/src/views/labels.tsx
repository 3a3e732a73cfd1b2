// Small inline marks: states, action types and links.
import { useContext } from "preact/hooks";
import { label } from "../format";
import { currentRoute, href, type Params } from "../route";
import { PaletteContext, typeColor, typeLabel } from "../theme";

/** An enumeration's value. The style sheet picks its colour. */
export function Badge({ value }: { value: string }) {
  return (
    <span class="badge" data-value={value}>
      {label(value)}
    </span>
  );
}

/** With `inFull`, a long name wraps and is not shortened. */
export function TypeName({ type, inFull }: { type: string; inFull?: boolean }) {
  const palette = useContext(PaletteContext);
  return type ? (
    <span class={inFull ? "type in-full" : "type"} title={type}>
      <i style={{ background: typeColor(palette, type) }} />
      {inFull ? type : typeLabel(palette, type)}
    </span>
  ) : (
    <span class="note">none</span>
  );
}

/** An entry of a legend. The style sheet draws its `mark`. */
export function LegendKey({ mark, children }: { mark: string; children: string }) {
  return (
    <span class="type">
      <i class={mark} />
      {children}
    </span>
  );
}

export function TypeNames({ types }: { types: string[] }) {
  return (
    <div class="legend">
      {types.map((type) => (
        <TypeName type={type} />
      ))}
    </div>
  );
}

/** A session's labels. Each leads to the sessions that share it. */
export function SessionLabels({ labels }: { labels: Record<string, string> }) {
  const texts = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
  return (
    <span class="tags">
      {texts.sort().map((text) => (
        <a href={inGame("sessions", { label: text })}>{text}</a>
      ))}
    </span>
  );
}

const inGame = (page: string, params: Params) =>
  href(page, { game: currentRoute().params.game, ...params });

export function PlayerLink({ of: { playerId } }: { of: { playerId: string } }) {
  return <a href={inGame("player", { player: playerId })}>{playerId}</a>;
}

interface SessionName {
  playerId: string;
  sessionId: string;
}
interface ShiftName {
  playerId: string;
  number: number;
}

export const sessionHref = ({ playerId, sessionId }: SessionName) =>
  inGame("session", { player: playerId, session: sessionId });
export const shiftHref = ({ playerId, number }: ShiftName) =>
  inGame("shift", { player: playerId, number: `${number}` });

export function SessionLink({ of }: { of: SessionName }) {
  return <a href={sessionHref(of)}>{of.sessionId}</a>;
}

export function ShiftLink({ of }: { of: ShiftName }) {
  return (
    <a class="record" href={shiftHref(of)}>
      Shift {of.number}
    </a>
  );
}
