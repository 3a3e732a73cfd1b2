import { useContext, useMemo } from "preact/hooks";
import { usePoll } from "../api";
import { CountChart } from "../charts/counts";
import { FlowMap } from "../charts/flows";
import { amount, count, playTime, plural, rollout } from "../format";
import type { Summary } from "../messages";
import { usePatches } from "../patches";
import { href, type Params } from "../route";
import {
  DEFAULT_DAYS,
  playersOf,
  rivalOf,
  shiftsOf,
  sliceOf,
  useFigures,
  type Figures,
  type Slice,
} from "../slices";
import { spanText, timesOf, today } from "../span";
import { PaletteContext, paletteOf } from "../theme";
import { ByDay } from "../views/by_day";
import { ExperimentVerdict } from "../views/experiment";
import { Choice, LabelFilter, SpanFilter } from "../views/filters";
import { NoPlay } from "../views/first_steps";
import { Headlines } from "../views/headlines";
import { FullNamesBanner, InputProblems } from "../views/input_problems";
import { Card, Empty, Heading, Loaded, Stats, type Stat } from "../views/layout";
import { PatchEffect } from "../views/patch_effect";
import { SurgeBanner } from "../views/probing";
import { SharedIdsBanner } from "../views/shared_ids";
import { ShiftTable } from "../views/records";
import type { PageProps } from "./props";
import "../overview.css";

const RECENT_SHIFTS = 4;

/** In a list's address, a dash selects an empty name. */
const orNone = (name: string) => name || "-";

/** The game's palette, with colours too for the types that it had on these days and has dropped. */
function usePaletteWithPast(...figures: (Figures | undefined)[]) {
  const palette = useContext(PaletteContext);
  const seen = figures.flatMap((each) => [
    ...(each?.days.flatMap((day) => day.favorites.map(({ name }) => name)) ?? []),
    ...(each?.summary.flows.flatMap((flow) => [flow.fromType, flow.toType]) ?? []),
  ]);
  const past = [...new Set(seen)].filter((type) => type && !palette.types.includes(type)).sort();
  return useMemo(
    () => (past.length ? paletteOf(palette.theme, [...palette.types, ...past]) : palette),
    [palette, JSON.stringify(past)],
  );
}

function FavouritesNow({ slice }: { slice: Slice }) {
  const styles = usePoll("OpsService/GetStyles", slice);
  const sampled = Number(styles.data?.sampledPlayers);
  return (
    <Card
      title="Favourites now"
      note={`These players, by what they like most today.${sampled ? ` Estimated from ${count(sampled)} of them.` : ""}`}
    >
      <Loaded from={styles}>
        {({ favorites }) => (
          <CountChart
            counts={favorites}
            ofTypes
            empty="Nobody has a favourite yet."
            link={(favourite) => playersOf(slice, { favourite })}
          />
        )}
      </Loaded>
    </Card>
  );
}

function WhatAndWhere({ figures: { slice, summary } }: { figures: Figures }) {
  return (
    <div class="columns wide-first">
      <Card title="Shift flows" note="Confirmed shifts, by old and new favourite.">
        <FlowMap
          flows={summary.flows}
          link={(flow) => shiftsOf(slice, { from: orNone(flow.fromType), to: orNone(flow.toType) })}
        />
      </Card>
      <div class="stack">
        <Card title="Where shifts happen" note="Confirmed shifts. Busy places collect more.">
          <CountChart
            counts={summary.confirmedLocations}
            empty="No shift has been confirmed."
            link={(name) => shiftsOf(slice, { location: orNone(name) })}
          />
        </Card>
        <FavouritesNow slice={slice} />
      </div>
    </div>
  );
}

function RecentShifts({ slice }: { slice: Slice }) {
  const recent = usePoll("OpsService/ListShifts", {
    ...slice,
    ...timesOf(slice),
    pageSize: RECENT_SHIFTS,
    newestFirst: true,
  });
  return (
    <Card title="Recent shifts" note={<a href={href("shifts", slice)}>See all shifts</a>}>
      <Loaded from={recent}>
        {({ shifts }) => (
          <ShiftTable shifts={shifts} empty="Shifts appear here as they are detected." />
        )}
      </Loaded>
    </Card>
  );
}

function MetricTotals({ figures: { slice, summary } }: { figures: Figures }) {
  if (summary.totals.playSeconds < 60 && !summary.metricTotals.length) return null;
  return (
    <Card title="Play time and metrics" note={`Totals: ${spanText(slice)}.`}>
      <Stats
        items={[
          ["Play time", playTime(summary.totals.playSeconds)],
          ...summary.metricTotals.map(
            ({ name, sum, events }): Stat => [name, amount(sum), plural(events, "event")],
          ),
        ]}
      />
    </Card>
  );
}

