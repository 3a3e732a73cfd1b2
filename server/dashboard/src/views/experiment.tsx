// What an experiment is, and what it has shown, in a few sentences.
import { exactPercent, plural, sum, time } from "../format";
import { rowsOf, verdictOf } from "../measures";
import type { Experiment, Summary } from "../messages";

export const startText = ({ startTime }: Experiment) =>
  startTime ? time(startTime) : "the upgrade to 0.1.3";
export const holdoutText = ({ holdout }: Experiment) =>
  holdout ? `${exactPercent(holdout)} held out` : "no holdout";

function description(experiment: Experiment, players: number): string {
  const { number, endTime, shadow } = experiment;
  const start = startText(experiment);
  const span = endTime ? `ran from ${start} to ${time(endTime)}` : `has run since ${start}`;
  const mode = shadow ? "in shadow mode" : "live";
  return `Experiment ${number} ${span}, ${mode}, with ${plural(players, "player")} and ${holdoutText(experiment)}.`;
}

function finding(summary: Summary, { holdout, endTime }: Experiment): string {
  if (!holdout) return "Without a holdout there is nothing to compare.";
  const rows = rowsOf(summary);
  if (!rows.some((row) => row.difference)) return "There are too few players to compare.";
  const effects = (verdict: string, word: string) => {
    const titles = rows
      .filter((row) => row.difference && verdictOf(row.difference) === verdict)
      .map((row) => row.title);
    return titles.length ? [`${word} than in the holdout: ${titles.join(", ")}.`] : [];
  };
  return (
    [...effects("HIGHER", "Higher"), ...effects("LOWER", "Lower")].join(" ") ||
    (endTime ? "No effect was shown." : "No effect has shown yet.")
  );
}

export function ExperimentVerdict({ summary }: { summary: Summary }) {
  const { experiment, experiments, groups, unevenGroups } = summary;
  return (
    <div class="verdict">
      {experiment && (
        <>
          {unevenGroups && (
            <p class="warning" role="alert">
              <strong>The groups are uneven, so do not trust these results.</strong> The holdout is
              further from {exactPercent(experiment.holdout)} of the players than chance explains.
              One group's events are being lost, or an earlier experiment drove it away.
            </p>
          )}
          <p class="lead">{finding(summary, experiment)}</p>
          <p class="note">
            {description(experiment, sum(groups.map(({ players }) => Number(players))))}
          </p>
          {experiment.shadow && experiment.holdout > 0 && (
            <p>In shadow mode both groups get the same game, so no effect should show.</p>
          )}
        </>
      )}
      {!experiments[0]?.holdout && (
        <p>
          Nobody is held out now. To start a comparison, give the roll-out a holdout, such as 20%,
          on the Game page.
        </p>
      )}
    </div>
  );
}
