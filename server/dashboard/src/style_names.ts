// Names the styles of a profile by what sets each apart from the others.
import { useEffect, useState } from "preact/hooks";
import { ask } from "./api";
import { sum } from "./format";
import type { GameReply, Styles } from "./messages";

/** A type sets a style apart if its share differs from the styles' mean by both of these. */
const LEAST_RATIO = 1.25;
const LEAST_DIFFERENCE = 0.03;
const MOST_TRAITS = 3;
const NAMING_TRAITS = 2;
const MAJORITY = 0.5;

export interface NamedStyle {
  name: string;
  more: string[];
  less: string[];
}

export function nameStyles(styles: Styles["styles"]): NamedStyle[] {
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
    const list = (types: string[]) => types.slice(0, NAMING_TRAITS).join(" and ");
    let name = "All-round";
    if (main && more.includes(main)) name = `Mostly ${main}`;
    else if (more.length) name = `More ${list(more)}`;
    else if (less.length) name = `Less ${list(less)}`;
    return { name, more, less };
  });
  const shared = (name: string) => named.filter((other) => other.name === name).length > 1;
  return named.map((style, index) =>
    shared(style.name) ? { ...style, name: `${style.name} (style ${index})` } : style,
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
