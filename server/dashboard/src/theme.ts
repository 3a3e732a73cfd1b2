// Light and dark themes, and the colour of each action type.
import { createContext } from "preact";
import { useState } from "preact/hooks";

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
export const COLOR_COUNT = TYPE_COLORS.length;
const NEUTRAL_COLOR = "#9aa1b2";

export interface Palette {
  theme: string;
  /** The game's action types, which fix the colours. */
  types: string[];
}
export const PaletteContext = createContext<Palette>({ theme: "light", types: [] });

/** A six-digit hex colour. Neutral and unmapped types are grey. */
export function typeColor({ types }: Palette, type: string): string {
  return TYPE_COLORS[types.indexOf(type) % COLOR_COUNT] ?? NEUTRAL_COLOR;
}

/** A colour of the style sheet, for a canvas. */
export function themeColor(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** The system's theme until the user picks one, and a function that switches it. */
export function useTheme(): [string, () => void] {
  const [theme, setTheme] = useState(
    () =>
      localStorage.getItem("theme") ??
      (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light"),
  );
  // Set while rendering, because the charts read the colours before any effect here would run.
  document.documentElement.dataset.theme = theme;
  return [
    theme,
    () => {
      const other = theme === "dark" ? "light" : "dark";
      localStorage.setItem("theme", other);
      setTheme(other);
    },
  ];
}
