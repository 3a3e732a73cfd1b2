// What all players have in common: the directions and places of shifts, and the types in use.
import { CountChart } from "../charts/counts";
import { FlowMap } from "../charts/flows";
import { count, plural, sum, tenthsOfPercent } from "../format";
import type { Flow } from "../messages";
import { TypeName } from "../views/labels";
import { Card, Empty, Table } from "../views/layout";
import type { Analysis } from "./messages";

/** A larger map is mostly empty, and does not fit its card. */
const MOST_MAPPED_TYPES = 8;

/** The commonest flows that fit in a map, and how many are left out. */
function Flows({ flows, empty }: { flows: Flow[]; empty: string }) {
  if (!flows.length) return <Empty>{empty}</Empty>;
  let types = new Set<string>();
  for (const { fromType, toType } of flows) {
    const more = new Set([...types, fromType, toType]);
    if (more.size <= MOST_MAPPED_TYPES) types = more;
  }
  const fits = ({ fromType, toType }: Flow) => types.has(fromType) && types.has(toType);
  const rest = sum(flows.filter((flow) => !fits(flow)).map((flow) => Number(flow.count)));
  return (
    <>
      <FlowMap flows={flows.filter(fits)} />
      {rest > 0 && <p class="note">Not shown: {plural(rest, "alarm")} involving other types.</p>}
    </>
  );
}

export function Directions({ analysis: { trades, moves } }: { analysis: Analysis }) {
  return (
    <div class="maps">
      <Card
        title="What gave way to what"
        note="Alarms, by the type whose counted share fell most (rows) and the one whose share rose most (columns)."
      >
        <Flows flows={trades} empty="No alarm had one type fall and another rise." />
      </Card>
      <Card
        title="Changes of favourite"
        note="Confirmed shifts, by old favourite (rows) and new one (columns)."
      >
        <Flows
          flows={moves.filter(({ fromType, toType }) => fromType !== toType)}
          empty="No new favourite was confirmed. A player's mix can change while their favourite stays."
        />
      </Card>
    </div>
  );
}

export function TypesAndPlaces({ analysis: { types, shiftLocations } }: { analysis: Analysis }) {
  const total = sum(types.map((type) => type.actions)) || 1;
  return (
    <div class={shiftLocations.length ? "columns" : undefined}>
      <Card
        title="Types of action"
        note={`${plural(types.length, "type")}, most used first, and the players whose favourite each was at the end.${types.some((type) => type.neutral) ? " A neutral type says nothing about taste." : ""}`}
      >
        <div class="types">
          <Table
            rows={types}
            empty="No action was read."
            columns={[
              ["Type", (type) => <TypeName type={type.name} inFull />],
              [
                "Share",
                (type) => (
                  <div class="rate">
                    <progress value={type.actions} max={total} aria-hidden />
                    {tenthsOfPercent(type.actions / total)}
                  </div>
                ),
              ],
              ["Actions", (type) => count(type.actions), "number"],
              [
                "Favourite of",
                (type) =>
                  type.neutral ? (
                    <span class="badge">Neutral</span>
                  ) : (
                    plural(type.favoriteOf, "player")
                  ),
                "number",
              ],
            ]}
          />
        </div>
      </Card>
      {shiftLocations.length > 0 && (
        <Card
          title="Where shifts happen"
          note="The places with the most alarms. Busy places collect more."
        >
          <CountChart counts={shiftLocations} empty="" />
        </Card>
      )}
    </div>
  );
}
