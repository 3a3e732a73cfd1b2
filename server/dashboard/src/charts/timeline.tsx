// Some of a player's play in one chart: up to four panels over one axis of actions.
import type { ChartConfiguration, ChartDataset, TooltipItem } from "chart.js";
import type { AnnotationOptions } from "chartjs-plugin-annotation";
import { useContext, useMemo } from "preact/hooks";
import { count, label, percent } from "../format";
import { isUnmet, response } from "../narration";
import { PaletteContext, themeColor, typeColor, typeLabel, type Palette } from "../theme";
import { LegendKey, TypeName } from "../views/labels";
import { ChartCanvas, keepAxisWide } from "./canvas";
import {
  actionOf,
  countedMix,
  phaseSpans,
  shareOf,
  smoothedMix,
  type Drawn,
} from "./timeline_series";

/** With more records than this, their labels would overlap. */
const MOST_LABELLED = 8;
const PANELS = ["mix", "evidence", "placed", "model"];

interface Mark {
  x: number;
  y: number;
  text: string;
}
type Series = ChartDataset<"line", Mark[]>;

interface View {
  timeline: Drawn;
  types: string[];
  counted: boolean;
}

const placedTypes = ({ placements }: Drawn) => [
  ...new Set(placements.map((placement) => placement.type)),
];

function datasets({ timeline, types, counted }: View, palette: Palette): Series[] {
  const { points, placements } = timeline;
  const mix = (counted ? countedMix : smoothedMix)(points, types);
  const series = (
    yAxisID: string,
    color: string,
    name: string,
    values: number[],
    text = percent,
  ): Series => ({
    yAxisID,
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
  });
  const tenths = (value: number) => value.toFixed(1);
  const rows = placedTypes(timeline);
  const colors = placements.map(({ type }) => typeColor(palette, type));
  return [
    ...types.map(
      (type, index): Series => ({
        ...series(
          "mix",
          typeColor(palette, type),
          `Share of ${typeLabel(palette, type)}`,
          mix.map((shares) => shares[index]!),
        ),
        backgroundColor: `${typeColor(palette, type)}d0`,
        borderWidth: 0,
        fill: index ? "-1" : "origin",
        stepped: counted && "after",
      }),
    ),
    series(
      "evidence",
      themeColor("text"),
      "Evidence",
      points.map((point) => point.evidence),
      tenths,
    ),
    {
      ...series(
        "evidence",
        themeColor("bad"),
        "Threshold",
        points.map((point) => point.threshold),
        tenths,
      ),
      borderDash: [5, 4],
      borderWidth: 1.5,
    },
    ...types
      .filter((type) => palette.types.includes(type))
      .map((type) =>
        series(
          "model",
          typeColor(palette, type),
          `Estimated preference for ${typeLabel(palette, type)}`,
          points.map((point) => shareOf(point.preferences, type)),
        ),
      ),
    {
      yAxisID: "placed",
      showLine: false,
      clip: false,
      pointRadius: 4.5,
      pointHoverRadius: 6,
      pointBorderWidth: 1.5,
      pointBorderColor: colors,
      pointBackgroundColor: placements.map(({ taken }, index) =>
        taken ? colors[index]! : themeColor("card"),
      ),
      data: placements.map((placement) => ({
        x: actionOf(placement),
        y: rows.indexOf(placement.type),
        text: `${placement.id}${placement.location && ` in ${placement.location}`}: ${label(response(placement)).toLowerCase()}${placement.forOthers ? ", meant for another player" : ""}`,
      })),
    },
  ];
}

function annotations({ points, shifts }: Drawn, panels: string[]): AnnotationOptions[] {
  const marker = (value: number, content: string, onset: boolean): AnnotationOptions => ({
    type: "line",
    scaleID: "x",
    value,
    adjustScaleRange: false,
    borderColor: themeColor(onset ? "muted" : "warn"),
    borderWidth: 1.5,
    borderDash: onset ? [3, 3] : [],
    label: {
      display: shifts.length <= MOST_LABELLED,
      content,
      position: "start",
      yAdjust: onset ? 0 : 22,
      padding: 3,
      borderRadius: 4,
      font: { size: 11 },
      color: themeColor("card"),
      backgroundColor: themeColor(onset ? "muted" : "warn"),
    },
  });
  return [
    ...phaseSpans(points)
      .filter(({ phase }) => phase !== "PHASE_WATCHING")
      .flatMap((span) => panels.map((panel) => ({ ...span, panel })))
      .map(
        ({ phase, from, to, panel }): AnnotationOptions => ({
          type: "box",
          xScaleID: "x",
          yScaleID: panel,
          xMin: from,
          xMax: to,
          borderWidth: 0,
          drawTime: "beforeDatasetsDraw",
          backgroundColor: themeColor(phase === "PHASE_RECOVERING" ? "recovering" : "learning"),
        }),
      ),
    ...shifts.flatMap((shift) =>
      isUnmet(shift)
        ? [marker(actionOf(shift), "Unmet", false)]
        : [
            marker(Number(shift.onsetIndex), "Onset", true),
            marker(actionOf(shift), "Alarm", false),
          ],
    ),
  ];
}

