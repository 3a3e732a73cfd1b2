// Light and dark themes, and the colour of each action type.
import { createContext } from "preact";
import { useState } from "preact/hooks";
import { shortNames } from "./short_names";

const TYPE_COLORS = [
  "#5b7cfa",
  "#f09a3e",
  "#22b59a",
  "#e5609b",
  "#9a6cf0",
  "#3db4e0",
  "#a3b53a",
  "#b5785a",
  "#d9453d",
  "#e8cd3a",
  "#3f8f3a",
  "#d9a3e8",
];
const NEUTRAL_COLOR = "#9aa1b2";
/** In degrees. Steps of it keep any few hues in a row far apart. */
const GOLDEN_ANGLE = 137.508;
const LIGHTNESSES = [0.38, 0.7, 0.52];

function hexColor(hue: number, saturation: number, lightness: number): string {
  const reach = saturation * Math.min(lightness, 1 - lightness);
  const channels = [0, 8, 4].map((offset) => {
    const k = (offset + hue / 30) % 12;
    return Math.round(255 * (lightness - reach * Math.max(-1, Math.min(k - 3, 9 - k, 1))));
  });
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

export interface Palette {
  theme: string;
  /** The game's action types, which fix the colours. */
  types: string[];
  /** What to show for each long name of a type. */
  shortNames: Map<string, string>;
}

/** `otherTypes` are neutral or unmapped ones that the page shows too. */
export const paletteOf = (theme: string, types: string[], otherTypes: string[] = []): Palette => ({
  theme,
  types,
  shortNames: shortNames([...types, ...otherTypes]),
});
export const PaletteContext = createContext(paletteOf("light", []));

/** A six-digit hex colour, which no other action type has. Neutral and unmapped types are grey. */
export function typeColor({ types }: Palette, type: string): string {
  const index = types.indexOf(type);
  if (index < 0) return NEUTRAL_COLOR;
  const lightness = LIGHTNESSES[index % LIGHTNESSES.length]!;
  return TYPE_COLORS[index] ?? hexColor(index * GOLDEN_ANGLE, 0.6, lightness);
}

/** A name that fits a label, and that no other type of the palette has. */
export const typeLabel = ({ shortNames }: Palette, type: string) => shortNames.get(type) ?? type;

/** A colour of the style sheet, for a canvas. */
export function themeColor(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Null where the browser refuses it, as it does in a sandboxed frame. */
function storage(): Storage | null {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/** The system's theme until the user picks one, and a function that switches it. */
export function useTheme(): [string, () => void] {
  const [theme, setTheme] = useState(
    () =>
      storage()?.getItem("theme") ??
      (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
  );
  // Set while rendering, because the charts read the colours before any effect here would run.
  document.documentElement.dataset.theme = theme;
  return [
    theme,
    () => {
      const other = theme === "dark" ? "light" : "dark";
      storage()?.setItem("theme", other);
      setTheme(other);
    },
  ];
}
