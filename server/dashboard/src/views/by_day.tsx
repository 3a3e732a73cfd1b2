// The overview's charts by day, and the same figures as a table.
import { useContext, useState } from "preact/hooks";
import { DayChart, SeriesLegend, type Series } from "../charts/days";
import { count, countedPercent, percent, sum } from "../format";
import type { Day, Int64 } from "../messages";
import type { Patch } from "../patches";
import { href } from "../route";
import { dayOf, playersOf, shiftsOf, type Figures, type Rival, type Slice } from "../slices";
import { addDays, datesIn, spanText, weekdayDate } from "../span";
import { favouriteShares, playersWhoLiked, tasteChanges, type TasteChange } from "../tastes";
import { PaletteContext, themeColor, typeColor } from "../theme";
import { TypeName, TypeNames } from "./labels";
import { Card, Empty, Table, type Column } from "./layout";
import { WholeTable, type Field } from "./tables";
import { CONTENT, DISTRACTIONS, type Offer } from "./take_rates";

/** The days before a game's first play are left out, but an axis keeps this many. */
const FEWEST_DAYS = 7;
const DESCRIBED_DAYS = 14;

export type Compared = Rival & { figures: Figures };

/** One slice's days along the charts' axis. */
interface Track {
  slice: Slice;
  /** For the legend. Empty for the page's own slice. */
  name: string;
  lag: number;
  /** For each date of the axis. */
  days: (Day | undefined)[];
}

interface Axis {
  dates: string[];
  /** The page's own, and then any that is drawn beside it. */
  tracks: [Track, ...Track[]];
  patches: Patch[];
}

/** With `inLine`, the earlier days come first on the same axis, and are not laid over the later. */
function axisOf(figures: Figures, patches: Patch[], other?: Compared, inLine?: boolean): Axis {
  const earlier = inLine ? other?.figures : undefined;
  const all = datesIn((earlier ?? figures).charted.since, figures.charted.until);
  const track = (slice: Slice, days: Day[], name = "", lag = 0): Track => {
    const byDate = new Map(days.map((day) => [addDays(day.date, lag), day]));
    return { slice, name, lag, days: all.map((date) => byDate.get(date)) };
  };
  const tracks: Axis["tracks"] = [
    track(figures.slice, [...(earlier?.days ?? []), ...figures.days]),
  ];
  if (other && !inLine) tracks.push(track(other.slice, other.figures.days, other.name, other.lag));
  const first = all.findIndex((_, index) => tracks.some(({ days }) => days[index]));
  const start = Math.max(0, Math.min(first, all.length - FEWEST_DAYS));
  for (const each of tracks) each.days = each.days.slice(start);
  return { dates: all.slice(start), tracks, patches };
}

const sliceAt = ({ slice, lag }: Track, date: string) => dayOf(slice, addDays(date, -lag));
const nameIn = (name: string, track: Track) => (track.name ? `${name}, ${track.name}` : name);

function describe(dates: string[], text: (index: number) => string): string {
  const days = dates.map((date, index) => ({ date, index })).slice(-DESCRIBED_DAYS);
  const told = days.map(({ date, index }) => `${weekdayDate(date)}: ${text(index)}`).join(". ");
  return `${told}. The table “Day by day” has every day.`;
}

interface Counted {
  name: string;
  value: (day: Day) => Int64;
  link: (slice: Slice) => string;
}
const PLAYERS: Counted = { name: "Players", value: (day) => day.totals.players, link: playersOf };
const SHIFTS: Counted = {
  name: "Confirmed shifts",
  value: (day) => day.totals.confirmed,
  link: shiftsOf,
};
const COUNTED: Counted[] = [
  PLAYERS,
  {
    name: "New players",
    value: (day) => day.totals.newPlayers,
    link: (slice) => playersOf(slice, { who: "new" }),
  },
  { name: "Sessions", value: (day) => day.totals.sessions, link: (day) => href("sessions", day) },
  {
    name: "Players who shifted",
    value: (day) => day.totals.shiftedPlayers,
    link: (slice) => playersOf(slice, { who: "shifted" }),
  },
  SHIFTS,
];

function CountsByDay({ axis, of, color }: { axis: Axis; of: Counted; color: string }) {
  const series = axis.tracks.map(
    (track, index): Series => ({
      name: nameIn(of.name, track),
      color: themeColor(index ? "text" : color),
      shape: index ? "dashed" : "bar",
      values: track.days.map((day) => (day ? Number(of.value(day)) : 0)),
      link: (date) => of.link(sliceAt(track, date)),
    }),
  );
  return (
    <>
      <SeriesLegend series={series} />
      <DayChart
        dates={axis.dates}
        patches={axis.patches}
        series={series}
        unit="count"
        description={describe(axis.dates, (index) => count(series[0]!.values[index]!))}
      />
    </>
  );
}

