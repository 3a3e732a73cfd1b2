// Finished stories, step by step.
import { decimal, label, time } from "../format";
import type { Story, ToldStory } from "../messages";
import { PlayerLink } from "./labels";
import { Empty } from "./layout";

/** What an experiment group means for its stories. */
export function groupName(group: string): string {
  if (group === "GROUP_UNSPECIFIED") return "Shadow mode";
  return group === "GROUP_TREATMENT" ? "Managed" : label(group);
}

/** What the action does, or its id if the definition no longer has it. */
function ManagerAction({ id, story }: { id: string; story: Story }) {
  const action = story.managerActions.find((each) => each.id === id);
  return (
    <span class="manager-action" title={`Manager action ${id}`}>
      {action ? `${label(action.kind)}: ${action.plotPoint}` : id}
    </span>
  );
}

function Told({ told, story }: { told: ToldStory; story: Story }) {
  const { features, satisfaction, author } = told.score;
  return (
    <article class="told">
      <div class="legend">
        <PlayerLink of={told} />
        <span class="note">
          Story {told.number} · {groupName(told.group)} · {time(told.endTime)}
        </span>
        <span class="scores">
          Satisfaction <strong>{decimal(satisfaction)}</strong> · Author{" "}
          <strong>{decimal(author)}</strong>
        </span>
      </div>
      <ol class="steps">
        {told.steps.map(({ plotPoint, managerAction }) => (
          <li>
            {managerAction && <ManagerAction id={managerAction} story={story} />} {plotPoint}
          </li>
        ))}
      </ol>
      <div class="legend note">
        {Object.entries(features)
          .sort(([a], [b]) => a.localeCompare(b))
          .map(([name, value]) => (
            <span>
              {name} {decimal(value)}
            </span>
          ))}
      </div>
    </article>
  );
}

export function StoryList({
  stories,
  story,
  empty,
}: {
  stories: ToldStory[];
  story: Story;
  empty: string;
}) {
  if (!stories.length) return <Empty>{empty}</Empty>;
  return (
    <>
      {stories.map((told) => (
        <Told told={told} story={story} />
      ))}
    </>
  );
}
