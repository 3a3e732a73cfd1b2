import { usePoll } from "../api";
import { count, decimal, exactPercent, label, sum, time } from "../format";
import type { Experiment, Summary } from "../messages";
import { hrefWith } from "../route";
import { ExperimentVerdict, holdoutText, startText } from "../views/experiment";
import { Comparison, OneGroup } from "../views/experiment_results";
import { Choice, LabelFilter } from "../views/filters";
import { Badge } from "../views/labels";
import { Card, Heading, Loaded, Stats, Table } from "../views/layout";
import { SharedIdsBanner } from "../views/shared_ids";
import type { PageProps } from "./props";

/** The size of effect that the server assumes. */
const DEFAULT_EFFECT = 0.05;
const OTHER_EFFECTS = ["0.01", "0.02", "0.1", "0.2"];

const GROUP_MEANINGS = new Map([
  ["GROUP_TREATMENT", "get the adapted game"],
  ["GROUP_HOLDOUT", "get the plain game"],
  ["GROUP_EXPOSED", "saw a distraction, such as a friend's, and count with the holdout"],
]);

function Groups({ groups, shadow }: { groups: Summary["groups"]; shadow: boolean }) {
  const all = sum(groups.map(({ players }) => Number(players))) || 1;
  return (
    <Stats
      items={groups.map(({ group, players }) => [
        label(group),
        count(players),
        `${decimal((100 * Number(players)) / all, 1)}% ${(!shadow && GROUP_MEANINGS.get(group)) || "of the players"}`,
      ])}
    />
  );
}

function History({ summary }: { summary: Summary }) {
  const name = ({ number }: Experiment) => (
    <>
      <a href={hrefWith({ experiment: String(number) })}>Experiment {number}</a>{" "}
      {number === summary.experiment?.number && <Badge value="SHOWN" />}
    </>
  );
  return (
    <div class="history">
      <Table
        rows={summary.experiments}
        empty="There has been no experiment."
        columns={[
          ["Experiment", name],
          ["Holdout", ({ holdout }) => (holdout ? exactPercent(holdout) : "None")],
          ["Mode", ({ shadow }) => (shadow ? "Shadow" : "Live")],
          ["Start", startText],
          ["End", ({ endTime }) => (endTime ? time(endTime) : "Running")],
        ]}
      />
    </div>
  );
}

function Results({ summary, effect, label }: { summary: Summary; effect: number; label?: string }) {
  const { experiment } = summary;
  if (!experiment) return null;
  const who = label ? ` who joined the experiment with ${label}` : "";
  return (
    <>
      {experiment.holdout > 0 && <Groups groups={summary.groups} shadow={experiment.shadow} />}
      <Card title="Results" note={`For the average player${who}.`}>
        {experiment.holdout > 0 ? (
          <Comparison summary={summary} effect={effect} />
        ) : (
          <OneGroup summary={summary} />
        )}
      </Card>
    </>
  );
}

export function ExperimentsPage({ game, params: { experiment, label, effect } }: PageProps) {
  const polled = usePoll("OpsService/GetSummary", { game, experiment, label, effect });
  const names = new Map(
    polled.data?.experiments.map((each) => [
      String(each.number),
      `${each.number}: ${holdoutText(each)}`,
    ]),
  );
  return (
    <>
      <div class="title-row">
        <Heading title="Experiments">Does adapting the game change how people play?</Heading>
        <div class="filters">
          <Choice
            name="experiment"
            values={[...names.keys()]}
            text={(number) => names.get(number) ?? number}
            unset="Latest comparison"
          />
          <LabelFilter labels={polled.data?.labels} />
          <Choice
            name="effect"
            values={OTHER_EFFECTS}
            text={(share) => (Number(share) ? exactPercent(Number(share)) : share)}
            unset={`${exactPercent(DEFAULT_EFFECT)} (default)`}
          />
        </div>
      </div>
      <Loaded from={polled}>
        {(summary) => (
          <>
            <SharedIdsBanner ids={summary.sharedIds} />
            <Card title="Verdict">
              <ExperimentVerdict summary={summary} />
            </Card>
            <Results summary={summary} effect={Number(effect) || DEFAULT_EFFECT} label={label} />
            <Card
              title="All experiments"
              note="Changing the holdout or the mode ends one and begins the next."
            >
              <History summary={summary} />
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
