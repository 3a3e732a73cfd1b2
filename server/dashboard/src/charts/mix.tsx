// Mixes of action types: one as a bar, and a population's over time.
import type { ChartConfiguration } from "chart.js";
import { useContext } from "preact/hooks";
import { count, countedPercent, percent, plural, sum } from "../format";
import type { Int64, NameCount } from "../messages";
import { PaletteContext, themeColor, typeColor, typeLabel, type Palette } from "../theme";
import { LegendKey, TypeName } from "../views/labels";
import { ChartCanvas, keepAxisWide } from "./canvas";

const OTHER = "Other types";
const DESCRIBED_TYPES = 3;

/** Some actions, with the counts of the commoner types among them. */
export interface Mix {
  actions: Int64 | number;
  mix: NameCount[];
}
export interface Period extends Mix {
  name: string;
  players: Int64 | number;
  /** The confirmed shifts that began in it. */
  confirmed: Int64 | number;
}

const countOf = ({ mix }: Mix, type: string) =>
  Number(mix.find(({ name }) => name === type)?.count ?? 0);
const others = ({ actions, mix }: Mix) =>
  Number(actions) - sum(mix.map((each) => Number(each.count)));
const typesIn = (mixes: Mix[]) => [
  ...new Set(mixes.flatMap(({ mix }) => mix.map(({ name }) => name))),
];
const describe = ({ actions, mix }: Mix) =>
  mix
    .slice(0, DESCRIBED_TYPES)
    .map((each) => `${each.name} ${countedPercent(each.count, actions)}`)
    .join(", ");

/** Its types are in the palette's order, so that bars can be compared. */
export function MixBar({ of }: { of: Mix }) {
  const palette = useContext(PaletteContext);
  const place = ({ name }: NameCount) => palette.types.indexOf(name) + 1 || Infinity;
  return (
    <div class="mix-bar" role="img" aria-label={describe(of)}>
      {of.mix
        .toSorted((a, b) => place(a) - place(b) || 0)
        .map((each) => (
          <i
            title={`${each.name}: ${countedPercent(each.count, of.actions)}`}
            style={{
              width: `${(100 * Number(each.count)) / Number(of.actions)}%`,
              background: typeColor(palette, each.name),
            }}
          />
        ))}
    </div>
  );
}

interface Props {
  periods: Period[];
  /** What the periods' names are, such as "Day". */
  axis: string;
}

function configure({ periods, axis }: Props, palette: Palette): ChartConfiguration<"bar"> {
  const layer = (label: string, backgroundColor: string, actions: (period: Period) => number) => ({
    label,
    backgroundColor,
    yAxisID: "mix",
    data: periods.map((period) => actions(period) / (Number(period.actions) || 1)),
  });
  const panel = (text: string, weight: number, stackWeight: number) => ({
    position: "left" as const,
    stack: "panels",
    afterFit: keepAxisWide,
    weight,
    stackWeight,
    stacked: true,
    border: { display: false },
    title: { display: true, text, color: themeColor("text"), font: { weight: 600 } },
  });
  const counts = (text: string, weight: number) => ({
    ...panel(text, weight, 1),
    grace: "40%",
    ticks: {
      precision: 0,
      maxTicksLimit: 3,
      callback: (value: string | number, index: number, all: unknown[]) =>
        index < all.length - 1 ? count(value) : "",
    },
  });
  const tally = (label: string, yAxisID: "players" | "confirmed", color: string) => ({
    label,
    yAxisID,
    backgroundColor: themeColor(color),
    data: periods.map((period) => Number(period[yAxisID])),
  });
  return {
    type: "bar",
    data: {
      labels: periods.map(({ name }) => name),
      datasets: [
        ...typesIn(periods).map((type) =>
          layer(typeLabel(palette, type), typeColor(palette, type), (period) =>
            countOf(period, type),
          ),
        ),
        ...(periods.some(others) ? [layer(OTHER, themeColor("other"), others)] : []),
        tally("Players", "players", "muted"),
        tally("Confirmed shifts", "confirmed", "good"),
      ],
    },
    options: {
      interaction: { mode: "index", intersect: false },
      datasets: { bar: { categoryPercentage: 1, barPercentage: 0.92 } },
      scales: {
        x: {
          stacked: true,
          grid: { display: false },
          ticks: { maxRotation: 0, autoSkipPadding: 20 },
          title: { display: true, text: axis },
        },
        mix: {
          ...panel("Share of actions", 3, 3.2),
          max: 1,
          ticks: { stepSize: 0.25, callback: (value) => percent(Number(value)) },
        },
        players: counts("Players", 2),
        confirmed: counts("Shifts", 1),
      },
      plugins: {
        tooltip: {
          callbacks: {
            afterTitle: ([item]) => plural(periods[item!.dataIndex]!.actions, "action"),
            label: ({ dataset, raw }) =>
              `${dataset.label}: ${(dataset.yAxisID === "mix" ? percent : count)(raw as number)}`,
          },
        },
      },
    },
  };
}

export function MixOverTimeChart(props: Props) {
  const { periods } = props;
  return (
    <>
      <div class="legend">
        {typesIn(periods).map((type) => (
          <TypeName type={type} />
        ))}
        {periods.some(others) && <LegendKey mark="other">{OTHER}</LegendKey>}
      </div>
      <ChartCanvas
        data={props}
        configure={configure}
        height={400}
        description={periods.map((period) => `${period.name}: ${describe(period)}`).join(". ")}
      />
    </>
  );
}
