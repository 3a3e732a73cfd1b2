import { count } from "../format";
import { LabelFilter, SpanFilter } from "../views/filters";
import { TypeName } from "../views/labels";
import { Card, Heading, Loaded, Stats } from "../views/layout";
import { WholeTable } from "../views/tables";
import {
  DISTRACTIONS,
  flaggedFirst,
  idField,
  takeFields,
  takeTotals,
  useTakes,
  type Offered,
} from "../views/take_rates";
import { UnknownIds } from "../views/unknown_ids";
import type { PageProps } from "./props";

const FLAGS = new Map<string, Offered["flag"]>([
  ["DISTRACTION_FLAG_NEVER_TAKEN", "low"],
  ["DISTRACTION_FLAG_ALWAYS_TAKEN", "high"],
]);

export function DistractionsPage({ game, definition, params }: PageProps) {
  const disabled = new Set(
    definition.game.distractions.filter((each) => each.disabled).map(({ id }) => id),
  );
  const polled = useTakes(game, params);
  return (
    <>
      <Heading title="Distractions">
        How players respond to each object that Playvane places.
      </Heading>
      <div class="filters page-filters">
        <SpanFilter />
        <LabelFilter labels={polled.data?.labels} />
      </div>
      <Loaded from={polled}>
        {({ distractions, unknownDistractions, days }) => {
          const rows = distractions.map(({ id, type, placed, taken, flag }) => ({
            id,
            type,
            disabled: disabled.has(id),
            offered: Number(placed),
            taken: Number(taken),
            flag: FLAGS.get(flag),
          }));
          const totals = takeTotals(rows, DISTRACTIONS, days);
          return (
            <>
              <Stats
                items={[
                  ["Objects", count(rows.length), totals.disabledNote],
                  ["Times placed", totals.offered, totals.offeredNote],
                  ["Take rate", totals.rate, totals.takenNote],
                  ["Flagged", totals.flagged],
                ]}
              />
              <Card
                title="Take rates"
                note="An object that nearly everyone takes, or nearly no one, says little about taste. After 30 placings those are flagged, and come first."
              >
                <WholeTable
                  name="distractions"
                  rows={flaggedFirst(rows)}
                  empty="This game defines no distractions, so recoveries rest on ordinary play."
                  fields={[
                    idField("Distraction"),
                    {
                      heading: "Type",
                      value: (row) => row.type,
                      cell: (row) => <TypeName type={row.type} />,
                    },
                    ...takeFields("Placed"),
                  ]}
                />
              </Card>
              <UnknownIds name="unknown-distractions" ids={unknownDistractions} />
            </>
          );
        }}
      </Loaded>
    </>
  );
}
