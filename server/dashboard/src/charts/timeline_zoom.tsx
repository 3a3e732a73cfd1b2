// The ways to zoom a timeline: buttons, and dragging across it.
import type { ComponentChildren, RefObject } from "preact";
import { useState } from "preact/hooks";
import { count } from "../format";
import { altered, lengthOf, within, type Range } from "./action_axis";

/** In pixels. A shorter drag is a click. */
const LEAST_DRAG = 8;

interface Props {
  range: Range;
  onZoom: (range: Range) => void;
}

export function ZoomButtons({ whole, range, onZoom }: Props & { whole: Range }) {
  const button = (text: string, wanted: Range, name?: string) => {
    const { first, last } = within(whole, wanted);
    const idle = first === range.first && last === range.last;
    return (
      <button aria-label={name} title={name} aria-disabled={idle} onClick={() => onZoom(wanted)}>
        {text}
      </button>
    );
  };
  return (
    <div class="zoom" role="group" aria-label="Zoom">
      <span class="note" aria-live="polite">
        Actions {count(range.first)} to {count(range.last)}
      </span>
      {button("←", altered(range, 1, -0.5), "Earlier")}
      {button("→", altered(range, 1, 0.5), "Later")}
      {button("+", altered(range, 0.5), "Zoom in")}
      {button("−", altered(range, 2), "Zoom out")}
      {button("Show all", whole)}
    </div>
  );
}

/** `plot` is given the element that spans the axis. */
export function DragToZoom({
  range,
  onZoom,
  plot,
  children,
}: Props & { plot: RefObject<HTMLDivElement>; children: ComponentChildren }) {
  const [drag, setDrag] = useState<[from: number, to: number]>();
  const pixels = plot.current?.clientWidth ?? 1;
  const place = ({ clientX }: PointerEvent) =>
    Math.max(0, Math.min(clientX - plot.current!.getBoundingClientRect().left, pixels));
  const start = (event: PointerEvent) => {
    const target = event.target as Element;
    if (event.button !== 0 || target.closest("a, button")) return;
    target.setPointerCapture(event.pointerId);
    setDrag([place(event), place(event)]);
  };
  const finish = (event: PointerEvent) => {
    setDrag(undefined);
    if (!drag || Math.abs(place(event) - drag[0]) < LEAST_DRAG) return;
    const ends = [drag[0], place(event)].map((x) => range.first + (lengthOf(range) * x) / pixels);
    onZoom({ first: Math.min(...ends), last: Math.max(...ends) });
  };
  return (
    <div
      class="panels"
      onPointerDown={start}
      onPointerMove={(event) => drag && setDrag([drag[0], place(event)])}
      onPointerUp={finish}
      onPointerCancel={() => setDrag(undefined)}
    >
      {children}
      <div class="plot" ref={plot}>
        {drag && <i style={{ left: Math.min(...drag), width: Math.abs(drag[1] - drag[0]) }} />}
      </div>
    </div>
  );
}