function TastesByDay({ axis: { dates, tracks, patches } }: { axis: Axis }) {
  const palette = useContext(PaletteContext);
  const shares = tracks.map(({ days }) => days.map((day) => favouriteShares(day ? [day] : [])));
  const types = palette.types.filter((type) => shares.flat().some((day) => day.has(type)));
  if (!types.length) return <Empty>Nobody had a favourite on these days.</Empty>;
  return (
    <>
      <TypeNames types={types} />
      {tracks.map((track, index) => (
        <>
          {index > 0 && <h3>Compared with {track.name}</h3>}
          <DayChart
            dates={dates.map((date) => addDays(date, -track.lag))}
            patches={patches}
            series={types.map((type) => ({
              name: type,
              color: typeColor(palette, type),
              shape: "bar",
              values: shares[index]!.map((day) => day.get(type) ?? null),
              counts: track.days.map((day) => playersWhoLiked(type, day)),
              link: (date) => playersOf(dayOf(track.slice, date), { liked: type }),
            }))}
            unit="parts"
            height={Math.max(160, Math.min(Math.max(250, 30 * types.length), 440) / tracks.length)}
            description={describe(
              dates.map((date) => addDays(date, -track.lag)),
              (day) =>
                [...shares[index]![day]!]
                  .map(([type, share]) => `${type} ${percent(share)}`)
                  .join(", ") || "nobody",
            )}
          />
        </>
      ))}
    </>
  );
}

function TasteTable({ figures, other }: { figures: Figures; other?: Compared }) {
  const changes = tasteChanges(figures.days, other?.figures.days);
  const compared = changes[0]?.other !== undefined;
  const share: Column<TasteChange> = ["Share", (row) => percent(row.share), "number"];
  const comparison: Column<TasteChange>[] = [
    [other?.lag ? "Before" : "Other label", (row) => percent(row.other ?? 0), "number"],
    [
      "Points",
      ({ points }) => (points ? <b>{`${points > 0 ? "▲" : "▼"} ${Math.abs(points)}`}</b> : "–"),
      "number",
    ],
  ];
  return (
    <Card
      title={compared ? "Change in tastes" : "Tastes in all"}
      note={`Each favourite's share of daily players, ${spanText(figures.charted)}${compared ? `, against ${other!.name}` : ""}. A player counts once for each day played.`}
    >
      <div class="taste-table">
        <Table
          rows={changes}
          empty="Nobody had a favourite on these days."
          columns={[
            ["Favourite", ({ type }) => <TypeName type={type} />],
            share,
            ...(compared ? comparison : []),
          ]}
        />
      </div>
    </Card>
  );
}

const OFFERS = [
  { ...DISTRACTIONS, name: "Distractions", page: "distractions", color: "accent" },
  { ...CONTENT, name: "Content", page: "content", color: "holdout" },
];

const rateOf = ({ offered, taken }: Offer, day?: Day) =>
  day && offered(day) ? taken(day) / offered(day) : null;
const rateText = ({ offered, taken }: Offer, days: Day[]) =>
  countedPercent(sum(days.map(taken)), sum(days.map(offered)));

function TakeRates({ axis, figures, other }: { axis: Axis; figures: Figures; other?: Compared }) {
  const offers = OFFERS.filter((offer) =>
    axis.tracks.some(({ days }) => days.some((day) => day && offer.offered(day))),
  );
  if (!offers.length) return <Empty>No distraction or content appeared on these days.</Empty>;
  const series = offers.flatMap((offer) =>
    axis.tracks.map(
      (track, index): Series => ({
        name: nameIn(offer.name, track),
        color: themeColor(offer.color),
        shape: index ? "dashed" : "line",
        values: track.days.map((day) => rateOf(offer, day)),
        link: (date) => href(offer.page, sliceAt(track, date)),
      }),
    ),
  );
  const ratesAt = (index: number) => {
    const day = axis.tracks[0].days[index];
    return offers.map((offer) => `${offer.name} ${rateText(offer, day ? [day] : [])}`).join(", ");
  };
  const overall = (offer: Offer & { page: string }, { charted, days }: Figures) => (
    <a href={href(offer.page, charted)}>{rateText(offer, days)}</a>
  );
  return (
    <>
      <SeriesLegend series={series} />
      <DayChart
        dates={axis.dates}
        patches={axis.patches}
        series={series}
        unit="rate"
        description={describe(axis.dates, ratesAt)}
      />
      <p class="note">
        {offers.map((offer) => (
          <>
            {offer.name}: {overall(offer, figures)} in all
            {other?.figures.days.some(offer.offered) && (
              <>, against {overall(offer, other.figures)}</>
            )}
            .{" "}
          </>
        ))}
      </p>
    </>
  );
}

