import type { NameCount } from "../messages";
import { Card } from "./layout";
import { WholeTable } from "./tables";

/** Ids in events that the definition lacks. `name` names the exported file. */
export function UnknownIds({ name, ids }: { name: string; ids: NameCount[] }) {
  if (!ids.length) return null;
  return (
    <Card
      title="Unknown ids"
      note="The game showed or took these, but its definition lacks them, so nothing is learned from them. The 50 commonest at most."
    >
      <WholeTable
        name={name}
        rows={ids}
        empty=""
        fields={[
          {
            heading: "Id",
            value: ({ name }) => name,
            cell: ({ name }) => <span class="verbatim">“{name}”</span>,
          },
          { heading: "Events", value: (row) => Number(row.count), align: "number" },
        ]}
      />
    </Card>
  );
}
