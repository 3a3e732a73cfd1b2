// A player's model, as horizontal bars.
import type { ChartConfiguration } from "chart.js";
import type { AnnotationOptions } from "chartjs-plugin-annotation";
import { percent } from "../format";
import type { Model } from "../messages";
import { shortNames } from "../short_names";
import { themeColor, typeColor, type Palette } from "../theme";
import { ChartCanvas } from "./canvas";

interface Bar {
  name: string;
  value: number;
  color: string;
  text: string;
}

const heightOf = (rows: number) => 36 + 30 * rows;

function bars(rows: Bar[], annotations: AnnotationOptions[]): ChartConfiguration<"bar"> {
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
          max: 1,
          border: { display: false },
          ticks: {
            maxTicksLimit: 6,
            precision: 1,
            callback: (value) => percent(Number(value)),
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
    whiskers,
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
