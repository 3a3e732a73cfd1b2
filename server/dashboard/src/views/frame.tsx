// What every page has above it: where you are, who you are, and whether the server answers.
import { useContext } from "preact/hooks";
import { GrantContext, signOut, useAccess, useReadOnlyReason } from "../access";
import { useOutage } from "../api";
import { discardAllDrafts } from "../editor/drafts";
import { words } from "../format";
import { href } from "../route";
import { ThemeButton } from "./layout";

const ROLES: Record<string, string> = {
  ROLE_ADMIN: "Admin key",
  ROLE_READ_ONLY: "Read-only key",
  ROLE_GAME: "Game key",
};

function leave() {
  discardAllDrafts();
  signOut();
}

export function Header({
  game,
  tabs,
  current,
  theme,
  onSwitchTheme,
}: {
  game?: string;
  tabs: string[];
  current: string;
  theme: string;
  onSwitchTheme: () => void;
}) {
  const { key } = useAccess();
  const grant = useContext(GrantContext);
  const reason = useReadOnlyReason();
  return (
    <header class="frame">
      <div class="place">
        <a class="brand" href={href("")} title="All games">
          <img src="icon.svg" alt="" />
          Playvane
        </a>
        {game && <span class="current-game">{game}</span>}
      </div>
      {game && tabs.length > 0 && (
        <nav aria-label="Pages">
          {tabs.map((tab) => (
            <a href={href(tab, { game })} aria-current={tab === current ? "page" : undefined}>
              {words(tab)}
            </a>
          ))}
        </nav>
      )}
      <div class="account">
        {grant?.needsKey && (
          <span class="badge" title={reason}>
            {ROLES[grant.role]}
          </span>
        )}
        {key && <button onClick={leave}>Sign out</button>}
        <ThemeButton theme={theme} onClick={onSwitchTheme} />
      </div>
    </header>
  );
}

export function OutageWarning() {
  const outage = useOutage();
  return outage ? (
    <p class="error outage" role="alert">
      <strong>{outage}</strong> What you see may be out of date. This page keeps trying.
    </p>
  ) : null;
}
