// Sets managed stories against the holdout's, and says in plain words what managing changed.
import { ScoreChart } from "../charts/scores";
import { decimal, plural } from "../format";
import type { Interval, ManagerEffect, Rollout, ScoreDistribution, StoryEffect } from "../messages";
import { Card, Empty } from "./layout";

/** Cohen's conventional names for sizes of d. */
function sizeName(d: number): string {
  const size = Math.abs(d);
  if (size < 0.2) return "negligible";
  if (size < 0.5) return "small";
  return size < 0.8 ? "medium" : "large";
}

function verdict(score: string, { value, low, high }: Interval): string {
  if (low > 0 || high < 0)
    return `Managing ${value > 0 ? "raises" : "lowers"} ${score}: a ${sizeName(value)} effect.`;
  return `Managing makes no clear difference to ${score}.`;
}

function range({ low, high }: Interval): string {
  if (low <= 0 && high >= 0)
    return `It could be anything from a ${sizeName(low)} loss to a ${sizeName(high)} gain.`;
  const [least, most] = (low > 0 ? [low, high] : [high, low]).map(sizeName);
  return least === most
    ? `It is ${least} across that interval.`
    : `It could be anything from ${least} to ${most}.`;
}

const withInterval = ({ value, low, high }: Interval, digits: number, unit = "") =>
  `${decimal(value, digits)}${unit} (95% interval ${decimal(low, digits)} to ${decimal(high, digits)})`;

function GroupKey({ name, of }: { name: "Managed" | "Holdout"; of: ScoreDistribution }) {
  return (
    <span class="type group-key">
      <i class={name.toLowerCase()} />
      {name}: mean {decimal(of.mean, 3)}{" "}
      <span class="note">
        ({plural(of.stories, "story", "stories")}, {plural(of.players, "player")})
      </span>
    </span>
  );
}

function Effect({ of, score }: { of: ManagerEffect; score: string }) {
  const { managed, holdout, difference, effectSize } = of;
  return (
    <>
      {effectSize && <p class="lead">{verdict(score, effectSize)}</p>}
      <div class="legend">
        {!!managed?.stories && <GroupKey name="Managed" of={managed} />}
        {!!holdout?.stories && <GroupKey name="Holdout" of={holdout} />}
      </div>
      <ScoreChart effect={of} />
      {difference && effectSize && (
        <p>
          Managed less holdout is {withInterval(difference, 3)}. The effect size is{" "}
          {withInterval(effectSize, 2, " standard deviations")}. {range(effectSize)}
        </p>
      )}
    </>
  );
}

/** Why the groups cannot be compared, and what to do about it. */
function Obstacle({ rollout }: { rollout?: Rollout }) {
  if (rollout?.shadow)
    return (
      <>
        In shadow mode no story is managed. Turn off <code>rollout.shadow</code> and set{" "}
        <code>rollout.holdout</code> to measure what managing changes.
      </>
    );
  if (!rollout?.holdout)
    return (
      <>
        There is no holdout to compare managed stories with. Set <code>rollout.holdout</code> in the
        game's definition, say to 0.1, to leave that share of players unmanaged. They get no
        distractions either.
      </>
    );
  return <>It is too early to compare. Each group needs two players who have finished a story.</>;
}

export function Effects({
  of: { satisfaction, author },
  rollout,
}: {
  of: StoryEffect;
  rollout?: Rollout;
}) {
  return (
    <>
      {!satisfaction?.difference && (
        <Card title="Does managing help?">
          <Empty>
            <Obstacle rollout={rollout} />
          </Empty>
        </Card>
      )}
      {satisfaction &&
        author &&
        !!(satisfaction.managed?.stories || satisfaction.holdout?.stories) && (
          <div class="columns">
            <Card
              title="Estimated satisfaction"
              note="Each story by its own player's estimated weights. Nobody was asked."
            >
              <Effect of={satisfaction} score="estimated satisfaction" />
            </Card>
            <Card title="Author's evaluation" note="Each story by the author's weights.">
              <Effect of={author} score="the author's evaluation" />
            </Card>
          </div>
        )}
    </>
  );
}
