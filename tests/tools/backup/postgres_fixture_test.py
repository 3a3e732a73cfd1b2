"""Usage: with_postgres python3 postgres_fixture_test.py PROGRAM

Opens every released format of PostgreSQL's schema with today's program.
"""

import gzip
import subprocess
import sys
import unittest
from pathlib import Path

from answers import changed_answers, changed_lifts, miscounted_days, recorded
from postgres import new_database, psql
from served import Served, actions

FIXTURES = sorted((Path(__file__).parents[2] / "fixtures").glob("postgres-*.sql.gz"))
PROGRAM = sys.argv.pop(1)


class PostgresFixtureTest(unittest.TestCase):
    def test_every_answer_is_still_given_and_play_carries_on(self) -> None:
        self.assertTrue(FIXTURES)
        for fixture in FIXTURES:
            source = fixture.name.removesuffix(".sql.gz").rpartition("-")[2]
            url = new_database()
            psql(url, gzip.decompress(fixture.read_bytes()).decode())
            with Served(PROGRAM, url) as server:
                calls = recorded(fixture.with_name(f"format-{source}"))
                found = changed_answers(server, calls) + miscounted_days(server, calls)
                self.assertFalse(found, "\n".join([fixture.name, *found[:20]]))
                for player, seq in (("player-journal", 41), ("newcomer", 1)):
                    ack = server.ingest("town", player, seq, actions("talk", 2))
                    self.assertEqual(int(ack["nextSeq"]), seq + 2)

    def test_a_profile_keeps_its_lifts_and_is_given_tastes(self) -> None:
        url = new_database()
        psql(url, gzip.decompress(FIXTURES[0].read_bytes()).decode())
        with Served(PROGRAM, url, fits=True) as server:
            self.assertEqual(changed_lifts(server, recorded(FIXTURES[0].with_name("format-2"))), [])

    def test_no_migration_while_an_earlier_server_holds_a_lease(self) -> None:
        url = new_database()
        psql(url, gzip.decompress(FIXTURES[0].read_bytes()).decode())
        join = (
            "INSERT INTO playvane.servers (address, certificate, token, expires) "
            "VALUES ('127.0.0.1:9', '', '', now() + interval '1 hour')"
        )
        psql(url, join)
        ports = ["--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"]
        refused = subprocess.run(
            [PROGRAM, "serve", "--db", url, *ports], capture_output=True, text=True, check=False
        )
        self.assertEqual(refused.returncode, 1)
        self.assertIn("127.0.0.1:9", refused.stderr)
        self.assertEqual(psql(url, "SELECT format FROM playvane.layout"), "1")

        psql(url, "UPDATE playvane.servers SET expires = now() - interval '1 second'")
        with Served(PROGRAM, url), self.assertRaises(subprocess.CalledProcessError):
            psql(url, join)


if __name__ == "__main__":
    unittest.main()
