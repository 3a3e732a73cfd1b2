"""Usage: fixture_test.py PROGRAM. Opens every released format with today's program."""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, Iterator

from served import Json, Served, actions

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*.sqlite"))
PROGRAM = sys.argv.pop(1)


def differences(old: Any, new: Any, where: str) -> Iterator[str]:
    """Says where `new` no longer holds `old`. It may have more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name, value in old.items():
            yield from differences(value, new.get(name), f"{where}.{name}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new)):
            yield from differences(pair[0], pair[1], f"{where}[{index}]")
    elif old != new:
        yield f"{where}: {old} became {new}"


class FixtureTest(unittest.TestCase):
    def copies(self) -> Iterator[tuple[Path, list[Json]]]:
        self.assertTrue(FIXTURES)
        for fixture in FIXTURES:
            lines = fixture.with_suffix(".jsonl").read_text().splitlines()
            directory = self.enterContext(tempfile.TemporaryDirectory())
            yield Path(shutil.copy(fixture, directory)), list(map(json.loads, lines))

    def expect_answers(self, database: Path, calls: list[Json]) -> None:
        found: list[str] = []
        with Served(PROGRAM, database) as server:
            for call in calls:
                answer = server.call(call["method"], **call["request"])
                where = f"{database.name} {call['method']} {call['request']} "
                found += differences(call["answer"], answer, where)
        self.assertFalse(found, "\n".join(found[:20]))

    def test_every_answer_is_still_given(self) -> None:
        for database, calls in self.copies():
            self.expect_answers(database, calls)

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
