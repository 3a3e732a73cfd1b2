// One record of a player's, from before its onset to after its end, in whichever sessions that was.
import { usePoll } from "../api";
import { count, percent, time } from "../format";
import type { GameReply, Shift, Timeline } from "../messages";
import { narrateShift, spentOn } from "../narration";
import { href } from "../route";
import { DecisionsCard } from "../views/decisions";
import { UnmappedNote } from "../views/input_problems";
import { PlayerLink, SessionLink, shiftHref } from "../views/labels";
import { Card, Empty, Heading, Loaded } from "../views/layout";
import { PlacementsCard } from "../views/placements";
import { ofOnePlayer, sessionFields, ShiftBadges } from "../views/records";
import { EstimatedShares } from "../views/shift_story";
import { Rows } from "../views/tables";
import { TestMark } from "../views/test_mark";
import { PartialNote, WithFormerTypes, ZoomableTimeline } from "../views/timeline";
import type { PageProps } from "./props";

function Neighbours({ game, shift: { playerId, number } }: { game: string; shift: Shift }) {
  const request = { game, playerId, includeUnmet: true, pageSize: 1 };
  const earliest = usePoll("OpsService/ListShifts", request).data?.shifts[0];
  const latest = usePoll("OpsService/ListShifts", { ...request, newestFirst: true }).data
    ?.shifts[0];
  return (
    <nav class="pager" aria-label="The player's shifts">
      {earliest && earliest.number < number && (
        <a href={shiftHref({ playerId, number: number - 1 })}>Previous shift</a>
      )}
      {latest && latest.number > number && (
        <a href={shiftHref({ playerId, number: number + 1 })}>Next shift</a>
      )}
    </nav>
  );
}

function Story({
  definition,
  request,
  timeline,
  shift,
}: {
  definition: GameReply;
  request: { game: string };
  timeline: Timeline;
  shift: Shift;
}) {
  const { playerId, number, neutral } = shift;
  const changes = [
    ...shift.changes,
    ...(neutral ? [{ ...neutral, type: "Neutral actions" }] : []),
  ].filter(({ before, after }) => percent(before) !== percent(after));
  const story = narrateShift(shift);
  const sessions = timeline.sessions.filter(({ commandsOnly }) => !commandsOnly);
  const spent = spentOn(shift, timeline.placements);
  return (
    <WithFormerTypes of={timeline}>
      <div class="title-row">
        <Heading title={`Shift ${number}`}>
          <PlayerLink of={shift} /> <TestMark of={shift} /> · {time(shift.alarmTime)}{" "}
          <ShiftBadges of={shift} />
        </Heading>
        <Neighbours game={request.game} shift={shift} />
      </div>
      <section class="card" aria-label="Story">
        <p class="lead">
          {story}{" "}
          {spent.length > 0 &&
            !timeline.partial &&
            `The player took ${count(spent.filter(({ taken }) => taken).length)} of ${count(spent.length)}.`}
        </p>
        <UnmappedNote shift={shift} definition={definition} />
        <PartialNote of={timeline} />
        {timeline.points.length > 0 && (
          <ZoomableTimeline request={request} timeline={timeline} description={story} />
        )}
      </section>
      {changes.length > 0 && (
        <Card
          title="What changed"
          note="The model's estimates. Neutral actions are a share of all actions, and the types share the rest."
        >
          <EstimatedShares changes={changes} />
        </Card>
      )}
      <PlacementsCard
        placements={timeline.placements.filter(({ shiftNumber }) => shiftNumber === number)}
        origin={{
          heading: "Session",
          value: ({ sessionId }) => sessionId,
          cell: ({ sessionId }) => <SessionLink of={{ playerId, sessionId }} />,
        }}
        empty={
          timeline.partial
            ? "None is among the events that are kept."
            : "Nothing was placed for this shift."
        }
      />
      {sessions.length > 0 && (
        <Card title="Sessions" note="Those that the chart runs through.">
          <Rows rows={sessions} fields={ofOnePlayer(sessionFields())} empty="" />
        </Card>
      )}
      <DecisionsCard decisions={timeline.decisions} />
    </WithFormerTypes>
  );
}

export function ShiftPage({ game, definition, params }: PageProps) {
  const shiftNumber = Number(params.number);
  const named = !!params.player && /^[1-9]\d{0,8}$/.test(params.number ?? "");
  const request = { game, playerId: params.player, shiftNumber };
  const polled = usePoll("OpsService/GetTimeline", named ? request : undefined);
  if (!named || polled.missing)
    return (
      <Empty>
        There is no such shift. It may have been erased, or its player deleted.{" "}
        <a href={href("shifts", { game })}>See all shifts</a>.
      </Empty>
    );
  return (
    <Loaded from={polled}>
      {(timeline) => (
        <Story
          definition={definition}
          request={request}
          timeline={timeline}
          shift={timeline.shifts.find(({ number }) => number === shiftNumber)!}
        />
      )}
    </Loaded>
  );
}
