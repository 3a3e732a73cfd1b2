import { usePoll } from "../api";
import { timesOf } from "../span";
import {
  EnumChoice,
  enumValue,
  isFiltered,
  LabelFilter,
  ListFilters,
  PHASES,
  PlayerFilter,
  SpanFilter,
} from "../views/filters";
import { Heading } from "../views/layout";
import { sessionFields } from "../views/records";
import { PagedTable } from "../views/tables";
import type { PageProps } from "./props";

const STATUSES = ["SESSION_STATUS_LIVE", "SESSION_STATUS_ENDED", "SESSION_STATUS_EXPIRED"];

export function SessionsPage({ game, params }: PageProps) {
  const { player, label, test } = params;
  const summary = usePoll("OpsService/GetSummary", { game });
  return (
    <>
      <Heading title="Sessions">Open one to see its timeline.</Heading>
      <div class="card">
        <ListFilters>
          <PlayerFilter />
          <EnumChoice name="status" values={STATUSES} />
          <EnumChoice name="phase" values={PHASES} />
          <LabelFilter labels={summary.data?.labels} />
          <SpanFilter title="Started" />
        </ListFilters>
        <PagedTable
          name="sessions"
          method="OpsService/ListSessions"
          filters={{
            game,
            status: enumValue(STATUSES, params.status),
            phase: enumValue(PHASES, params.phase),
            playerId: player,
            label,
            includeTest: !!test,
            ...timesOf(params),
          }}
          defaultOrder="start_time desc"
          rowsOf={(reply) => reply.sessions}
          fields={sessionFields(!!(test || player))}
          empty={
            isFiltered()
              ? "No session matches these filters."
              : "Sessions appear here once the game sends events."
          }
        />
      </div>
    </>
  );
}
