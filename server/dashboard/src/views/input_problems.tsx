// What a game sends that Playvane cannot use.
import { count, time } from "../format";
import type { GameReply, Shift, Summary } from "../messages";
import { href } from "../route";
import { Card, Table } from "./layout";

export function FullNamesBanner({ groups }: { groups: Summary["fullNameGroups"] }) {
  if (groups.length === 0) return null;
  return (
    <p class="warning" role="alert">
      <strong>The game has sent too many names</strong> like{" "}
      {groups.map(({ kind, example }) => `the ${kind} “${example}”`).join(", ")}. Further ones like
      them are stored, but not counted, and no filter finds them.
    </p>
  );
}

const NAMED_TYPES = 3;
/** A smaller change in the share of neutral actions explains no shift. */
const LEAST_NEUTRAL_CHANGE = 0.05;

/** A slip in a type's name looks like a player who has turned idle. */
export function UnmappedNote({ shift, definition }: { shift?: Shift; definition: GameReply }) {
  const { game, unmappedTypes, unmappedTypeCount, nearTypes } = definition;
  const neutral = shift?.neutral;
  if (
    !unmappedTypeCount ||
    !neutral ||
    Math.abs(neutral.after - neutral.before) < LEAST_NEUTRAL_CHANGE
  )
    return null;
  const named = [...new Set([...Object.keys(nearTypes).sort(), ...unmappedTypes])].slice(
    0,
    NAMED_TYPES,
  );
  const more = unmappedTypeCount - named.length;
  return (
    <p class="warning unmapped">
      <strong>Unmapped types count as neutral actions.</strong> This game has{" "}
      <span class="verbatim">{named.map((name) => `“${name}”`).join(", ")}</span>
      {more > 0 && ` and ${count(more)} more`}. If this player sent any, that may be what changed.{" "}
      <a href={href("game", { game: game.id })}>Adopt unmapped types</a>.
    </p>
  );
}

export function InputProblems(props: { summary: Summary; definition: GameReply }) {
  const { summary, definition } = props;
  const near = new Map(Object.entries(definition.nearTypes));
  return (
    <div class="columns problems">
      <Card title="Unmapped types" note="Sent by the game but not defined, so counted as neutral.">
        <Table
          rows={summary.unmappedTypes}
          empty="Every action's type is defined."
          columns={[
            [
              "Type",
              ({ name }) => (
                <>
                  <span class="verbatim">“{name}”</span>
                  {near.has(name) && <div class="near">Probably “{near.get(name)}”</div>}
                </>
              ),
            ],
            ["Actions", (type) => count(type.count), "number"],
            [
              "",
              ({ name }) => (
                <a
                  href={href("game", { game: definition.game.id, adopt: name })}
                  aria-label={`Adopt “${name}”`}
                >
                  Adopt
                </a>
              ),
              "number",
            ],
          ]}
        />
      </Card>
      <Card title="Recent rejections" note="Events that were refused since the server started.">
        <div class="list">
          <Table
            rows={summary.recentRejections}
            empty="No event has been rejected."
            columns={[
              ["Reason", (event) => event.reason],
              ["Player", (event) => event.playerId],
              ["Session", (event) => event.sessionId],
              ["Event", (event) => (event.seq === "0" ? "all" : event.seq), "number"],
              ["Time", (event) => time(event.time), "number"],
            ]}
          />
        </div>
      </Card>
    </div>
  );
}
