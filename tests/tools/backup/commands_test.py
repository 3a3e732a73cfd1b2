"""Usage: commands_test.py PROGRAM. Runs backup, check and restore as an operator."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

from pulls import expect_resumption, pulled
from served import Served, actions

PROGRAM = sys.argv.pop(1)
TOWN = {"id": "town", "actionTypes": ["look", "talk", "read"]}
SHIFT = actions("talk", 200) + actions("read", 100)


def edit(database: Path, sql: str) -> None:
    with closing(sqlite3.connect(database)) as db:
        db.executescript(sql)


def count(server: Served, player: str, game: str = "town") -> int:
    """The player's actions, or 0 for an unknown player."""
    status, answer = server.attempt("GetPlayer", {"game": game, "playerId": player})
    assert status in (200, 404), answer
    return int(answer.get("actionCount", 0))


class CommandsTest(unittest.TestCase):
    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.db = self.home / "live.db"
        self.backup = self.home / "backup"
        with self.serve() as server:
            server.call("PutGame", game=TOWN)
            for player in ("player-one", "player-two"):
                server.ingest("town", player, 1, SHIFT)

    def serve(self) -> Served:
        return Served(PROGRAM, self.db)

    def run_to(self, status: int, *arguments: object) -> str:
        done = subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def back_up(self) -> None:
        self.run_to(0, "backup", "--db", self.db, self.backup)

    def restore(self, status: int = 0, *flags: str) -> str:
        return self.run_to(status, "restore", self.backup, "--db", self.db, *flags)

    def files(self) -> dict[str, bytes]:
        return {file.name: file.read_bytes() for file in self.home.iterdir()}

    def test_a_backup_under_load_holds_all_that_was_acknowledged(self) -> None:
        sent, enough = 0, Event()

        def load(server: Served) -> None:
            nonlocal sent
            while not enough.is_set() and sent < 1_000_000:
                server.ingest("town", "busy", sent + 1, actions("talk", 50))
                sent += 50

        with self.serve() as server, ThreadPoolExecutor() as pool:
            sender = pool.submit(load, server)
            try:
                self.run_to(0, "check", self.db)
                before = sent
                self.back_up()
                self.assertIn("server is using it", self.restore(1))
            finally:
                enough.set()
            sender.result()
        self.assertEqual(self.backup.stat().st_mode & 0o777, 0o600)
        self.restore()
        with self.serve() as server:
            self.assertIn(count(server, "busy"), range(before, sent + 1, 50))

    def test_a_restore_undoes_the_deletion_of_a_game_and_not_of_a_player(self) -> None:
        self.back_up()
        with self.serve() as server:
            server.call("DeletePlayer", game="town", playerId="player-two")
            server.call("DeleteGame", game="town")
            for game in ("town", "gone", "later"):
                server.call("PutGame", game={**TOWN, "id": game})
            server.call("DeleteGame", game="gone")
            server.call("DeletePlayer", game="later", playerId="barred")
        self.run_to(0, "check", self.db)
        self.restore()
        self.run_to(0, "check", self.db)
        with self.serve() as server:
            games = [game["id"] for game in server.call("ListGames")["games"]]
            self.assertEqual(games, ["town", "later"])
            self.assertEqual([count(server, "player-one"), count(server, "player-two")], [300, 0])
            events = {"playerId": "barred", "sessionId": "s", "firstSeq": 1, "events": SHIFT}
            server.call("Ingest", game="later", sessions=[events])
            self.assertEqual(count(server, "barred", "later"), 0)

    def test_a_game_with_content_and_metrics_is_backed_up(self) -> None:
        with self.serve() as server:
            server.call("PutGame", game={**TOWN, "content": [{"id": "inn", "types": {"talk": 1}}]})
            server.ingest("town", "buyer", 1, [{"metric": {"name": "revenue", "value": 5}}])
        self.back_up()
        self.restore()
        self.run_to(0, "check", self.db)

    def test_check_and_a_refused_backup_change_nothing(self) -> None:
        self.back_up()
        before = self.files()
        self.assertEqual(set(before), {"live.db", "live.db-lock", "backup"})
        self.assertIn("exists", self.run_to(1, "backup", "--db", self.db, self.backup))
        self.assertIn("checksum right", self.run_to(0, "check", self.backup))
        self.assertIn("events 600", self.run_to(0, "check", self.db))
        self.assertEqual(self.files(), before)

    def test_a_backup_is_neither_served_nor_restored_onto(self) -> None:
        self.back_up()
        before = self.files()
        self.assertIn("is a backup", self.run_to(1, "restore", self.db, "--db", self.backup))
        self.assertIn("is a backup", self.run_to(1, "serve", "--db", self.backup))
        self.assertEqual(self.files(), before)

    def test_a_changed_or_short_backup_is_refused(self) -> None:
        self.back_up()
        good, live = self.backup.read_bytes(), self.db.read_bytes()
        damaged = [good[:size] for size in (0, 10, 8192, len(good) - 1)]
        places = random.Random(1).sample(range(len(good)), 8)
        for at in [0, 18, len(good) - 48, len(good) - 1, *places]:
            damaged.append(good[:at] + bytes([good[at] ^ 1]) + good[at:][1:])
        for data in damaged:
            self.backup.write_bytes(data)
            self.run_to(1, "check", self.backup)
            self.restore(1, "--force")
            self.assertEqual(self.db.read_bytes(), live)

    def test_check_names_what_is_wrong(self) -> None:
        good = self.db.read_bytes()
        for sql, words in {
            "UPDATE editions SET record = x'ff'": "definition 1 of game town",
            "UPDATE player_rows SET state = x'ff'": "stored model is damaged",
            "UPDATE session_rows SET state = x'ff'": "session ",
            "UPDATE chunks SET data = x'ff'": "stored events are damaged",
            "UPDATE open_manifests SET data = x'ff'": "manifest is damaged",
            "UPDATE shift_rows SET evidence = x'ff'": "does not decode",
            "UPDATE journal SET data = x'ff'": "journal does not replay",
            "UPDATE names SET text = 'other'": "does not match its hash",
            "DELETE FROM player_rows": "sessions without their player",
            "DELETE FROM layout": "layout",
        }.items():
            self.db.write_bytes(good)
            edit(self.db, sql)
            self.assertIn(words, self.run_to(1, "check", self.db))
        self.run_to(1, "backup", "--db", self.db, self.backup)
        self.assertEqual(set(self.files()), {"live.db", "live.db-lock"})

    def test_deletions_are_reapplied_after_a_crash(self) -> None:
        with self.serve() as server:
            for method in ("DeletePlayer", "ReadmitPlayer"):
                server.call(method, game="town", playerId="came-back")
            server.ingest("town", "came-back", 1, actions("talk", 5))
            self.back_up()
            server.call("PutGame", game=TOWN | {"id": "later"})
            server.call("DeletePlayer", game="later", playerId="player-three")
            server.call("DeletePlayer", game="town", playerId="player-one")
            for method in ("DeletePlayer", "ReadmitPlayer"):
                server.call(method, game="town", playerId="player-two")
            server.stop(signal.SIGKILL)
        self.assertIn("deletions 3", self.restore())
        self.assertNotIn(b"player-", self.db.read_bytes())
        self.assertFalse({"live.db-wal", "live.db-shm"} & set(self.files()))
        with self.serve() as server:
            for game, player, held in [
                ("town", "came-back", 5),
                ("town", "player-one", 0),
                ("town", "player-two", 1),
                ("later", "player-three", 0),
            ]:
                server.ingest(game, player, 1, actions("talk", 1))
                self.assertEqual(count(server, player, game), held, player)

    def test_a_retention_that_was_undone_does_not_come_back(self) -> None:
        with self.serve() as server:
            server.call("PutGame", game=TOWN | {"retention": {"eventDays": 1}})
            self.back_up()
            server.call("PutGame", game=TOWN)
        self.assertIn("changed retentions 1", self.restore())
        with self.serve() as server:
            retention = server.call("GetGame", game="town")["game"]["retention"]
        self.assertEqual(retention, {"eventDays": 0, "modelDays": 0})

    def test_revocations_and_new_keys_are_reapplied(self) -> None:
        with self.serve() as server:
            old = server.call("CreateKey", name="old", role="ROLE_ADMIN")
            server.key = old["secret"]
            self.back_up()
            new = server.call("CreateKey", name="new", role="ROLE_ADMIN")
            server.call("RevokeKey", id=old["key"]["id"])
        self.restore()
        with self.serve() as server:
            for key, status in (("", 401), (old["secret"], 401), (new["secret"], 200)):
                server.key = key
                self.assertEqual(server.attempt("ListGames", {})[0], status)

    def test_cursors_resume_exactly_or_fail_even_if_the_database_is_lost(self) -> None:
        with self.serve() as server:
            earlier = pulled(server)
        self.back_up()
        for lost in (False, True):
            with self.serve() as server:
                for number in range(5):
                    server.ingest("town", f"undone-{number}", 1, SHIFT)
                later = pulled(server)
            if lost:
                self.db.unlink()
            self.assertEqual("cannot be reapplied" in self.restore(), lost)
            with self.serve() as server:
                expect_resumption(self, server, earlier, later, SHIFT)

    @unittest.skipUnless(os.geteuid() == 0, "only root can give files away")
    def test_root_leaves_files_to_the_owner_of_the_database_or_its_folder(self) -> None:
        self.back_up()
        folder = self.home / "service"
        folder.mkdir()
        os.chown(folder, 1001, 1002)
        self.db = folder / "live.db"

        def owners() -> set[tuple[int, int]]:
            return {(file.stat().st_uid, file.stat().st_gid) for file in folder.iterdir()}

        self.restore()
        self.assertEqual(owners(), {(1001, 1002)})
        os.chown(self.db, 1003, 1004)
        for command in (["restore", self.backup], ["salvage"]):
            (folder / "live.db-lock").unlink()
            edit(self.db, "UPDATE player_rows SET state = x'ff'")
            self.run_to(0, *command, "--db", self.db)
            self.assertEqual(owners(), {(1003, 1004)})
        self.run_to(0, "check", self.db)

    def test_paths_cannot_drive_a_terminal(self) -> None:
        self.db = self.db.rename(self.home / "live\x1b[2J\u202e.db")
        self.backup = self.home / "backup\x1b[2J\u202e"
        for said in (
            self.run_to(0, "backup", "--db", self.db, self.backup),
            self.run_to(0, "check", self.backup),
            self.run_to(0, "salvage", self.db),
            self.restore(),
            self.run_to(0, "restore", self.backup, "--db", f"{self.db}-new"),
        ):
            self.assertIn("\\033[2J", said)
            self.assertNotRegex(said, "[\x1b\u202e]")

    def test_an_unreadable_or_unrelated_file_needs_force_and_is_kept(self) -> None:
        self.back_up()
        self.db.unlink()
        with self.serve():
            pass
        for data in (self.db.read_bytes(), b"not a database"):
            self.db.write_bytes(data)
            self.assertIn("--force", self.restore(1))
            self.assertEqual(self.db.read_bytes(), data)
            self.assertIn("cannot be reapplied", self.restore(0, "--force"))
            self.assertIn(data, self.files().values())
            self.assertIn("events 600", self.run_to(0, "check", self.db))

    def test_a_later_format_is_refused_untouched(self) -> None:
        self.back_up()
        edit(self.db, "PRAGMA user_version = 999")
        before = self.files()
        for said in (
            self.restore(1, "--force"),
            self.run_to(1, "restore", self.db, "--db", self.db),
            self.run_to(1, "check", self.db),
            self.run_to(1, "backup", "--db", self.db, self.home / "other"),
        ):
            self.assertIn("format version 999", said)
        self.assertEqual(self.files(), before)


if __name__ == "__main__":
    unittest.main()