function configure(view: View, palette: Palette): ChartConfiguration<"line"> {
  const { timeline, counted } = view;
  const panels = PANELS.filter((name) => !counted || name !== "placed");
  const rows = placedTypes(timeline);
  const panel = (text: string, weight: number, stackWeight: number) => ({
    type: "linear" as const,
    position: "left" as const,
    stack: "panels",
    afterFit: keepAxisWide,
    weight,
    stackWeight,
    offset: true,
    border: { display: false },
    title: { display: true, text, color: themeColor("text"), font: { weight: 600 } },
  });
  const shares = {
    min: 0,
    max: 1,
    ticks: { stepSize: 0.5, callback: (value: string | number) => percent(Number(value)) },
  };
  const mark = (item?: TooltipItem<"line">) => item?.raw as Mark | undefined;
  return {
    type: "line",
    data: {
      datasets: datasets(view, palette).filter(({ yAxisID }) => panels.includes(yAxisID!)),
    },
    options: {
      interaction: { mode: "nearest", intersect: false },
      scales: {
        x: {
          type: "linear",
          min: actionOf(timeline.points[0]!),
          max: actionOf(timeline.points.at(-1)!),
          grid: { display: false },
          ticks: { precision: 0, includeBounds: false, maxRotation: 0, autoSkipPadding: 16 },
          title: { display: true, text: "The player's actions" },
        },
        mix: { ...panel(counted ? "Counted mix" : "Action mix", 4, 3), ...shares, stacked: true },
        evidence: {
          ...panel("Evidence", 3, 2.4),
          bounds: "data",
          beginAtZero: true,
          ticks: { maxTicksLimit: 4, includeBounds: false },
        },
        ...(panels.includes("placed") && {
          placed: {
            ...panel("Distractions", 2, 2),
            min: -0.5,
            max: Math.max(rows.length, 1) - 0.5,
            offset: false,
            afterBuildTicks: (axis) => {
              axis.ticks = rows.map((_, value) => ({ value }));
            },
            ticks: {
              autoSkip: false,
              callback: (value) => typeLabel(palette, rows[Number(value)] ?? ""),
            },
          },
        }),
        model: { ...panel(counted ? "Estimated taste" : "Model", 1, 3), ...shares },
      },
      plugins: {
        annotation: { annotations: annotations(timeline, panels) },
        tooltip: {
          callbacks: {
            title: ([item]) => `Action ${count(mark(item)?.x)}`,
            label: (item) => mark(item)?.text,
          },
        },
      },
    },
  };
}

const LOG_KEYS = ["Learning", "Recovering", "Threshold"];
const KEYS = [...LOG_KEYS, "Taken", "Not taken"];

interface Props {
  timeline: Drawn;
  description: string;
  /** Those to draw, if not all of the game's. */
  types?: string[];
  /** For play from a log: each step's own counts are drawn, and nothing was placed. */
  counted?: boolean;
}

export function TimelineChart({ timeline, description, counted = false, ...props }: Props) {
  const palette = useContext(PaletteContext);
  const types = props.types ?? palette.types;
  const view = useMemo(() => ({ timeline, types, counted }), [timeline, types, counted]);
  return (
    <>
      <div class="legend">
        {types.map((type) => (
          <TypeName type={type} />
        ))}
        <span class="spacer" />
        {(counted ? LOG_KEYS : KEYS).map((name) => (
          <LegendKey mark={name.replace(" ", "-").toLowerCase()}>{name}</LegendKey>
        ))}
      </div>
      <ChartCanvas
        data={view}
        configure={configure}
        height={counted ? 460 : 560}
        description={description}
      />
    </>
  );
}
