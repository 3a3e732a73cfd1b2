// Horizontal bar charts: counts by name, and a player's model.
import type { ChartConfiguration } from "chart.js";
import type { AnnotationOptions } from "chartjs-plugin-annotation";
import { count, percent } from "../format";
import type { Model, NameCount } from "../messages";
import { shortNames } from "../short_names";
import { themeColor, typeColor, type Palette } from "../theme";
import { Empty } from "../views/layout";
import { ChartCanvas } from "./canvas";

const MOST_COUNTS = 8;

interface Bar {
  name: string;
  value: number;
  color: string;
  text: string;
}

const heightOf = (rows: number) => 36 + 30 * rows;

function bars(
  rows: Bar[],
  tick: (value: number) => string,
  annotations: AnnotationOptions[] = [],
  max?: number,
): ChartConfiguration<"bar"> {
  const short = shortNames(rows.map((row) => row.name));
  return {
    type: "bar",
    data: {
      labels: rows.map((row) => row.name),
      datasets: [
        {
          data: rows.map((row) => row.value),
          backgroundColor: rows.map((row) => row.color),
          borderRadius: 4,
          maxBarThickness: 16,
        },
      ],
    },
    options: {
      indexAxis: "y",
      scales: {
        x: {
          max,
          border: { display: false },
          ticks: {
            maxTicksLimit: 6,
            precision: max ? 1 : 0,
            callback: (value) => tick(Number(value)),
          },
        },
        y: {
          grid: { display: false },
          ticks: {
            color: themeColor("text"),
            callback: (_, index) => short.get(rows[index]!.name),
          },
        },
      },
      plugins: {
        annotation: { annotations },
        tooltip: { callbacks: { label: (item) => rows[item.dataIndex]?.text } },
      },
    },
  };
}

const countBars = (counts: NameCount[], color: (name: string) => string) =>
  bars(
    counts.slice(0, MOST_COUNTS).map((each) => ({
      name: each.name || "unknown",
      value: Number(each.count),
      color: color(each.name),
      text: count(each.count),
    })),
    count,
  );
const typeCounts = (counts: NameCount[], palette: Palette) =>
  countBars(counts, (name) => typeColor(palette, name));
const plainCounts = (counts: NameCount[]) => countBars(counts, () => themeColor("accent"));

/** The first few counts. `ofTypes` says that the names are action types. */
export function CountChart({
  counts,
  ofTypes,
  empty,
}: {
  counts: NameCount[];
  ofTypes?: boolean;
  empty: string;
}) {
  if (!counts.length) return <Empty>{empty}</Empty>;
  const shown = counts.slice(0, MOST_COUNTS);
  return (
    <ChartCanvas
      data={counts}
      configure={ofTypes ? typeCounts : plainCounts}
      height={heightOf(shown.length)}
      description={shown.map((each) => `${each.name || "unknown"}: ${each.count}`).join(", ")}
    />
  );
}

function sharesOf(model: Model) {
  return Object.entries(model.preferences)
    .sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]))
    .map(([name, value]) => {
      const spread = model.uncertainty[name] ?? 0;
      return { name, value, spread, text: `${percent(value)} ± ${percent(spread)}` };
    });
}

function modelBars(model: Model, palette: Palette) {
  const shares = sharesOf(model);
  const whiskers = shares.map(
    ({ value, spread }, row): AnnotationOptions => ({
      type: "line",
      yMin: row,
      yMax: row,
      xMin: Math.max(0, value - spread),
      xMax: Math.min(1, value + spread),
      borderColor: themeColor("text"),
      borderWidth: 2,
    }),
  );
  return bars(
    shares.map((share) => ({ ...share, color: typeColor(palette, share.name) })),
    percent,
    whiskers,
    1,
  );
}

export function ModelChart({ model }: { model: Model }) {
  const shares = sharesOf(model);
  return (
    <ChartCanvas
      data={model}
      configure={modelBars}
      height={heightOf(shares.length)}
      description={shares.map(({ name, text }) => `${name}: ${text}`).join(", ")}
    />
  );
}
