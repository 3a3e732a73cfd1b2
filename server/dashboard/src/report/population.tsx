// Everyone together: their styles, their mix over time, and how well they can be predicted.
import { MixOverTimeChart } from "../charts/mix";
import { count, plural, tenthsOfPercent } from "../format";
import { Card, Empty } from "../views/layout";
import { StyleList } from "../views/styles";
import type { Analysis, Horizon } from "./messages";

interface Props {
  analysis: Analysis;
}

export function Styles({ analysis: { styles } }: Props) {
  return (
    <Card
      title="Styles"
      note="Each player is in the style nearest to their taste at the end. The bars count those players' actions since their last confirmed shift."
    >
      {styles.length ? (
        <StyleList styles={styles} />
      ) : (
        <Empty>There is too little play to find styles.</Empty>
      )}
    </Card>
  );
}

export function MixOverTime({ analysis: { mixOverTime } }: Props) {
  const { dated, period, periods, leftOut } = mixOverTime;
  if (!periods.length) return null;
  return (
    <Card
      title="Mix over time"
      note={`Everyone's actions, counted by ${period}${dated ? "" : " from each player's first"}, with the players who acted and the confirmed shifts that began.${dated ? "" : " Later bars hold only those who played longest, who may differ from the rest."}`}
    >
      <MixOverTimeChart periods={periods} axis={dated ? "UTC" : "Each player's actions"} />
      {leftOut > 0 && (
        <p class="note">
          Not shown: {plural(leftOut, "action")}{" "}
          {dated ? "with no date, or one far from the rest" : "later than nine players in ten get"}.
        </p>
      )}
    </Card>
  );
}

function Scores({ horizon: { choices, scores, finding } }: { horizon: Horizon }) {
  const best = Math.max(...scores.map(({ chance }) => chance));
  return (
    <div class="scores">
      <h3>{choices === 1 ? "The next choice" : `The next ${choices} choices`}</h3>
      <dl>
        {scores.map(({ predictor, chance, logLoss }) => (
          <div title={`Log loss ${logLoss.toFixed(3)} nats`}>
            <dt>{predictor}</dt>
            <dd class="rate">
              <progress value={chance} max={best} aria-hidden />
              {tenthsOfPercent(chance)}
            </dd>
          </div>
        ))}
      </dl>
      <p>{finding}</p>
    </div>
  );
}

export function Prediction({ analysis: { prediction } }: Props) {
  return (
    <Card
      title="Prediction"
      note={
        prediction &&
        `The typical chance that each predictor gave to what players went on to choose: higher is better. Each was fitted to ${plural(prediction.fittedPlayers, "player")}, and scored on ${count(prediction.scoredPlayers)} more that it had not seen.`
      }
    >
      {prediction ? (
        <div class="columns">
          {prediction.horizons.map((horizon) => (
            <Scores horizon={horizon} />
          ))}
        </div>
      ) : (
        <Empty>Too few players played long enough to score a prediction.</Empty>
      )}
    </Card>
  );
}