/** All that depends on the span and the labels. */
function Play({ game, params }: { game: string; params: Params }) {
  const slice = sliceOf(game, params);
  const rival = rivalOf(slice, params.versus);
  const own = useFigures(slice);
  const theirs = useFigures(rival?.slice);
  const patches = usePatches(game);
  const palette = usePaletteWithPast(own.data, theirs.data);
  const patch = patches.find(
    ({ number, date }) => `${number}` === params.revision && date === slice.since && rival?.lag,
  );
  const played = (figures?: Figures) => !!figures && figures.summary.totals.players !== "0";
  const other = rival && played(theirs.data) ? { ...rival, figures: theirs.data! } : undefined;
  // Both come at once, or the page would jump when the second did.
  const ready = !rival || theirs.data || theirs.error;
  return (
    <PaletteContext.Provider value={palette}>
      <Loaded from={{ data: ready ? own.data : undefined, error: own.error ?? theirs.error }}>
        {(figures) => (
          <>
            <p class="note scope">
              <strong>
                {slice.label ?? "Everyone"}, {spanText(slice)}
              </strong>
              {other && `, against ${other.name}`}
              {other?.lag ? ` (${spanText(other.slice)})` : ""}.{" "}
              {theirs.data &&
                !other &&
                `Nobody played ${rival?.lag ? "in" : "with"} ${rival?.name}. `}
              Days are in UTC{figures.charted.until === today() && ", and today is not over"}.{" "}
              {figures.charted.since !== slice.since && "The charts show a year at most."}
            </p>
            {patch && theirs.data && (
              <PatchEffect patch={patch} after={figures} before={theirs.data} />
            )}
            {played(figures) || other ? (
              <>
                <Headlines
                  figures={figures}
                  other={other?.figures}
                  word={rival?.lag ? "from" : "against"}
                />
                <ByDay figures={figures} other={other} patches={patches} inLine={!!patch} />
                <WhatAndWhere figures={figures} />
                <RecentShifts slice={slice} />
                <MetricTotals figures={figures} />
              </>
            ) : (
              <div class="card">
                <Empty>
                  Nobody played on these days{slice.label && " with this label"}.{" "}
                  <a href={href("overview", { game, span: "all" })}>See everyone, for all time</a>.
                </Empty>
              </div>
            )}
          </>
        )}
      </Loaded>
    </PaletteContext.Provider>
  );
}

function RightNow({ game, summary: { totals, probing } }: { game: string; summary: Summary }) {
  return (
    <Card title="Right now" note="The whole game, whatever the days and the label.">
      <Stats
        items={[
          ["Playing", count(probing.playing), "people, with test players"],
          [
            "Live sessions",
            <a href={href("sessions", { game, status: "live" })}>{count(totals.liveSessions)}</a>,
            "not ended, and not yet idle",
          ],
          [
            "Recovering",
            <a href={href("shifts", { game, outcome: "open" })}>{count(totals.recovering)}</a>,
            "whose taste is being checked",
          ],
          [
            "Being probed",
            count(probing.probed),
            `of ${count(probing.cap)} allowed, and ${count(probing.waiting)} waiting`,
          ],
        ]}
      />
    </Card>
  );
}

export function OverviewPage({ game, definition, params }: PageProps) {
  const whole = usePoll("OpsService/GetSummary", { game });
  const labels = whole.data?.labels ?? [];
  const unplayed = whole.data?.totals.sessions === "0";
  return (
    <>
      <Heading title="Overview">{rollout(definition.game.rollout)}</Heading>
      {!unplayed && (
        <div class="filters page-filters">
          <SpanFilter defaultDays={DEFAULT_DAYS} />
          <LabelFilter labels={labels} />
          <Choice
            name="versus"
            title="Compare with"
            values={labels
              .map(({ name }) => name)
              .filter((name) => name !== params.label)
              .sort()}
            text={String}
            unset="The days before"
          />
        </div>
      )}
      <Loaded from={whole}>
        {(summary) => (
          <>
            <SurgeBanner probing={summary.probing} />
            <FullNamesBanner groups={summary.fullNameGroups} />
            <SharedIdsBanner ids={summary.sharedIds} />
            {unplayed ? (
              <NoPlay game={definition.game} />
            ) : (
              <>
                <Play game={game} params={params} />
                <RightNow game={game} summary={summary} />
              </>
            )}
            <Card
              title="Experiment"
              note={<a href={href("experiments", { game })}>See the results</a>}
            >
              <ExperimentVerdict summary={summary} />
            </Card>
            <InputProblems summary={summary} definition={definition} />
          </>
        )}
      </Loaded>
    </>
  );
}
