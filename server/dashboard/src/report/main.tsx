// The page that `playvane analyze --report` writes. Its data is inside it.
import { render } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { plural } from "../format";
import { PaletteContext, useTheme } from "../theme";
import { Card, Heading, ThemeButton } from "../views/layout";
import { Compared } from "./comparison";
import { FindingTable } from "./findings";
import { Input } from "./input";
import type { Report } from "./messages";
import { Directions, TypesAndPlaces } from "./patterns";
import { Timelines } from "./timelines";
import { Verdict } from "./verdict";
import "../style.css";
import "./report.css";

const report = JSON.parse(document.getElementById("report")!.textContent!) as Report;
const { analysis, alarms, timelines } = report;
const icon = document.querySelector<HTMLLinkElement>("link[rel=icon]")!.href;
const types = analysis.types.filter((type) => !type.neutral).map((type) => type.name);
const source =
  analysis.files.length === 1 ? analysis.files[0] : plural(analysis.files.length, "file");

function Players() {
  const [player, setPlayer] = useState(timelines[0]?.playerId);
  const chart = useRef<HTMLDivElement>(null);
  return (
    <>
      {player !== undefined && (
        <div ref={chart}>
          <Timelines report={report} player={player} onChoose={setPlayer} />
        </div>
      )}
      {alarms > 0 && (
        <Card
          title="Who shifted"
          note="One row for each alarm. Click a heading to sort, or a highlighted player to see their timeline."
        >
          <FindingTable
            findings={analysis.shifts}
            total={alarms}
            empty="Nobody shifted."
            charted={new Set(timelines.map(({ playerId }) => playerId))}
            onChart={(chosen) => {
              setPlayer(chosen);
              chart.current?.scrollIntoView();
            }}
          />
          <p class="note">
            Percentages are a type's share before the change, and from the change to the alarm.
            Later play either bore the alarm out (<b>confirmed</b>), did not (<b>dismissed</b>) or
            stayed unclear (<b>unresolved</b>); <b>open</b> means that the log ended first. Each
            point of evidence multiplies the odds of a shift by about 2.7. Actions are counted from
            0 for each player.
          </p>
        </Card>
      )}
    </>
  );
}

function App() {
  const [theme, switchTheme] = useTheme();
  const palette = useMemo(() => ({ theme, types }), [theme]);
  return (
    <PaletteContext.Provider value={palette}>
      <header>
        <span class="brand">
          <img src={icon} alt="" />
          Playvane
        </span>
        <ThemeButton theme={theme} onClick={switchTheme} />
      </header>
      <main>
        <Heading title="Shifts in play">
          {source}
          {analysis.badRows > 0 && ` · ${plural(analysis.badRows, "row")} could not be used`}
        </Heading>
        <Verdict report={report} />
        <Input analysis={analysis} />
        {alarms > 0 && <Directions report={report} />}
        <Players />
        <TypesAndPlaces analysis={analysis} />
        {analysis.comparison && <Compared report={report} comparison={analysis.comparison} />}
      </main>
    </PaletteContext.Provider>
  );
}

document.title = `${source} · Playvane report`;
render(<App />, document.body.appendChild(document.createElement("div")));
