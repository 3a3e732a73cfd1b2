// Some of a player's play in one chart: up to four panels over one axis of actions.
import { useContext, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { PaletteContext } from "../theme";
import { LegendKey, TypeName } from "../views/labels";
import { lengthOf, rangeOf, within, type Range } from "./action_axis";
import { ChartCanvas } from "./canvas";
import { evidencePanel, MARGINS, mixPanel, modelPanel } from "./timeline_curves";
import { Backdrop, Dots, Tags, type Moment } from "./timeline_marks";
import { actionOf, type Drawn } from "./timeline_series";
import { DragToZoom, ZoomButtons } from "./timeline_zoom";
import "./timeline.css";

/** All the actions that a timeline has something at. It must have a point. */
export const extentOf = ({ points, placements }: Drawn) =>
  rangeOf([...points, ...placements].map(actionOf));

interface Props {
  timeline: Drawn;
  /** The same play in finer steps, for the actions in `zoom`. */
  finer?: Drawn;
  moments: Moment[];
  types: string[];
  description: string;
  zoom?: Range;
  /** Is given nothing for the whole timeline. */
  onZoom: (range?: Range) => void;
  /** For play from a log: each step's own counts are drawn. */
  counted?: boolean;
}

function useWidth() {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(element.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    observer.observe(element.current!);
    measure();
    return () => observer.disconnect();
  }, []);
  return [element, width] as const;
}

export function TimelineChart({ timeline, moments, types, counted = false, ...props }: Props) {
  const palette = useContext(PaletteContext);
  const [plot, pixels] = useWidth();
  const [choice, setChoice] = useState<string>();
  const picked = types.find((type) => type === choice);
  const whole = extentOf(timeline);
  const { first, last } = within(whole, props.zoom ?? whole);
  const { points, placements } = props.finer?.points.length ? props.finer : timeline;
  const curves = useMemo(
    () => ({ points, range: { first, last }, types, picked, counted }),
    [points, first, last, types, picked, counted],
  );
  const { range } = curves;
  const axis = { range, pixels };
  const onZoom = (wanted: Range) => {
    const next = within(whole, wanted);
    props.onZoom(lengthOf(next) < lengthOf(whole) ? next : undefined);
  };
  const modelled = types.filter((type) => palette.types.includes(type));
  return (
    <div
      class="timeline"
      style={{ "--left": `${MARGINS.left}px`, "--right": `${MARGINS.right}px` }}
    >
      <div class="legend" role="group" aria-label="Pick out a type">
        {types.map((type) => (
          <button
            aria-pressed={type === picked}
            onClick={() => setChoice(type === picked ? undefined : type)}
          >
            <TypeName type={type} />
          </button>
        ))}
      </div>
      <div class="timeline-head">
        <div class="legend">
          <LegendKey mark="learning">Learning</LegendKey>
          <LegendKey mark="recovering">Recovering</LegendKey>
          <LegendKey mark="threshold">Threshold</LegendKey>
          {placements.length > 0 && (
            <>
              <LegendKey mark="taken">Taken</LegendKey>
              <LegendKey mark="not-taken">Not taken</LegendKey>
            </>
          )}
        </div>
        <ZoomButtons whole={whole} range={range} onZoom={onZoom} />
      </div>
      <Tags moments={moments} axis={axis} onZoom={onZoom} />
      <DragToZoom range={range} onZoom={onZoom} plot={plot}>
        <Backdrop points={points} moments={moments} axis={axis} />
        <h3>{counted ? "Counted mix" : "Action mix"}</h3>
        <ChartCanvas
          data={curves}
          configure={mixPanel}
          height={140}
          description={props.description}
        />
        <h3>Evidence</h3>
        <ChartCanvas
          data={curves}
          configure={evidencePanel}
          height={100}
          description="The evidence of a shift, and the threshold at which it raises an alarm"
        />
        {placements.length > 0 && <h3>Distractions</h3>}
        <Dots placements={placements} axis={axis} onZoom={onZoom} />
        <h3>{counted ? "Estimated taste" : "Model"}</h3>
        <ChartCanvas
          data={curves}
          configure={modelPanel}
          height={185}
          description={`The estimated preferences for ${modelled.join(", ")}`}
        />
      </DragToZoom>
    </div>
  );
}