function OtherAlarms({ figures: { slice, summary } }: { figures: Figures }) {
  const { alarms, confirmed, dismissed, unresolved, unmet } = summary.totals;
  const open = Number(alarms) - Number(confirmed) - Number(dismissed) - Number(unresolved);
  return (
    <p class="note other-alarms">
      Not counted here: <a href={shiftsOf(slice, { outcome: "dismissed" })}>{count(dismissed)}</a>{" "}
      dismissed, <a href={shiftsOf(slice, { outcome: "unresolved" })}>{count(unresolved)}</a>{" "}
      unresolved and <a href={shiftsOf(slice, { outcome: "open" })}>{count(open)}</a> open alarms,
      and <a href={shiftsOf(slice, { kind: "unmet", outcome: "" })}>{count(unmet)}</a> searches for
      an unmet taste.
    </p>
  );
}

/** It is how the keyboard reaches what a click on a bar does. */
function DayTable({ track: { slice, days } }: { track: Track }) {
  const [open, setOpen] = useState(false);
  const fields: Field<Day>[] = [
    { heading: "Day", value: (day) => day.date, cell: (day) => weekdayDate(day.date) },
    ...COUNTED.map(
      ({ name, value, link }): Field<Day> => ({
        heading: name,
        value: (day) => Number(value(day)),
        cell: (day) => <a href={link(dayOf(slice, day.date))}>{count(value(day))}</a>,
        align: "number",
      }),
    ),
    ...OFFERS.map(
      (offer): Field<Day> => ({
        heading: `${offer.name} taken`,
        value: (day) => rateOf(offer, day) ?? undefined,
        cell: (day) =>
          offer.offered(day) ? (
            <a href={href(offer.page, dayOf(slice, day.date))}>{rateText(offer, [day])}</a>
          ) : (
            "–"
          ),
        align: "number",
      }),
    ),
    {
      heading: "Favourites",
      cell: (day) => (
        <span class="day-favourites">
          {day.favorites.map(({ name, count: players }) => (
            <span>
              <TypeName type={name} />{" "}
              <a href={playersOf(dayOf(slice, day.date), { liked: name })}>{count(players)}</a>
            </span>
          ))}
        </span>
      ),
    },
    ...[...favouriteShares(days.filter((day) => !!day)).keys()].map(
      (type): Field<Day> => ({
        heading: `Favourite: ${type}`,
        value: (day) => playersWhoLiked(type, day),
        exportOnly: true,
      }),
    ),
  ];
  return (
    <details class="card day-table" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>Day by day</summary>
      {open && (
        <WholeTable
          name="days"
          rows={days.filter((day) => !!day).reverse()}
          fields={fields}
          empty="Nobody played on these days."
        />
      )}
    </details>
  );
}

export function ByDay(props: {
  figures: Figures;
  other?: Compared;
  patches: Patch[];
  inLine: boolean;
}) {
  const { figures, other, patches, inLine } = props;
  const axis = axisOf(figures, patches, other, inLine);
  const pinned = !inLine && patches.some(({ date }) => axis.dates.includes(date));
  return (
    <>
      <div class="columns wide-first">
        <Card
          title="Tastes by day"
          note={`Each day's players, by their favourite at the end of that day.${pinned ? " Click a revision's pin to see what it did." : ""}`}
        >
          <TastesByDay axis={axis} />
        </Card>
        <TasteTable figures={figures} other={other} />
      </div>
      <div class="columns thirds">
        <Card title="Players by day" note="Each player counts once a day.">
          <CountsByDay axis={axis} of={PLAYERS} color="accent" />
        </Card>
        <Card title="Shifts by day" note="On the day when each was first noticed.">
          <CountsByDay axis={axis} of={SHIFTS} color="good" />
          <OtherAlarms figures={figures} />
        </Card>
        <Card title="Take rates by day" note="How much of what appeared was taken.">
          <TakeRates axis={axis} figures={figures} other={other} />
        </Card>
      </div>
      <DayTable track={axis.tracks[0]} />
    </>
  );
}
