// Shifts from one type to another: a heat map where all its columns fit, and else a list of bars.
// The map is a table, so that it can be read aloud.
import { useContext, useLayoutEffect, useRef, useState } from "preact/hooks";
import { count } from "../format";
import type { Flow } from "../messages";
import { PaletteContext, typeLabel } from "../theme";
import { TypeName } from "../views/labels";
import { Empty } from "../views/layout";
import { BarList } from "./counts";

/** Rough widths in pixels, of a letter and of the padding and swatch around a name or a count. */
const LETTER = 8.2;
const AROUND_NAME = 26;
const AROUND_COUNT = 10;
const NARROWEST_COLUMN = 28;

interface Props {
  flows: Flow[];
  link?: (flow: Flow) => string;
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

function FlowList({ flows, link }: Props) {
  return (
    <BarList
      bars={flows.map((flow) => ({
        name: `${flow.fromType || "none"} to ${flow.toType || "none"}`,
        label: (
          <>
            <TypeName type={flow.fromType} /> <span class="note">→</span>{" "}
            <TypeName type={flow.toType} />
          </>
        ),
        value: Number(flow.count),
        link: link?.(flow),
      }))}
    />
  );
}

function FittedFlows({ flows, link, width }: Props & { width: number }) {
  const palette = useContext(PaletteContext);
  const types = [...new Set(flows.flatMap((flow) => [flow.fromType, flow.toType]))].sort();
  const most = Math.max(...flows.map((flow) => Number(flow.count)));
  const letters = Math.max(6, ...types.map((type) => typeLabel(palette, type).length));
  const nameWidth = AROUND_NAME + LETTER * letters;
  const column = (width - nameWidth) / types.length;
  if (column < Math.max(NARROWEST_COLUMN, AROUND_COUNT + LETTER * count(most).length))
    return <FlowList flows={flows} link={link} />;

  const cell = (from: string, to: string) => {
    const flow = flows.find((each) => each.fromType === from && each.toType === to);
    const shifts = Number(flow?.count ?? 0);
    const background = `color-mix(in srgb, var(--accent) ${(55 * shifts) / most}%, var(--page))`;
    return (
      <td style={{ background }}>
        {flow ? <a href={link?.(flow)}>{count(shifts)}</a> : <span class="note">·</span>}
      </td>
    );
  };
  return (
    <table class={column < nameWidth ? "heat upright" : "heat"}>
      <thead>
        <tr>
          <th style={{ width: nameWidth }}>from \ to</th>
          {types.map((to) => (
            <th scope="col">
              <TypeName type={to} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {types.map((from) => (
          <tr>
            <th scope="row">
              <TypeName type={from} />
            </th>
            {types.map((to) => cell(from, to))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

/** `flows` has the commonest first. */
export function FlowMap(props: Props) {
  const [element, width] = useWidth();
  return (
    <div class="flow-map" ref={element}>
      {props.flows.length ? (
        <FittedFlows {...props} width={width} />
      ) : (
        <Empty>No shift has been confirmed.</Empty>
      )}
    </div>
  );
}
