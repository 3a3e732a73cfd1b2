// The distributions of managed and holdout stories' scores, one over the other.
import type { ChartConfiguration } from "chart.js";
import type { AnnotationOptions } from "chartjs-plugin-annotation";
import { decimal, percent } from "../format";
import type { ManagerEffect } from "../messages";
import { themeColor } from "../theme";
import { ChartCanvas } from "./canvas";

const HEIGHT = 220;

/** The groups that have stories. */
const groupsOf = ({ managed, holdout }: ManagerEffect) =>
  Object.entries({ managed, holdout }).flatMap(([name, scores]) =>
    scores?.stories ? [{ name, ...scores }] : [],
  );

function histograms(effect: ManagerEffect): ChartConfiguration<"bar"> {
  const groups = groupsOf(effect);
  const bins = groups[0]?.histogram.length ?? 1;
  const means = groups.map(
    ({ name, mean }): AnnotationOptions => ({
      type: "line",
      scaleID: "x",
      value: mean,
      borderColor: themeColor(name),
      borderDash: [5, 4],
      borderWidth: 2,
    }),
  );
  return {
    type: "bar",
    data: {
      labels: Array.from({ length: bins }, (_, bin) => (bin + 0.5) / bins),
      datasets: groups.map(({ name, histogram }) => ({
        label: name,
        data: histogram,
        backgroundColor: themeColor(name),
        borderRadius: 2,
        barPercentage: 1,
      })),
    },
    options: {
      interaction: { mode: "index", intersect: false },
      scales: {
        x: {
          type: "linear",
          min: 0,
          max: 1,
          offset: false,
          grid: { display: false },
          title: { display: true, text: "Score" },
        },
        y: {
          border: { display: false },
          title: { display: true, text: "Share of stories" },
          ticks: { maxTicksLimit: 5, callback: (share) => percent(Number(share)) },
        },
      },
      plugins: {
        annotation: { annotations: means },
        tooltip: {
          callbacks: {
            title: ([item]) =>
              item &&
              `${decimal(item.dataIndex / bins)} to ${decimal((item.dataIndex + 1) / bins)}`,
            label: (item) => `${percent(Number(item.raw))} of ${item.dataset.label} stories`,
          },
        },
      },
    },
  };
}

export function ScoreChart({ effect }: { effect: ManagerEffect }) {
  const description = groupsOf(effect).map(({ name, histogram }) => {
    const from = histogram.findIndex(Boolean) / histogram.length;
    const to = (histogram.findLastIndex(Boolean) + 1) / histogram.length;
    return `Scores of ${name} stories lie between ${decimal(from)} and ${decimal(to)}.`;
  });
  return (
    <ChartCanvas
      data={effect}
      configure={histograms}
      height={HEIGHT}
      description={description.join(" ")}
    />
  );
}
