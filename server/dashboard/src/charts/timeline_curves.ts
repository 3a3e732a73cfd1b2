// The panels of a timeline that are drawn on canvases: the mix, the evidence and the model.
import type { ChartConfiguration, ChartDataset, TooltipItem } from "chart.js";
import { count, label, percent } from "../format";
import { themeColor, typeColor, typeLabel, type Palette } from "../theme";
import type { Range } from "./action_axis";
import { actionOf, countedMix, shareOf, smoothedMix, type DrawnPoint } from "./timeline_series";

/** In pixels. They are fixed, so that the panels line up with each other and with what is laid over them. */
export const MARGINS = { left: 42, right: 16 };

export interface Curves {
  points: DrawnPoint[];
  range: Range;
  types: string[];
  /** The type that stands out, if any. */
  picked?: string;
  counted: boolean;
}

interface Value {
  x: number;
  y: number;
  text: string;
}
type Series = ChartDataset<"line", Value[]>;

/** NaN leaves a gap. */
function series(
  points: DrawnPoint[],
  name: string,
  color: string,
  values: number[],
  text = percent,
): Series {
  return {
    borderColor: color,
    backgroundColor: color,
    borderWidth: 2,
    pointRadius: points.length > 1 ? 0 : 3,
    data: points.map((point, index) => ({
      x: actionOf(point),
      // Log odds plunge when a recovery ends, which would flatten the rest of their panel.
      y: Math.max(0, values[index]!),
      text: `${name}: ${text(values[index]!)} (${[label(point.phase), point.location].filter(Boolean).join(", ")})`,
    })),
  };
}

const SHARES = {
  min: 0,
  max: 1,
  ticks: { stepSize: 0.5, callback: (value: string | number) => percent(Number(value)) },
};

function panel(range: Range, datasets: Series[], y: object, withAxis = false) {
  const value = (item?: TooltipItem<"line">) => item?.raw as Value | undefined;
  const configuration: ChartConfiguration<"line"> = {
    type: "line",
    data: { datasets },
    options: {
      interaction: { mode: "nearest", intersect: false },
      layout: { autoPadding: false, padding: { right: MARGINS.right } },
      scales: {
        x: {
          type: "linear",
          display: withAxis,
          min: range.first,
          max: Math.max(range.last, range.first + 1),
          afterFit: (axis) => {
            axis.paddingLeft = axis.paddingRight = 0;
          },
          grid: { display: false },
          ticks: { precision: 0, includeBounds: false, maxRotation: 0, autoSkipPadding: 16 },
          title: { display: true, text: "The player's actions" },
        },
        y: {
          border: { display: false },
          grid: { tickLength: 2 },
          afterFit: (axis) => {
            axis.width = MARGINS.left;
          },
          ...y,
        },
      },
      plugins: {
        tooltip: {
          callbacks: {
            title: ([item]) => `Action ${count(value(item)?.x)}`,
            label: (item) => value(item)?.text,
          },
        },
      },
    },
  };
  return configuration;
}

const faded = (palette: Palette, type: string, { picked }: Curves, alpha: string) =>
  typeColor(palette, type) + (picked === undefined || picked === type ? alpha : "24");

export function mixPanel(curves: Curves, palette: Palette) {
  const { points, range, types, counted } = curves;
  const mix = (counted ? countedMix : smoothedMix)(points, types);
  const layers = types.map(
    (type, index): Series => ({
      ...series(
        points,
        `Share of ${typeLabel(palette, type)}`,
        faded(palette, type, curves, "d0"),
        mix.map((shares) => shares[index]!),
      ),
      borderWidth: 0,
      fill: index ? "-1" : "origin",
      stepped: counted && "after",
    }),
  );
  return panel(range, layers, { ...SHARES, stacked: true });
}

export function evidencePanel({ points, range }: Curves) {
  const odds = (name: string, color: string, field: "evidence" | "threshold") =>
    series(
      points,
      name,
      themeColor(color),
      points.map((point) => point[field]),
      (value) => value.toFixed(1),
    );
  return panel(
    range,
    [
      odds("Evidence", "text", "evidence"),
      { ...odds("Threshold", "bad", "threshold"), borderDash: [5, 4], borderWidth: 1.5 },
    ],
    { beginAtZero: true, grace: "5%", ticks: { maxTicksLimit: 4 } },
  );
}

export function modelPanel(curves: Curves, palette: Palette) {
  const { points, range, types } = curves;
  const lines = types
    .filter((type) => palette.types.includes(type))
    .map((type) =>
      series(
        points,
        `Estimated preference for ${typeLabel(palette, type)}`,
        faded(palette, type, curves, ""),
        points.map(({ preferences }) =>
          Object.hasOwn(preferences, type) ? shareOf(preferences, type) : NaN,
        ),
      ),
    );
  return panel(range, lines, SHARES, true);
}
