// What to do on a server with no game, and in a game that nobody has played.
import { useContext, useState } from "preact/hooks";
import { GrantContext } from "../access";
import type { Game } from "../messages";
import { href } from "../route";
import { Card } from "./layout";

/** One word of a POSIX shell's command, whatever it holds. */
const word = (text: string) =>
  /^[\w./:=-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;

const home = () => new URL(".", location.href).href;

/** After a space, an id that starts with a dash would be taken for a flag. */
const replay = (source: string, game: string) =>
  `playvane replay ${source} --game${game.startsWith("-") ? "=" : " "}${word(game)} --server ${word(home())}`;

function ShellCommand({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  return (
    <div class="shell">
      <pre>{text}</pre>
      {navigator.clipboard && (
        <button
          type="button"
          onClick={() =>
            void navigator.clipboard.writeText(text).then(
              () => setCopied(true),
              () => setCopied(false),
            )
          }
          onBlur={() => setCopied(false)}
        >
          {copied ? "Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}

function KeyNote() {
  return useContext(GrantContext)?.needsKey ? (
    <p class="note">
      Before you run a command, set <code>PLAYVANE_KEY</code> to an admin key.
      {location.protocol === "http:" && (
        <>
          {" "}
          From another machine, and without TLS, <code>playvane</code> also needs{" "}
          <code>--allow-key-in-clear</code>.
        </>
      )}
    </p>
  ) : null;
}

export function NoGames() {
  return (
    <Card title="There are no games yet">
      <p>Create one for your own game. To look around first, let bots play a sample:</p>
      <ShellCommand text={replay("--bots --players 100 --duration 3", "town")} />
      <KeyNote />
    </Card>
  );
}

export function NoPlay({ game }: { game: Game }) {
  const grant = useContext(GrantContext);
  const events = [
    { scene: { available: game.actionTypes.slice(0, 3) } },
    { action: { type: game.actionTypes[0] } },
  ];
  const request = {
    game: game.id,
    sessions: [{ playerId: "first-player", sessionId: "s1", firstSeq: 1, events }],
  };
  const curl = [
    `curl -sS ${word(`${home()}playvane.v1.GameService/Ingest`)}`,
    "-H 'Content-Type: application/json'",
    grant?.needsKey && '-H "Authorization: Bearer $PLAYVANE_KEY"',
    `-d ${word(JSON.stringify(request))}`,
  ];
  return (
    <Card title="Nobody has played yet" note="This page fills in as soon as an action arrives.">
      <ol class="first-steps">
        <li>
          <strong>Send a first action,</strong> as your game will.
          <ShellCommand text={curl.filter(Boolean).join(" \\\n  ")} />
        </li>
        <li>
          <strong>Or send a log</strong> of past play, with a column for the player and one for the
          action.
          <ShellCommand text={replay("events.csv", game.id)} />
        </li>
        <li>
          <a href={href("game", { game: game.id })}>Add distractions and content</a>, and connect
          your game: over HTTP to this address
          {!!grant?.grpcPort && `, or over gRPC to the server's port ${grant.grpcPort}`}.
        </li>
      </ol>
      <KeyNote />
    </Card>
  );
}
