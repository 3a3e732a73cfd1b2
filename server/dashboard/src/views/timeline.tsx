// What the pages of a session and of a shift share: the chart, with its zoom in the URL.
import type { ComponentChildren } from "preact";
import { useContext, useMemo } from "preact/hooks";
import { usePoll } from "../api";
import { lengthOf, within, type Range } from "../charts/action_axis";
import { extentOf, TimelineChart } from "../charts/timeline";
import type { Moment } from "../charts/timeline_marks";
import { actionOf, fromFirstAction, typesDuring } from "../charts/timeline_series";
import { label } from "../format";
import type { Shift, Timeline } from "../messages";
import { isUnmet } from "../narration";
import { currentRoute, hrefWith } from "../route";
import { PaletteContext, paletteOf } from "../theme";
import { sessionHref, shiftHref } from "./labels";

/** Gives colours to the types that the game had during a timeline, and has since dropped. */
export function WithFormerTypes({ of, children }: { of: Timeline; children: ComponentChildren }) {
  const present = useContext(PaletteContext);
  const palette = useMemo(() => {
    const types = new Set([...present.types, ...typesDuring(of.points, present.types)]);
    return paletteOf(present.theme, [...types], [...present.shortNames.keys()]);
  }, [present, of]);
  return <PaletteContext.Provider value={palette}>{children}</PaletteContext.Provider>;
}

function momentsOfShift(shift: Shift): Moment[] {
  const text = shift.forced ? "Forced" : isUnmet(shift) ? "Unmet" : "Alarm";
  const name = `Shift ${shift.number}`;
  const title = `${name}: ${label(shift.outcome).toLowerCase()}`;
  const link = shiftHref(shift);
  const opened: Moment = { action: actionOf(shift), row: "record", text, title, link };
  if (text !== "Alarm") return [opened];
  const action = Number(shift.onsetIndex);
  return [{ action, row: "onset", text: "Onset", title: `${name} probably began`, link }, opened];
}

function momentsOf({ shifts, sessions, points }: Timeline): Moment[] {
  const starts = sessions.flatMap((session): Moment[] => {
    const point = points.find(({ sessionId }) => sessionId === session.sessionId);
    if (!point || point === points[0]) return [];
    const title = `Session ${session.sessionId}`;
    const link = sessionHref(session);
    return [{ action: actionOf(point), row: "session", text: "Session", title, link }];
  });
  return [...starts, ...shifts.flatMap(momentsOfShift)];
}

function zoomInUrl(): Range | undefined {
  const { params } = currentRoute();
  const [first, last] = [Number(params.first), Number(params.last)];
  return Number.isSafeInteger(first) && Number.isSafeInteger(last) ? { first, last } : undefined;
}

/** `request` is the one that gave `timeline`, which must have a point. */
export function ZoomableTimeline({
  request,
  timeline,
  description,
}: {
  request: object;
  timeline: Timeline;
  description: string;
}) {
  const palette = useContext(PaletteContext);
  const types = useMemo(() => typesDuring(timeline.points, palette.types), [timeline, palette]);
  const drawn = useMemo(() => fromFirstAction(timeline), [timeline]);
  const whole = extentOf(drawn);
  const zoom = within(whole, zoomInUrl() ?? whole);
  const coarse = drawn.points !== timeline.points;
  const finer = usePoll(
    "OpsService/GetTimeline",
    coarse && lengthOf(zoom) < lengthOf(whole)
      ? { ...request, firstAction: zoom.first, lastAction: zoom.last }
      : undefined,
  ).data;
  const drawnFiner = useMemo(() => finer && fromFirstAction(finer), [finer]);
  return (
    <TimelineChart
      timeline={drawn}
      finer={drawnFiner}
      moments={momentsOf({ ...timeline, shifts: (finer ?? timeline).shifts })}
      types={types}
      description={description}
      zoom={zoom}
      onZoom={(range) =>
        location.replace(hrefWith({ first: range?.first.toString(), last: range?.last.toString() }))
      }
    />
  );
}

export function PartialNote({ of: { partial, points } }: { of: Timeline }) {
  if (!partial) return null;
  return (
    <p class="note" role="note">
      {points.length
        ? "Some of this play is no longer kept, or is too far back to show. The chart knows only the rest."
        : "The events of this play are no longer kept, so there is no chart."}
    </p>
  );
}
