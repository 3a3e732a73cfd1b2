// What a timeline lays over its curves: phases, tags and a dot for each distraction.
import { useContext } from "preact/hooks";
import { count, label, plural } from "../format";
import type { Placement } from "../messages";
import { response, RESPONSES } from "../narration";
import { PaletteContext, typeColor } from "../theme";
import { TypeName } from "../views/labels";
import { altered, grouped, holds, placeIn, rangeOf, type Axis, type Range } from "./action_axis";
import { actionOf, phaseSpans, type DrawnPoint } from "./timeline_series";

/** A moment that has a line through all the panels, and a tag above them. */
export interface Moment {
  action: number;
  row: keyof typeof ROWS;
  text: string;
  /** Says which it is. */
  title?: string;
  link?: string;
}

/** What several tags of each row are called. */
const ROWS = { session: "sessions", onset: "onsets", record: "records" };
/** In pixels, from one tag's middle to the next one's. */
const TAG_ROOM = 78;
const DOT_ROOM = { plain: 12, besideCount: 18, count: 24 };

interface Zoomable {
  axis: Axis;
  onZoom: (range: Range) => void;
}

const at = ({ range }: Axis, action: number) => `${100 * placeIn(range, action)}%`;
const around = (marks: { action: number }[]) =>
  altered(rangeOf(marks.map(({ action }) => action)), 1.5);

export function Backdrop({
  points,
  moments,
  axis,
}: {
  points: DrawnPoint[];
  moments: Moment[];
  axis: Axis;
}) {
  return (
    <div class="backdrop">
      {phaseSpans(points)
        .filter(({ phase }) => phase !== "PHASE_WATCHING")
        .map(({ phase, from, to }) => (
          <i
            class={label(phase).toLowerCase()}
            style={{ left: at(axis, from), right: `calc(100% - ${at(axis, to)})` }}
          />
        ))}
      {moments
        .filter(({ action }) => holds(axis.range, action))
        .map(({ action, row }) => (
          <b data-row={row} style={{ left: at(axis, action) }} />
        ))}
    </div>
  );
}

export function Tags({ moments, axis, onZoom }: Zoomable & { moments: Moment[] }) {
  const tag = (group: Moment[]) => {
    const { action, row, text, title = text, link } = group[0]!;
    const look = { class: "tag", "data-row": row, style: { left: at(axis, action) } };
    if (group.length > 1)
      return (
        <button {...look} title="Zoom in on these" onClick={() => onZoom(around(group))}>
          {count(group.length)} {ROWS[row]}
        </button>
      );
    const Tag = link ? "a" : "span";
    return (
      <Tag {...look} href={link} title={`${title}, at action ${count(action)}`}>
        {text}
      </Tag>
    );
  };
  return (
    <>
      {Object.keys(ROWS)
        .map((row) => moments.filter((moment) => moment.row === row))
        .filter((row) => row.length)
        .map((row) => (
          <div class="lane">{grouped(row, axis, () => TAG_ROOM).map(tag)}</div>
        ))}
    </>
  );
}

type Dot = Placement & { action: number };

function describe(group: Dot[]): string {
  const { id, type, location, forOthers, action } = group[0]!;
  const what = label(response(group[0]!)).toLowerCase();
  return group.length > 1
    ? `${plural(group.length, `${type} distraction`)} from action ${count(action)}: ${what}`
    : `${id}${location && ` in ${location}`} at action ${count(action)}: ${what}${forOthers ? ", meant for another player" : ""}`;
}

/** Each type has a lane for each response, so that no dot hides one of another kind. */
export function Dots({ placements, axis, onZoom }: Zoomable & { placements: Placement[] }) {
  const palette = useContext(PaletteContext);
  const dots = placements.map((placement): Dot => ({ ...placement, action: actionOf(placement) }));
  const apart = (lane: Dot[]) => {
    const plain = grouped(lane, axis, () => DOT_ROOM.plain);
    return plain.every((group) => group.length === 1)
      ? plain
      : grouped(lane, axis, (size) => (size > 1 ? DOT_ROOM.count : DOT_ROOM.besideCount));
  };
  const dot = (group: Dot[]) => (
    <button
      class={group.length > 1 ? "dot several" : "dot"}
      // A keyboard has the zoom buttons, and the table of distractions.
      tabIndex={-1}
      data-response={response(group[0]!)}
      style={{ left: at(axis, group[0]!.action) }}
      title={describe(group)}
      aria-label={describe(group)}
      onClick={() => onZoom(around(group))}
    >
      {group.length > 1 && group.length}
    </button>
  );
  return (
    <>
      {[...new Set(dots.map(({ type }) => type))].sort().map((type) => (
        <div class="dots" style={{ "--color": typeColor(palette, type) }}>
          <TypeName type={type} />
          {RESPONSES.map((kind) =>
            dots.filter((dot) => dot.type === type && response(dot) === kind),
          )
            .filter((lane) => lane.length)
            .map((lane) => (
              <div class="lane">{apart(lane).map(dot)}</div>
            ))}
        </div>
      ))}
    </>
  );
}
