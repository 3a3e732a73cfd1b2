import { usePoll } from "../api";
import type { Shift } from "../messages";
import { timesOf } from "../span";
import { useStyleNames } from "../style_names";
import {
  Choice,
  EnumChoice,
  enumValue,
  isFiltered,
  LabelFilter,
  ListFilters,
  PlayerFilter,
  SpanFilter,
  StyleFilter,
} from "../views/filters";
import { Heading } from "../views/layout";
import { SurgeBanner } from "../views/probing";
import { shiftFields } from "../views/records";
import { PagedTable, type Field } from "../views/tables";
import type { PageProps } from "./props";

const OUTCOMES = [
  "OUTCOME_UNSPECIFIED",
  "OUTCOME_CONFIRMED",
  "OUTCOME_DISMISSED",
  "OUTCOME_UNRESOLVED",
];
/** Stands in a URL for an empty type or location. */
const NONE = "-";
const orEmpty = (value?: string) => (value === NONE ? "" : value);
const noneAs = (word: string) => (value: string) => (value === NONE ? word : value);

export function ShiftsPage({ game, definition, params }: PageProps) {
  const { kind, player, test } = params;
  const summary = usePoll("OpsService/GetSummary", { game });
  const styles = useStyleNames(definition);
  const outcome = enumValue(OUTCOMES, params.outcome);
  // History keeps the types that the game has since dropped.
  const past = summary.data?.flows.flatMap((flow) => [flow.fromType, flow.toType]) ?? [];
  const types = [...new Set([...definition.game.actionTypes, ...past])].filter(Boolean);
  const locations = summary.data?.shiftLocations.map(({ name }) => name || NONE).sort() ?? [];
  const styleFields: Field<Shift>[] = [
    { heading: "From style", value: (shift) => styles.of(shift.fromStyle), exportOnly: true },
    { heading: "To style", value: (shift) => styles.of(shift.toStyle), exportOnly: true },
  ];
  return (
    <>
      <Heading title="Shifts">Each alarm or unmet taste, and how it ended.</Heading>
      <SurgeBanner probing={summary.data?.probing} />
      <div class="card">
        <ListFilters
          more={{
            names: ["from", "to", "fromStyle", "toStyle", "location", "kind"],
            filters: (
              <>
                <Choice name="from" title="Old favourite" values={types} text={noneAs("None")} />
                <Choice name="to" title="New favourite" values={types} text={noneAs("None")} />
                <StyleFilter name="fromStyle" title="Old style" styles={styles} />
                <StyleFilter name="toStyle" title="New style" styles={styles} />
                <Choice name="location" values={locations} text={noneAs("Unknown")} />
                <Choice
                  name="kind"
                  values={["shift", "unmet"]}
                  text={(value) => (value === "unmet" ? "Unmet tastes" : "Alarms")}
                />
              </>
            ),
          }}
        >
          <PlayerFilter />
          <EnumChoice name="outcome" values={OUTCOMES} />
          <Choice name="type" values={types} text={String} />
          <LabelFilter labels={summary.data?.labels} />
          <SpanFilter title="Opened" />
        </ListFilters>
        <PagedTable
          name="shifts"
          method="OpsService/ListShifts"
          filters={{
            game,
            outcomes: outcome ? [outcome] : [],
            includeUnmet: !kind,
            onlyUnmet: kind === "unmet",
            type: params.type,
            fromType: orEmpty(params.from),
            toType: orEmpty(params.to),
            fromStyle: params.fromStyle,
            toStyle: params.toStyle,
            location: orEmpty(params.location),
            label: params.label,
            playerId: player,
            includeTest: !!test,
            ...timesOf(params),
          }}
          defaultOrder="alarm_time desc"
          rowsOf={(reply) => reply.shifts}
          fields={[...shiftFields(!!(test || player)), ...styleFields]}
          empty={
            isFiltered()
              ? "No shift matches these filters."
              : "Shifts appear here as they are detected."
          }
        />
      </div>
    </>
  );
}
