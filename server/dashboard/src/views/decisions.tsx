// Says for each scene what was decided, and what the game did with it.
import { count, plural } from "../format";
import type { SceneDecision } from "../messages";
import { Badge } from "./labels";
import { Card } from "./layout";
import { WholeTable, type Field } from "./tables";

const REASONS = new Map([
  ["REASON_PROBING", "The player was in a recovery, so distractions were asked for."],
  ["REASON_UNKNOWN_PLAYER", "No event of this player had arrived yet."],
  ["REASON_NOT_RECOVERING", "No shift was suspected, so there was nothing to test."],
  ["REASON_NO_CANDIDATES", "No distraction of a type worth testing could be placed here."],
  ["REASON_BUDGET_SPENT", "This recovery had used all its distractions."],
  ["REASON_ALREADY_ON_OFFER", "The scene already offered the types worth testing."],
  ["REASON_COOLING_DOWN", "A recovery had just ended, and the player was being left in peace."],
  ["REASON_SHADOW", "The game was in shadow mode, which places nothing."],
  ["REASON_HOLDOUT", "The player was in the holdout, which gets no distractions."],
  ["REASON_WAITING_TURN", "Too many players were being probed, and this one had to wait."],
  ["REASON_PARTY_FULL", "The scene's slots went to other members of the party."],
]);

function explain({ reason, timedOut }: SceneDecision): string {
  if (timedOut) return "The decision did not reach the game in time.";
  return REASONS.get(reason) ?? "The scene echoed no valid token, so the reason is unknown.";
}

/** What was asked for, and that the scene reported neither as placed nor as failed. */
const unreported = ({ asked, placed, failed }: SceneDecision) =>
  asked.filter((id) => !placed.includes(id) && !failed.includes(id));

function Why({ decision }: { decision: SceneDecision }) {
  const missing = unreported(decision);
  return (
    <>
      {decision.timedOut && <Badge value="TIMED_OUT" />}{" "}
      {decision.failed.length > 0 && <Badge value="SPAWN_FAILED" />} {explain(decision)}
      {missing.length > 0 &&
        ` The game did not report placing ${missing.join(", ")} for this player.`}
    </>
  );
}

const idsField = (heading: string, part: "asked" | "placed" | "failed"): Field<SceneDecision> => ({
  heading,
  value: (decision) => decision[part].join(", "),
  hideIfEmpty: true,
});

const FIELDS: Field<SceneDecision>[] = [
  { heading: "Location", value: ({ location }) => location },
  { heading: "Why", value: explain, cell: (decision) => <Why decision={decision} /> },
  idsField("Asked for", "asked"),
  idsField("Placed", "placed"),
  idsField("Failed", "failed"),
  { heading: "Session", value: ({ sessionId }) => sessionId, exportOnly: true },
  { heading: "Event", value: ({ seq }) => Number(seq), align: "number" },
  { heading: "Action", value: ({ actionIndex }) => Number(actionIndex), align: "number" },
];

export function DecisionsCard({ decisions }: { decisions: SceneDecision[] }) {
  const scenes = (test: (decision: SceneDecision) => unknown) =>
    count(decisions.filter(test).length);

  return (
    <Card
      title="Why did nothing spawn?"
      note={
        decisions.length > 0 &&
        `${plural(decisions.length, "scene")}, newest first: ${scenes(({ placed }) => placed.length)} with something placed, ${scenes(({ failed }) => failed.length)} with a failed spawn, and ${scenes(({ timedOut }) => timedOut)} timed out.`
      }
    >
      <div class="decisions">
        <WholeTable
          name="decisions"
          fields={FIELDS}
          rows={decisions.toReversed()}
          empty={
            <>
              No scene reported its decision. To see the reasons here, echo each decision's{" "}
              <code>token</code> in the scene's <code>decisionToken</code>.
            </>
          }
        />
      </div>
    </Card>
  );
}
