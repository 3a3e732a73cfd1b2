// Names the styles of a profile by what sets each apart from the others.
import { useEffect, useState } from "preact/hooks";
import { ask } from "./api";
import { sum } from "./format";
import type { GameReply, Styles } from "./messages";
import { shortNames } from "./short_names";

/** A type sets a style apart if its share differs from the styles' mean by both of these. */
const LEAST_RATIO = 1.25;
const LEAST_DIFFERENCE = 0.03;
const MOST_TRAITS = 3;
const NAMING_TRAITS = 2;
const MAJORITY = 0.5;
/** A style is all-round unless some type has this many times an even share. */
const LEAST_LEANING = 1.5;

export interface NamedStyle {
  name: string;
  more: string[];
  less: string[];
}

export function nameStyles(styles: Styles["styles"]): NamedStyle[] {
  const short = shortNames(Object.keys(styles[0]?.preferences ?? {}));
  const mean = (type: string) => sum(styles.map((s) => s.preferences[type] ?? 0)) / styles.length;
  const named = styles.map(({ preferences }) => {
    const traits = (sign: number) =>
      Object.entries(preferences)
        .map(([type, share]) => ({
          type,
          difference: sign * (share - mean(type)),
          ratio: (share / mean(type)) ** sign,
        }))
        .filter((each) => each.difference >= LEAST_DIFFERENCE && each.ratio >= LEAST_RATIO)
        .sort((a, b) => b.difference - a.difference || a.type.localeCompare(b.type))
        .slice(0, MOST_TRAITS)
        .map((each) => each.type);
    const [more, less] = [traits(1), traits(-1)];
    const main = Object.keys(preferences).find((type) => preferences[type]! > MAJORITY);
    const list = (types: string[]) =>
      types
        .slice(0, NAMING_TRAITS)
        .map((type) => short.get(type))
        .join(" and ");
    const shares = Object.values(preferences);
    const leans = Math.max(...shares) * shares.length >= LEAST_LEANING;
    let name = "All-round";
    if (leans && main && more.includes(main)) name = `Mostly ${list([main])}`;
    else if (leans && more.length) name = `More ${list(more)}`;
    else if (leans && less.length) name = `Less ${list(less)}`;
    return { name, more, less };
  });
  return named.map((style, index) =>
    named.findIndex(({ name }) => name === style.name) < index
      ? { ...style, name: `${style.name} (style ${index})` }
      : style,
  );
}

export interface StyleNames {
  /** The styles' indexes, as a URL has them. */
  values: string[];
  of: (style?: number | string) => string | undefined;
}

export const namesOf = (styles: NamedStyle[]): StyleNames => ({
  values: styles.map((_, index) => `${index}`),
  of: (style) =>
    style === undefined ? undefined : (styles[Number(style)]?.name ?? `Style ${style}`),
});

/** A span with no players, which spares the server from counting any. */
const NO_PLAY = { since: "2000-01-01", until: "2000-01-01" };

/** Asks again only when the game has another definition or profile. */
export function useStyleNames({ game: { id }, revision, profileVersion }: GameReply): StyleNames {
  const key = JSON.stringify([id, revision, profileVersion]);
  const [known, setKnown] = useState<{ key: string; styles: NamedStyle[] }>();
  useEffect(() => {
    if (!profileVersion) return;
    ask("OpsService/GetStyles", { game: id, ...NO_PLAY }).then(
      ({ styles }) => setKnown({ key, styles: nameStyles(styles) }),
      // The page's own calls report a server that fails.
      () => undefined,
    );
  }, [key]);
  return namesOf(known?.key === key ? known.styles : []);
}
