// A chart with a column for each day, and a pin on each day when the definition changed.
import type { ActiveElement, Chart, ChartConfiguration, ChartEvent } from "chart.js";
import { useMemo } from "preact/hooks";
import { count, percent, plural, tenthsOfPercent } from "../format";
import type { Patch } from "../patches";
import { dayOfWeek, shortDate, weekdayDate } from "../span";
import { ChartCanvas } from "./canvas";
import "./days.css";

/** In pixels. They are fixed, so that the pins, which are links, can be laid over the canvas. */
const MARGINS = { left: 48, right: 22 };
/** As a share of the axis. Of two pins that are closer, only the later shows until it is pointed at. */
const PIN_GAP = 0.07;
const MOST_DOTS = 45;
/** Gaps between more bars than this only make them pale. */
const MOST_GAPS = 60;
const MOST_WEEKDAYS = 14;

export interface Series {
  name: string;
  color: string;
  /** For each date. Null leaves a gap. */
  values: (number | null)[];
  /** Where the values are shares, the players behind each. */
  counts?: number[];
  /** Bars are stacked. */
  shape: "bar" | "line" | "dashed";
  /** Where a click on this date leads. */
  link: (date: string) => string;
}

interface Plot {
  dates: string[];
  series: Series[];
  /** "parts" add up to 100%. */
  unit: "count" | "rate" | "parts";
}

function configure({ dates, series, unit }: Plot): ChartConfiguration<"bar"> {
  const linkAt = ({ native }: ChartEvent, inColumn: ActiveElement[], chart: Chart) => {
    const [hit = inColumn[0]] = native
      ? chart.getElementsAtEventForMode(native, "nearest", { intersect: true }, false)
      : [];
    return hit && series[hit.datasetIndex]!.link(dates[hit.index]!);
  };
  const datasets = series.map(({ name, color, values, shape }, index) => ({
    label: name,
    data: values,
    backgroundColor: color,
    ...(shape === "bar"
      ? {
          order: 1,
          maxBarThickness: 56,
          categoryPercentage: 1,
          barPercentage: dates.length <= MOST_GAPS ? 0.86 : 1,
        }
      : {
          type: "line",
          stack: `line ${index}`,
          borderColor: color,
          borderWidth: 2,
          borderDash: shape === "dashed" ? [4, 4] : [],
          // A day between two gaps has no line, and so needs its dot.
          pointRadius: values.map((_, day) =>
            dates.length <= MOST_DOTS || (values[day - 1] ?? values[day + 1] ?? null) === null
              ? 2
              : 0,
          ),
        }),
  }));
  return {
    type: "bar",
    data: {
      labels: dates.map(dates.length <= MOST_WEEKDAYS ? dayOfWeek : shortDate),
      datasets: datasets as ChartConfiguration<"bar">["data"]["datasets"],
    },
    options: {
      layout: { autoPadding: false, padding: { right: MARGINS.right } },
      interaction: { mode: unit === "parts" ? "nearest" : "index", intersect: unit === "parts" },
      onHover: (event, active, chart) => {
        chart.canvas.style.cursor = linkAt(event, active, chart) ? "pointer" : "";
      },
      onClick: (event, active, chart) => {
        location.hash = linkAt(event, active, chart) ?? location.hash;
      },
      scales: {
        x: {
          stacked: true,
          grid: { display: false },
          afterFit: (axis) => Object.assign(axis, { paddingLeft: 0, paddingRight: 0 }),
          ticks: { maxRotation: 0, autoSkipPadding: 16 },
        },
        y: {
          stacked: true,
          beginAtZero: true,
          max: unit === "parts" ? 1 : undefined,
          suggestedMax: unit === "rate" ? 0.04 : 4,
          border: { display: false },
          afterFit: (axis) => Object.assign(axis, { width: MARGINS.left }),
          ticks: {
            maxTicksLimit: 6,
            precision: unit === "count" ? 0 : 2,
            callback: (value) =>
              unit === "count"
                ? Number(value).toLocaleString("en", { notation: "compact" })
                : percent(Number(value)),
          },
        },
      },
      plugins: {
        tooltip: {
          filter: ({ raw }) => raw !== null,
          callbacks: {
            title: ([item]) => item && weekdayDate(dates[item.dataIndex]!),
            label: ({ datasetIndex, dataIndex, raw }) => {
              const { name, counts } = series[datasetIndex]!;
              const value = (unit === "count" ? count : tenthsOfPercent)(raw as number);
              return `${name}: ${value}${counts ? `, ${plural(counts[dataIndex]!, "player")}` : ""}`;
            },
          },
        },
      },
    },
  };
}

function Pins({ dates, patches }: { dates: string[]; patches: Patch[] }) {
  const pins = patches
    .map((patch) => ({ patch, at: dates.indexOf(patch.date) / dates.length }))
    .filter(({ at }) => at >= 0);
  const crowded = new Set<Patch>();
  let later = Infinity;
  for (const { patch, at } of pins.toReversed()) {
    if (later - at < PIN_GAP) crowded.add(patch);
    else later = at;
  }
  return (
    <div class="pins" style={MARGINS}>
      {pins.map(({ patch, at }) => {
        const text = `${patch.name}, ${weekdayDate(patch.date)}: see what changed`;
        return (
          <span class={crowded.has(patch) ? "crowded" : ""} style={{ left: `${100 * at}%` }}>
            <a href={patch.link} title={text} aria-label={text} onClick={() => scrollTo(0, 0)}>
              r{patch.number}
            </a>
          </span>
        );
      })}
    </div>
  );
}

export function DayChart({
  patches,
  description,
  height = 190,
  ...given
}: Plot & { patches: Patch[]; description: string; height?: number }) {
  // Drawing it again at each poll would close the tooltip that is being read.
  const plot = useMemo(() => given, [JSON.stringify(given)]);
  return (
    <div class="days">
      <ChartCanvas data={plot} configure={configure} height={height} description={description} />
      <Pins dates={plot.dates} patches={patches} />
    </div>
  );
}

export function SeriesLegend({ series }: { series: Series[] }) {
  return (
    <div class="legend series">
      {series.map(({ name, color, shape }) => (
        <span>
          <i class={shape} style={{ color }} />
          {name}
        </span>
      ))}
    </div>
  );
}
