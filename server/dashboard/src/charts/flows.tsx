// Confirmed shifts as a heat map, from the old favourite to the new. A table, so that it can be read aloud.
import { count } from "../format";
import type { Flow } from "../messages";
import { TypeName } from "../views/labels";
import { Empty } from "../views/layout";

export function FlowMap({ flows }: { flows: Flow[] }) {
  if (!flows.length) return <Empty>No shift has been confirmed yet.</Empty>;
  const types = [...new Set(flows.flatMap((flow) => [flow.fromType, flow.toType]))].sort();
  const most = Math.max(...flows.map((flow) => Number(flow.count)));
  const cell = (from: string, to: string) => {
    const shifts = Number(
      flows.find((flow) => flow.fromType === from && flow.toType === to)?.count ?? 0,
    );
    const background = `color-mix(in srgb, var(--accent) ${(55 * shifts) / most}%, var(--page))`;
    return <td style={{ background }}>{shifts ? count(shifts) : <span class="note">·</span>}</td>;
  };
  return (
    <div class="scroll">
      <table class="heat">
        <thead>
          <tr>
            <th>from \ to</th>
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
    </div>
  );
}
