// The distractions of a timeline, and what became of each.
import type { ComponentChildren } from "preact";
import { label } from "../format";
import type { Placement } from "../messages";
import { response } from "../narration";
import { Badge, TypeName } from "./labels";
import { Card } from "./layout";
import { WholeTable, type Field } from "./tables";

const FIELDS: Field<Placement>[] = [
  { heading: "Distraction", value: ({ id }) => id },
  { heading: "Type", value: ({ type }) => type, cell: ({ type }) => <TypeName type={type} /> },
  { heading: "Location", value: ({ location }) => location },
  {
    heading: "Response",
    value: (placement) => label(response(placement)),
    cell: (placement) => (
      <>
        <Badge value={response(placement)} />{" "}
        {placement.forOthers && <Badge value="MEANT_FOR_ANOTHER_PLAYER" />}
      </>
    ),
  },
  {
    heading: "For another player",
    value: ({ forOthers }) => (forOthers ? "yes" : "no"),
    exportOnly: true,
  },
  { heading: "Action", value: ({ actionIndex }) => Number(actionIndex), align: "number" },
];

/** `origin` is a column that says which session or shift each belongs to. */
export function PlacementsCard({
  placements,
  origin,
  empty,
}: {
  placements: Placement[];
  origin: Field<Placement>;
  empty: ComponentChildren;
}) {
  return (
    <Card
      title="Distractions placed"
      note={
        placements.some(({ gone, forOthers }) => gone || forOthers) &&
        "A shift does not count one that went before the player could use it, or one that was meant for another player."
      }
    >
      <WholeTable
        name="distractions"
        rows={placements}
        fields={[...FIELDS, origin]}
        empty={empty}
      />
    </Card>
  );
}
