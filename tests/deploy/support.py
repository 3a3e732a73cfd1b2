"""What the tests of the deployment files share. Their one argument is the playvane program."""

import json
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest

DEPLOY = pathlib.Path(__file__).resolve().parents[2] / "deploy"
PLAYVANE = pathlib.Path(sys.argv[1]).resolve()
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
USER, GROUP = map(int, re.search(r"^USER (\d+):(\d+)$", DOCKERFILE, re.M).groups())


def skip(reason):
    print(f"Skipped: {reason}.")
    sys.exit(77)


def main():
    unittest.main(argv=sys.argv[:1])


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=60, **options)


class DeployTest(unittest.TestCase):
    def setUp(self):
        self.scratch = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def output_of(self, *command, **options):
        result = run(*command, **options)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def assert_flags_exist(self, arguments):
        known = re.findall(r"--[a-z-]+", self.output_of(PLAYVANE, arguments[0], "--help"))
        self.assertEqual([flag for flag in arguments[1:] if flag.split("=")[0] not in known], [])

    def serve(self, arguments):
        """Runs a container's arguments on loopback, with the scratch directory as its root.

        Returns the gRPC and HTTP addresses.
        """
        arguments = [re.sub(r"=0\.0\.0\.0:\d+$", "=127.0.0.1:0", word) for word in arguments]
        arguments = [word.replace("=/", f"={self.scratch}/") for word in arguments]
        server = subprocess.Popen(
            [PLAYVANE, *arguments], cwd=self.scratch, env={}, stderr=subprocess.PIPE, text=True
        )
        self.enterContext(server)
        self.addCleanup(server.terminate)
        log = ""
        for line in server.stderr:
            log += line
            if "serving grpc=" in line:
                return re.search(r"grpc=(\S+) http=(\S+)", json.loads(line)["message"]).groups()
        self.fail(f"the server did not start: {log}")

    def status_of(self, url, *flags):
        curl = ["curl", "-sS", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}"]
        return int(self.output_of(*curl, *flags, url))
