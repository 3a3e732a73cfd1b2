// The report's opening: how many players shifted, and how much of that chance would explain.
import { count, percent, plural, sum } from "../format";
import { Stats } from "../views/layout";
import type { Report } from "./messages";

/** A count of chance events rarely lies more than this many standard deviations above its mean. */
const CHANCE_DEVIATIONS = 2;

const about = (expected: number) =>
  expected < 0.5 ? "less than 1" : `up to ${count(Math.round(expected))}`;

function againstChance(alarms: number, expected?: number): string {
  if (expected === undefined)
    return "This detector gives no estimate of how many alarms chance alone would raise.";
  const opening = `Chance alone could raise ${about(expected)} in these logs, and Playvane raised ${count(alarms)}`;
  if (alarms <= 1 + expected + CHANCE_DEVIATIONS * Math.sqrt(expected))
    return `${opening}, so the count is no sign of widespread change. Any one alarm may still be real: start with those that later play confirmed.`;
  return `${opening}, so ${alarms > 2 * expected ? "most" : "some"} of them probably mark a real change in play.`;
}

function verdict({ analysis, alarms }: Report): string {
  const { watchedPlayers, shiftedPlayers, expectedFalseAlarms } = analysis;
  if (alarms)
    return `${count(shiftedPlayers)} of ${plural(watchedPlayers, "player")} with enough actions to judge raised an alarm. ${againstChance(alarms, expectedFalseAlarms)}`;
  return watchedPlayers
    ? `No shift was found among the ${plural(watchedPlayers, "player")} with enough actions to judge.`
    : "No player has enough actions to judge. Playvane must learn a player's habits before it can see them change, so try a longer log.";
}

export function Verdict({ report }: { report: Report }) {
  const { analysis, alarms } = report;
  const { watchedPlayers, shiftedPlayers, expectedFalseAlarms: expected } = analysis;
  const changed = sum(
    analysis.moves
      .filter((move) => move.fromType !== move.toType)
      .map((move) => Number(move.count)),
  );
  return (
    <>
      <section class="card" aria-label="Summary">
        <p class="lead">{verdict(report)}</p>
        <p class="note">
          Playvane learns each player's usual mix of actions. A <b>shift</b> is a change in that
          mix, and an <b>alarm</b> is the moment when Playvane notices one. A player's{" "}
          <b>favourite</b> is the type of action that they prefer. A log cannot say why play
          changed: a new level or role can move the mix just as a new taste does.
        </p>
      </section>
      <Stats
        items={[
          ["Actions", count(analysis.events), `in ${plural(analysis.sessions, "session")}`],
          ["Players", count(analysis.players), `${count(watchedPlayers)} with enough actions`],
          [
            "Players with an alarm",
            count(shiftedPlayers),
            watchedPlayers
              ? `${percent(shiftedPlayers / watchedPlayers)} of those judged`
              : undefined,
          ],
          [
            "Alarms",
            count(alarms),
            expected === undefined ? undefined : `${about(expected)} by chance`,
          ],
          ["New favourites", count(changed), "confirmed by later play"],
        ]}
      />
    </>
  );
}
