// The page that `playvane analyze --report` writes. Its data is inside it.
import { render } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { plural } from "../format";
import { useRoute } from "../route";
import { PaletteContext, paletteOf, useTheme } from "../theme";
import { Card, Heading, ThemeButton } from "../views/layout";
import { ComparisonSummary, Differences } from "./comparison";
import { FindingTable } from "./findings";
import { Input } from "./input";
import type { Report } from "./messages";
import { Directions, TypesAndPlaces } from "./patterns";
import { MixOverTime, Prediction, Styles } from "./population";
import { ShiftPage } from "./shift_page";
import { Totals, Verdict } from "./verdict";
import "../style.css";
import "./report.css";

/** A log can have any number of neutral types, and the rarer ones are only ever shown in full. */
const MOST_SHORTENED = 200;

const report = JSON.parse(document.getElementById("report")!.textContent!) as Report;
const { analysis, alarms } = report;
const { comparison } = analysis;
const icon = document.querySelector<HTMLLinkElement>("link[rel=icon]")!.href;
const typesThatAre = (neutral: boolean) =>
  analysis.types.filter((type) => type.neutral === neutral).map((type) => type.name);
const source =
  analysis.files.length === 1 ? analysis.files[0] : plural(analysis.files.length, "file");

function Overview() {
  return (
    <>
      <Heading title="Shifts in play">
        {source}
        {analysis.badRows > 0 && ` · ${plural(analysis.badRows, "row")} could not be used`}
      </Heading>
      {comparison && <ComparisonSummary report={report} comparison={comparison} />}
      <Verdict analysis={analysis} />
      {comparison && <Differences report={report} comparison={comparison} />}
      <Totals report={report} />
      <Input analysis={analysis} />
      {alarms > 0 && (
        <Card
          title="Who shifted"
          note="A shift is a change in a player's mix of actions, and an alarm is the moment when Playvane notices one. Each row opens its alarm's chart and story."
        >
          <FindingTable findings={analysis.shifts} total={alarms} empty="" />
          <p class="note">
            Percentages are counted from the log: a type's share of the player's actions before the
            change, and from the change to the alarm. Later play either bore the alarm out (
            <b>confirmed</b>), did not (<b>dismissed</b>) or stayed unclear (<b>unresolved</b>);{" "}
            <b>open</b> means that the log ended first. Each point of evidence multiplies the odds
            of a shift by about 2.7. A log cannot say why play changed: a new level or role can move
            the mix just as a new taste does.
          </p>
        </Card>
      )}
      <Styles analysis={analysis} />
      <MixOverTime analysis={analysis} />
      <Prediction analysis={analysis} />
      {alarms > 0 && <Directions analysis={analysis} />}
      <TypesAndPlaces analysis={analysis} />
    </>
  );
}
/** One element for good, so that coming back finds each search, order and page as it was left. */
const overview = <Overview />;

function App() {
  const [theme, switchTheme] = useTheme();
  const palette = useMemo(
    () => paletteOf(theme, typesThatAre(false), typesThatAre(true).slice(0, MOST_SHORTENED)),
    [theme],
  );
  const route = useRoute();
  const onShift = route.page === "shift";
  const shift = useRef<HTMLDivElement>(null);
  const left = useRef({ top: 0, focus: document.activeElement });
  // Noted while rendering, since the overview is hidden before any effect runs.
  if (onShift && !shift.current) left.current = { top: scrollY, focus: document.activeElement };
  useLayoutEffect(() => {
    ((shift.current ?? left.current.focus) as HTMLElement | null)?.focus({ preventScroll: true });
    scrollTo(0, onShift ? 0 : left.current.top);
  }, [route]);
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
        <div class="view" hidden={onShift}>
          {overview}
        </div>
        {onShift && (
          <div class="view" ref={shift} tabIndex={-1}>
            <ShiftPage report={report} params={route.params} />
          </div>
        )}
      </main>
    </PaletteContext.Provider>
  );
}

document.title = `${source} · Playvane report`;
history.scrollRestoration = "manual";
render(<App />, document.body.appendChild(document.createElement("div")));
