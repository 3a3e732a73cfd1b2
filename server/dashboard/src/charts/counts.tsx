// Counts by name, as a list of bars. It is text, so a name can be long and a bar can be a link.
import type { ComponentChildren } from "preact";
import { useContext, useState } from "preact/hooks";
import { count } from "../format";
import type { NameCount } from "../messages";
import { shortNames } from "../short_names";
import { PaletteContext, typeColor, typeLabel } from "../theme";
import { Empty } from "../views/layout";
import "./counts.css";

const FIRST_SHOWN = 8;

export interface CountBar {
  /** In full. */
  name: string;
  label: ComponentChildren;
  value: number;
  color?: string;
  link?: string;
}

/** The largest come first. With links it is a list of them, and otherwise one picture. */
export function BarList({ bars }: { bars: CountBar[] }) {
  const [all, setAll] = useState(false);
  const shown = all ? bars : bars.slice(0, FIRST_SHOWN);
  const most = Math.max(...bars.map(({ value }) => value));
  const textOf = ({ name, value }: CountBar) => `${name}: ${count(value)}`;
  const picture = !bars[0]?.link && {
    role: "img" as const,
    "aria-label": shown.map(textOf).join(", "),
  };
  return (
    <>
      <div class="bar-list" {...picture}>
        {shown.map((bar) => (
          <a href={bar.link} title={bar.name} aria-label={bar.link && textOf(bar)}>
            <span>{bar.label}</span>
            <i style={{ width: `${(100 * bar.value) / most}%`, background: bar.color }} />
            <b>{count(bar.value)}</b>
          </a>
        ))}
      </div>
      {bars.length > FIRST_SHOWN && (
        <button class="show-all" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show all ${bars.length}`}
        </button>
      )}
    </>
  );
}

/** `ofTypes` says that the names are action types. */
export function CountChart({
  counts,
  ofTypes,
  empty,
  link,
}: {
  counts: NameCount[];
  ofTypes?: boolean;
  empty: string;
  link?: (name: string) => string;
}) {
  const palette = useContext(PaletteContext);
  if (!counts.length) return <Empty>{empty}</Empty>;
  const short = shortNames(counts.map(({ name }) => name));
  return (
    <BarList
      bars={counts.map(({ name, count }) => ({
        name: name || "unknown",
        label: (ofTypes ? typeLabel(palette, name) : short.get(name)) || "unknown",
        value: Number(count),
        color: ofTypes ? typeColor(palette, name) : undefined,
        link: link?.(name),
      }))}
    />
  );
}
