import { usePoll } from "../api";
import { TimelineChart } from "../charts/timeline";
import { count, plural, time } from "../format";
import { narrate, response } from "../narration";
import { DecisionsCard } from "../views/decisions";
import { Badge, PlayerLink, SessionLabels, TypeName } from "../views/labels";
import { Card, Heading, Loaded, Table } from "../views/layout";
import { ShiftTable } from "../views/records";
import { TestMark } from "../views/test_mark";
import type { PageProps } from "./props";

export function SessionPage({ game, params }: PageProps) {
  const polled = usePoll("OpsService/GetTimeline", {
    game,
    playerId: params.player,
    sessionId: params.session,
  });
  return (
    <Loaded from={polled}>
      {(timeline) => {
        const { session, points, shifts, placements } = timeline;
        return (
          <>
            <Heading title={`Session ${session.sessionId}`}>
              <PlayerLink of={session} /> <TestMark of={session} /> ·{" "}
              {plural(session.actionCount, "action")} · {time(session.startTime)}{" "}
              <Badge value={session.status} /> <Badge value={session.phase} />{" "}
              <SessionLabels labels={session.labels} />
            </Heading>
            <div class="card">
              {timeline.partial ? (
                <p class="lead" role="note">
                  Retention has dropped some of this player’s events. The chart shows a model that
                  knows only those that are left, and counts actions from the first of them. The
                  player’s own page has the real model and their shifts.
                </p>
              ) : (
                <p class="lead">{narrate(timeline)}</p>
              )}
              {points.length > 0 && (
                <TimelineChart timeline={timeline} description={narrate(timeline)} />
              )}
            </div>
            <Card title="Shifts">
              <ShiftTable
                shifts={shifts}
                empty={
                  timeline.partial
                    ? "Shifts cannot be placed on a partial timeline."
                    : "No alarm was open during this session."
                }
              />
            </Card>
            <DecisionsCard decisions={timeline.decisions} />
            <Card
              title="Distractions placed"
              note={
                placements.some(({ gone }) => gone) &&
                "One that is gone went before the player could use it, and does not count as ignored."
              }
            >
              <Table
                rows={placements}
                empty="Nothing was placed in this session."
                columns={[
                  ["Distraction", (placement) => placement.id],
                  ["Type", (placement) => <TypeName type={placement.type} />],
                  ["Location", (placement) => placement.location || "–"],
                  [
                    "Response",
                    (placement) => (
                      <>
                        <Badge value={response(placement)} />{" "}
                        {placement.forOthers && <Badge value="MEANT_FOR_ANOTHER_PLAYER" />}
                      </>
                    ),
                  ],
                  ["Action", (placement) => count(placement.actionIndex), "number"],
                ]}
              />
            </Card>
          </>
        );
      }}
    </Loaded>
  );
}
