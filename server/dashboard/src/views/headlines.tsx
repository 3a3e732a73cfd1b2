// The overview's main counts. Each leads to its list, and has its change from what it is compared with.
import { count, countedPercent, percent, plural } from "../format";
import type { Int64, Totals } from "../messages";
import { href } from "../route";
import { playersOf, shiftsOf, type Figures, type Slice } from "../slices";

interface Headline {
  name: string;
  value: (totals: Totals) => Int64;
  link: (slice: Slice) => string;
  note: (totals: Totals) => string;
}

const HEADLINES: Headline[] = [
  {
    name: "Players",
    value: (totals) => totals.players,
    link: playersOf,
    note: ({ actions }) => plural(actions, "action"),
  },
  {
    name: "New players",
    value: (totals) => totals.newPlayers,
    link: (slice) => playersOf(slice, { who: "new" }),
    note: ({ newPlayers, players }) => `${countedPercent(newPlayers, players)} of players`,
  },
  {
    name: "Sessions",
    value: (totals) => totals.sessions,
    link: (slice) => href("sessions", slice),
    note: ({ sessions, players }) =>
      `${(Number(sessions) / (Number(players) || 1)).toFixed(1)} for each player`,
  },
  {
    name: "Players who shifted",
    value: (totals) => totals.shiftedPlayers,
    link: (slice) => playersOf(slice, { who: "shifted" }),
    note: ({ shiftedPlayers, players }) => `${countedPercent(shiftedPlayers, players)} of players`,
  },
  {
    name: "Confirmed shifts",
    value: (totals) => totals.confirmed,
    link: shiftsOf,
    note: ({ alarms }) => `of ${plural(alarms, "alarm")}`,
  },
  {
    name: "Dismissed alarms",
    value: (totals) => totals.dismissed,
    link: (slice) => shiftsOf(slice, { outcome: "dismissed" }),
    note: () => "taste had not changed",
  },
];

/** A percentage of fewer than this makes a few players look like a trend. */
const LEAST_PERCENT_BASE = 50;

function changeText(now: number, before: number): string {
  if (now === before) return "Same";
  const size =
    before < LEAST_PERCENT_BASE
      ? count(Math.abs(now - before))
      : percent(Math.abs(now / before - 1));
  return `${now > before ? "▲" : "▼"} ${size === "0%" ? "<1%" : size}`;
}

/** `word` introduces the other figure, as in "from". */
export function Headlines(props: { figures: Figures; other?: Figures; word: string }) {
  const { figures, other, word } = props;
  const { totals } = figures.summary;
  return (
    <dl class="stats headlines">
      {HEADLINES.map(({ name, value, link, note }) => (
        <div role="group" aria-label={name}>
          <dt>{name}</dt>
          <dd>
            <a href={link(figures.slice)}>{count(value(totals))}</a>
          </dd>
          <dd class="note">{note(totals)}</dd>
          {other && (
            <dd class="note change">
              <b>{changeText(Number(value(totals)), Number(value(other.summary.totals)))}</b>{" "}
              {value(totals) === value(other.summary.totals) ? "as" : word}{" "}
              <a href={link(other.slice)}>{count(value(other.summary.totals))}</a>
            </dd>
          )}
        </div>
      ))}
    </dl>
  );
}
