// What one day's revisions changed, and what tastes did next.
import { plural, sum } from "../format";
import type { Patch } from "../patches";
import { href, hrefWith } from "../route";
import type { Figures } from "../slices";
import { daysIn, weekdayDate } from "../span";
import { tasteChanges, tasteChangeText } from "../tastes";
import { Card } from "./layout";

const NAMED_CHANGES = 4;

export function PatchEffect(props: { patch: Patch; after: Figures; before: Figures }) {
  const { patch, after, before } = props;
  const fields = patch.revisions.flatMap(({ changes }) => changes.map(({ path }) => path));
  const named = [...new Set(fields.slice(0, NAMED_CHANGES))];
  const more = sum(patch.revisions.map(({ changeCount }) => changeCount)) - NAMED_CHANGES;
  const days = plural(daysIn(after.charted.since, after.charted.until), "day");
  return (
    <div class="patch-effect">
      <Card title={`${patch.name}, on ${weekdayDate(patch.date)}`}>
        <p class="lead">{tasteChangeText(tasteChanges(after.days, before.days))}</p>
        <p class="note">
          This page compares {days} from it with {days} before it. Anything else that changed then,
          such as a new build or new players, counts too.
        </p>
        <p class="note">
          It changed{" "}
          {named.map((field, index) => (
            <>
              {index > 0 && ", "}
              <code>{field}</code>
            </>
          ))}
          {more > 0 && ` and ${plural(more, "other setting")}`}.
        </p>
        <p class="links">
          <a href={href("revisions", { game: after.slice.game })}>See the revisions</a>
          <a href={hrefWith({ revision: "", since: "", until: "" })}>Back to the latest days</a>
        </p>
      </Card>
    </div>
  );
}
