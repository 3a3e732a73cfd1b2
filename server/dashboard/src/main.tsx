// The frame around every page: navigation, theme and routing.
import { render, type ComponentType } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { GrantContext, useAccess } from "./access";
import { usePoll } from "./api";
import { keepFocusInPlace } from "./focus";
import { words } from "./format";
import { ContentPage } from "./pages/content";
import { DistractionsPage } from "./pages/distractions";
import { ExperimentsPage } from "./pages/experiments";
import { GamePage } from "./pages/game";
import { GamesPage } from "./pages/games";
import { OverviewPage } from "./pages/overview";
import type { PageProps } from "./pages/props";
import { PlayerPage } from "./pages/player";
import { PlayersPage } from "./pages/players";
import { RevisionsPage } from "./pages/revisions";
import { SessionPage } from "./pages/session";
import { SessionsPage } from "./pages/sessions";
import { ShiftPage } from "./pages/shift";
import { ShiftsPage } from "./pages/shifts";
import { SignInPage } from "./pages/sign_in";
import { StoryPage } from "./pages/story";
import { StylesPage } from "./pages/styles";
import { href, useRoute, type Route } from "./route";
import { PaletteContext, paletteOf, useTheme } from "./theme";
import { Header, OutageWarning } from "./views/frame";
import { Empty, Loaded } from "./views/layout";
import "./style.css";
import "./frame.css";
import "./story.css";
import "./commands.css";
import "./editor/editor.css";
import "./experiments.css";

const PAGES = new Map<string, ComponentType<PageProps>>([
  ["overview", OverviewPage],
  ["experiments", ExperimentsPage],
  ["sessions", SessionsPage],
  ["session", SessionPage],
  ["shifts", ShiftsPage],
  ["shift", ShiftPage],
  ["players", PlayersPage],
  ["player", PlayerPage],
  ["styles", StylesPage],
  ["content", ContentPage],
  ["distractions", DistractionsPage],
  ["story", StoryPage],
  ["game", GamePage],
  ["revisions", RevisionsPage],
]);
/** The page of one session or player belongs to the tab of its list. */
const TABS = [...PAGES.keys()].filter((page) => !PAGES.has(`${page}s`));

function PageOfGame({ route: { page, params }, theme }: { route: Route; theme: string }) {
  const definition = usePoll("OpsService/GetGame", { game: params.game });
  const palette = useMemo(
    () =>
      paletteOf(theme, definition.data?.game.actionTypes ?? [], definition.data?.game.neutralTypes),
    [theme, definition.data],
  );
  const Page = PAGES.get(page);
  if (!Page)
    return (
      <Empty>
        There is no such page. <a href={href("")}>See all games</a>.
      </Empty>
    );
  if (definition.missing)
    return (
      <p class="error" role="alert">
        <strong>There is no game called “{params.game}”.</strong> It may have been deleted.{" "}
        <a href={href("")}>See all games</a>.
      </p>
    );
  return (
    <PaletteContext.Provider value={palette}>
      {definition.data ? (
        <Page
          key={params.game}
          game={definition.data.game.id}
          definition={definition.data}
          params={params}
        />
      ) : (
        <Loaded from={definition}>{() => null}</Loaded>
      )}
    </PaletteContext.Provider>
  );
}

function App() {
  const route = useRoute();
  const { page } = route;
  const { game } = route.params;
  const [theme, switchTheme] = useTheme();
  const { asked } = useAccess();
  const grant = usePoll("OpsService/GetAccess", asked ? undefined : {}).data;
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = [words(page), game, "Playvane"].filter(Boolean).join(" · ");
    // As after a page load, the keyboard and screen readers start at the new content.
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [page, game]);
  return (
    <GrantContext.Provider value={grant}>
      <Header
        game={game}
        tabs={asked ? [] : TABS}
        current={PAGES.has(`${page}s`) ? `${page}s` : page}
        theme={theme}
        onSwitchTheme={switchTheme}
      />
      <main ref={main} tabIndex={-1}>
        {!asked && <OutageWarning />}
        {asked ? (
          <SignInPage refusal={asked.refusal} />
        ) : game ? (
          <PageOfGame route={route} theme={theme} />
        ) : (
          <GamesPage params={route.params} />
        )}
      </main>
    </GrantContext.Provider>
  );
}

keepFocusInPlace();
render(<App />, document.body);
