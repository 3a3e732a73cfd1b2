import { usePoll } from "../api";
import { plural, time } from "../format";
import type { GameReply, Timeline } from "../messages";
import { mainShift, narrateSession } from "../narration";
import { DecisionsCard } from "../views/decisions";
import { UnmappedNote } from "../views/input_problems";
import { Badge, PlayerLink, SessionLabels, shiftHref, ShiftLink } from "../views/labels";
import { Card, Heading, Loaded } from "../views/layout";
import { PlacementsCard } from "../views/placements";
import { ofOnePlayer, shiftFields } from "../views/records";
import { WholeTable } from "../views/tables";
import { TestMark } from "../views/test_mark";
import { PartialNote, WithFormerTypes, ZoomableTimeline } from "../views/timeline";
import type { PageProps } from "./props";

function Session({
  definition,
  request,
  timeline,
}: {
  definition: GameReply;
  request: object;
  timeline: Timeline;
}) {
  const { session, points, shifts, placements, partial } = timeline;
  const { playerId } = session;
  const story = narrateSession(timeline);
  const told = mainShift(timeline);
  return (
    <WithFormerTypes of={timeline}>
      <Heading title={`Session ${session.sessionId}`}>
        <PlayerLink of={session} /> <TestMark of={session} /> ·{" "}
        {plural(session.actionCount, "action")} · {time(session.startTime)}{" "}
        <Badge value={session.status} /> {!session.commandsOnly && <Badge value={session.phase} />}{" "}
        <SessionLabels labels={session.labels} />
      </Heading>
      <section class="card" aria-label="Story">
        <p class="lead">
          {shifts.length > 1 &&
            `This session has ${shifts.length} records, and here is the last${told?.outcome === "OUTCOME_CONFIRMED" ? " that was confirmed" : ""}. `}
          {story} {told && <a href={shiftHref(told)}>See shift {told.number}</a>}
        </p>
        <UnmappedNote shift={told} definition={definition} />
        <PartialNote of={timeline} />
        {points.length > 0 && (
          <ZoomableTimeline request={request} timeline={timeline} description={story} />
        )}
      </section>
      <Card title="Shifts">
        <WholeTable
          name="shifts"
          rows={shifts}
          fields={ofOnePlayer(shiftFields())}
          empty="No alarm was open during this session."
        />
      </Card>
      <PlacementsCard
        placements={placements}
        origin={{
          heading: "Shift",
          value: ({ shiftNumber }) => shiftNumber || undefined,
          cell: ({ shiftNumber: number }) =>
            number ? <ShiftLink of={{ playerId, number }} /> : "–",
          hideIfEmpty: true,
        }}
        empty={
          partial
            ? "None is among the events that are kept."
            : "Nothing was placed in this session."
        }
      />
      <DecisionsCard decisions={timeline.decisions} />
    </WithFormerTypes>
  );
}

export function SessionPage({ game, definition, params }: PageProps) {
  const request = { game, playerId: params.player, sessionId: params.session };
  return (
    <Loaded from={usePoll("OpsService/GetTimeline", request)}>
      {(timeline) => <Session definition={definition} request={request} timeline={timeline} />}
    </Loaded>
  );
}
