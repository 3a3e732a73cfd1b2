"""Fills a real, small file system under `playvane serve`.

Usage: full_disk_test.py PLAYVANE. It mounts a tmpfs in a user and mount namespace of its own.
"""

import errno
import http.client
import json
import pathlib
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
import unittest

SKIPPED = 77
MOUNT = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs"]
BATCH = 50
GAME = {"game": "town"}
PLAYER = {**GAME, "playerId": "first"}
READS = [
    ("GameService/GetPlayer", PLAYER),
    ("GameService/Decide", PLAYER),
    ("OpsService/GetSession", {**PLAYER, "sessionId": "s"}),
    ("OpsService/ListGames", {}),
    ("OpsService/ListPlayers", GAME),
    ("OpsService/ListSessions", GAME),
    ("OpsService/ListShifts", GAME),
    ("OpsService/GetSummary", GAME),
]


def wait_until(condition):
    """CTest's time limit ends a wait that never does."""
    while not condition():
        time.sleep(0.01)


class FullDisk(unittest.TestCase):
    def setUp(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.log = folder / "log"
        self.disk = folder / "disk"
        self.disk.mkdir()
        subprocess.run([*MOUNT, self.disk], check=True)
        self.addCleanup(subprocess.run, ["umount", self.disk], check=True)
        self.acknowledged = {}
        self.assertTrue(self.start(), self.log.read_text())
        game = {"id": "town", "actionTypes": ["talk", "read"]}
        self.assertEqual(self.call("OpsService/PutGame", {"game": game})[0], 200)
        self.assertEqual(self.send("first")[0], 200)

    def start(self):
        """Returns whether the server came up."""
        command = [PROGRAM, "serve", "--db", self.disk / "playvane.db"]
        command += ["--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0"]
        with self.log.open("w") as log:
            self.server = subprocess.Popen(command, stderr=log)
        self.addCleanup(self.server.wait)
        self.addCleanup(self.server.kill)
        wait_until(lambda: " db=" in self.log.read_text() or self.server.poll() is not None)
        serving = re.search(r" http=(\S+)", self.log.read_text())
        self.address = serving and serving[1]
        return bool(serving)

    def stop(self, how):
        self.server.send_signal(how)
        return self.server.wait()

    def fill(self):
        with self.assertRaises(OSError) as full, open(self.disk / "filler", "ab", 0) as filler:
            while True:
                filler.write(bytes(4096))
        self.assertEqual(full.exception.errno, errno.ENOSPC)

    def free(self):
        (self.disk / "filler").unlink()

    def request(self, *arguments):
        connection = http.client.HTTPConnection(self.address)
        connection.request(*arguments)
        response = connection.getresponse()
        answer = response.status, response.read()
        connection.close()
        return answer

    def ready(self):
        return self.request("GET", "/readyz")[0] == 200

    def call(self, method, message):
        headers = {"content-type": "application/json"}
        status, body = self.request("POST", "/playvane.v1." + method, json.dumps(message), headers)
        return status, json.loads(body)

    def send(self, player):
        """Sends the player's next events."""
        sent = self.acknowledged.get(player, 0)
        entry = {"playerId": player, "sessionId": "s", "firstSeq": sent + 1}
        entry["events"] = [{"action": {"type": "talk"}}] * BATCH
        status, body = self.call("GameService/Ingest", {**GAME, "sessions": [entry]})
        if status == 200:
            self.assertEqual(int(body["sessions"][0]["nextSeq"]), sent + BATCH + 1)
            self.acknowledged[player] = sent + BATCH
        return status, body

    def expect_refusal(self):
        """The files may have a little room left inside them."""
        for attempt in range(1000):
            status, error = self.send(f"player-{attempt % 10}")
            if status != 200:
                break
        self.assertEqual(error.get("code"), "resource_exhausted", error)
        self.assertIn("disk is full", error["message"])

    def expect_nothing_lost(self):
        for player, actions in self.acknowledged.items():
            status, body = self.call("GameService/GetPlayer", {**GAME, "playerId": player})
            self.assertEqual((status, int(body.get("actionCount", 0))), (200, actions), player)

    def expect_recovery(self):
        self.free()
        wait_until(self.ready)
        for player in ["first", "player-0", "newcomer"]:
            self.assertEqual(self.send(player)[0], 200)
        self.stop(signal.SIGKILL)
        self.assertTrue(self.start(), self.log.read_text())
        self.expect_nothing_lost()

    def test_refuses_writes_answers_reads_and_resumes(self):
        rounds = []
        done = threading.Event()

        def read():
            while not done.is_set():
                rounds.append([(method, *self.call(method, body)) for method, body in READS])

        def await_reads():
            enough = len(rounds) + 5
            wait_until(lambda: len(rounds) >= enough or not reader.is_alive())
            self.assertTrue(reader.is_alive())

        reader = threading.Thread(target=read)
        reader.start()
        try:
            for _ in range(2):
                await_reads()
                self.fill()
                self.expect_refusal()
                self.assertFalse(self.ready())
                await_reads()
                self.expect_nothing_lost()
                self.expect_refusal()
                self.free()
                wait_until(self.ready)
                self.assertEqual(self.send("first")[0], 200)
        finally:
            done.set()
            reader.join()
        self.assertEqual([answer for each in rounds for answer in each if answer[1] != 200], [])
        self.fill()
        self.expect_recovery()

    def test_starts_on_the_full_disk_that_it_stopped_on(self):
        self.fill()
        for how in [signal.SIGKILL, signal.SIGTERM]:
            self.expect_refusal()
            self.stop(how)
            self.assertTrue(self.start(), self.log.read_text())
            self.expect_nothing_lost()
        self.expect_refusal()
        self.expect_recovery()

    def test_says_why_it_cannot_start_on_a_disk_that_filled_while_it_was_stopped(self):
        self.assertEqual(self.stop(signal.SIGTERM), 0)
        self.fill()
        self.assertFalse(self.start())
        self.assertNotEqual(self.server.returncode, 0)
        self.assertIn("No space left on device", self.log.read_text())
        self.free()
        self.assertTrue(self.start(), self.log.read_text())
        self.expect_nothing_lost()


if __name__ == "__main__":
    PROGRAM = sys.argv[1]
    if sys.argv[2:] == ["--inside"]:
        unittest.main(argv=sys.argv[:1])
    trial = subprocess.run(["unshare", "-rm", *MOUNT, tempfile.gettempdir()], capture_output=True)
    if trial.returncode != 0:
        print("skipped: the kernel refuses a private tmpfs:", trial.stderr.decode())
        sys.exit(SKIPPED)
    sys.exit(subprocess.call(["unshare", "-rm", sys.executable, __file__, PROGRAM, "--inside"]))
