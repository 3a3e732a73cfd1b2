"""Usage: fixture_test.py PROGRAM. Opens every released format with today's program."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, Iterator

from answers import changed_answers, changed_lifts, miscounted_days, recorded
from served import Json, Served, actions

FIXTURES = sorted((Path(__file__).parents[2] / "fixtures").glob("format-*.sqlite"))
PROGRAM = sys.argv.pop(1)


class FixtureTest(unittest.TestCase):
    def copies(self) -> Iterator[tuple[Path, list[Json]]]:
        self.assertTrue(FIXTURES)
        for fixture in FIXTURES:
            directory = self.enterContext(tempfile.TemporaryDirectory())
            yield Path(shutil.copy(fixture, directory)), recorded(fixture)

    def expect_answers(self, database: Path, calls: list[Json]) -> None:
        with Served(PROGRAM, database) as server:
            found = changed_answers(server, calls) + miscounted_days(server, calls)
        self.assertFalse(found, "\n".join([database.name, *found[:20]]))

    def test_every_answer_is_still_given(self) -> None:
        for database, calls in self.copies():
            self.expect_answers(database, calls)

    def test_a_profile_keeps_its_lifts_and_is_given_tastes(self) -> None:
        for database, calls in self.copies():
            with Served(PROGRAM, database, fits=True) as server:
                self.assertEqual(changed_lifts(server, calls), [])

    def test_check_and_backup_leave_the_format_and_restore_keeps_all(self) -> None:
        for database, calls in self.copies():
            before = database.read_bytes()
            backup, restored = database.with_name("out"), database.with_name("new")
            commands: list[list[Any]] = [
                ["check", database],
                ["backup", "--db", database, backup],
                ["restore", backup, "--db", restored],
            ]
            for command in commands:
                out = subprocess.check_output([PROGRAM, *command], text=True)
                self.assertIn(database.stem.replace("-", " ") + ",", out)
            self.assertEqual(database.read_bytes(), before)
            self.expect_answers(restored, calls)

    def test_an_open_recovery_ends_unresolved(self) -> None:
        for database, _ in self.copies():
            with Served(PROGRAM, database) as server:
                who = {"game": "town", "playerId": "player-recovering"}
                self.assertEqual(server.call("GetPlayer", **who)["phase"], "PHASE_WATCHING")
                shifts = server.call("ListShifts", **who)["shifts"]
                self.assertEqual([shift["outcome"] for shift in shifts], ["OUTCOME_UNRESOLVED"])

    def test_sessions_carry_on(self) -> None:
        for database, calls in self.copies():
            with Served(PROGRAM, database) as server:
                for call in (call for call in calls if call["method"] == "GetSession"):
                    session = call["answer"]["session"]
                    if session["status"] == "SESSION_STATUS_ENDED":
                        continue
                    seq = int(session["nextSeq"])
                    ack = server.ingest(
                        call["request"]["game"],
                        session["playerId"],
                        seq,
                        actions("talk", 2),
                        sessionId=session["sessionId"],
                    )
                    self.assertEqual(int(ack["nextSeq"]), seq + 2)
                    self.assertFalse(ack.get("rejected") or ack.get("duplicates"))

    def test_a_deleted_id_is_nowhere_in_the_files(self) -> None:
        for database, _ in self.copies():
            with Served(PROGRAM, database) as server:
                for player in ("crowd-00", "player-timed", "player-journal"):
                    for deleted in (False, True):
                        files = database.parent.iterdir()
                        held = b"".join(file.read_bytes() for file in files)
                        self.assertEqual(player.encode() in held, not deleted)
                        server.call("DeletePlayer", game="town", playerId=player)


if __name__ == "__main__":
    unittest.main()
