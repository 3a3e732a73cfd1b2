// The report's opening: how many players really changed, and the log's main counts.
import { count, percent, plural } from "../format";
import type { Interval } from "../messages";
import { Stats } from "../views/layout";
import type { Analysis, Report } from "./messages";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

/** The finding says the same in text. */
function ShareScale({ share: { value, low, high } }: { share: Interval }) {
  return (
    <div class="scale" aria-hidden="true">
      <div class="note">Estimated share of players who changed, with its interval</div>
      <div class="rail">
        <i style={{ left: `${100 * low}%`, right: `${100 * (1 - high)}%` }} />
        <b style={{ left: `${100 * value}%` }} />
      </div>
      <div class="ticks note">
        {TICKS.map((tick) => (
          <span>{percent(tick)}</span>
        ))}
      </div>
    </div>
  );
}

export function Verdict({ analysis: { verdict } }: { analysis: Analysis }) {
  return (
    <section class="card verdict" aria-label="Verdict" data-extent={verdict.extent}>
      <div>
        <h2>{verdict.headline}</h2>
        <p class="lead">{verdict.finding}</p>
        <p>
          <b>Next:</b> {verdict.advice}
        </p>
      </div>
      {verdict.share && <ShareScale share={verdict.share} />}
    </section>
  );
}

export function Totals({ report: { analysis, alarms } }: { report: Report }) {
  return (
    <Stats
      items={[
        [
          "Actions",
          count(analysis.events),
          analysis.columns.action && !analysis.columns.session
            ? "with no column of sessions"
            : `in ${plural(analysis.sessions, "session")}`,
        ],
        [
          "Players",
          count(analysis.players),
          `${count(analysis.watchedPlayers)} could raise an alarm`,
        ],
        ["Alarms", count(alarms), `from ${plural(analysis.shiftedPlayers, "player")}`],
        [
          "Confirmed",
          count(analysis.confirmed),
          `${count(analysis.newFavorites)} with a new favourite`,
        ],
      ]}
    />
  );
}
