"""Checks what `docker compose config` makes of deploy/compose, and runs the commands in it."""

import json
import os
import pathlib
import re
import shutil
import stat

from support import DEPLOY, GROUP, PLAYVANE, DeployTest, main, run, skip

FILES = {"sqlite": ["compose.yml"], "postgres": ["compose.yml", "compose.postgres.yml"]}


def find_compose():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = run(*command, "version", "--short")
            if version.returncode == 0 and not version.stdout.startswith("1."):
                return command
    skip("Docker Compose 2 or later is not installed")


COMPOSE = find_compose()


def mounts_of(service):
    return {volume["target"]: volume["source"] for volume in service.get("volumes", [])}


class ComposeTest(DeployTest):
    def setUp(self):
        super().setUp()
        # A copy, so that no secret is made in the checkout.
        ignore = shutil.ignore_patterns("secrets")
        self.directory = shutil.copytree(DEPLOY, self.scratch / "deploy", ignore=ignore) / "compose"
        self.secrets = self.directory / "secrets"
        self.output_of(self.directory / "make-secrets", umask=0o077)

    def config(self, mode):
        files = [f"--file={name}" for name in FILES[mode]]
        text = self.output_of(*COMPOSE, *files, "config", "--format=json", cwd=self.directory)
        return json.loads(text.replace("$$", "$"))

    def services(self):
        for mode in FILES:
            for name, service in self.config(mode)["services"].items():
                yield f"{name} on {mode}", service

    def test_every_service_is_confined_and_published_only_on_loopback(self):
        for name, service in self.services():
            with self.subTest(name):
                self.assertTrue(service["read_only"])
                self.assertEqual(service["cap_drop"], ["ALL"])
                self.assertEqual(service["security_opt"], ["no-new-privileges:true"])
                for port in service.get("ports", []):
                    self.assertEqual(port.get("host_ip"), "127.0.0.1")

    def test_mounted_files_exist_and_are_read_only(self):
        for name, service in self.services():
            for volume in service.get("volumes", []):
                if volume["type"] == "bind":
                    self.assertTrue(os.path.isfile(volume["source"]), f"{name}: {volume}")
                    self.assertTrue(volume["read_only"], f"{name}: {volume}")

    def test_passwords_come_only_from_secrets_that_the_service_is_given(self):
        for name, service in self.services():
            with self.subTest(name):
                for variable in service.get("environment", {}):
                    self.assertNotRegex(variable, "PASSWORD$")
                given = {secret["source"] for secret in service.pop("secrets", [])}
                used = set(re.findall(r"/run/secrets/([a-z-]+)", json.dumps(service)))
                self.assertEqual(given, used)

    def test_secrets_are_random_private_and_kept(self):
        files = [pathlib.Path(each["file"]) for each in self.config("postgres")["secrets"].values()]
        values = [file.read_text() for file in files]
        self.assertEqual(len(set(values)), 3)
        self.assertEqual(stat.S_IMODE(self.secrets.stat().st_mode), 0o700)
        self.output_of(self.directory / "make-secrets")
        for file, value in zip(files, values):
            self.assertRegex(value, "^[0-9a-f]{64}$")
            self.assertEqual(file.read_text(), value)
            self.assertEqual(stat.S_IMODE(file.stat().st_mode), 0o644)

    def test_prometheus_scrapes_every_server(self):
        for mode, servers in (("sqlite", ["playvane"]), ("postgres", ["playvane", "playvane-2"])):
            services = self.config(mode)["services"]
            self.assertEqual([name for name in services if "playvane" in name], servers)
            mounts = mounts_of(services["prometheus"])
            targets = pathlib.Path(mounts["/etc/prometheus/targets.yml"]).read_text()
            self.assertEqual(re.findall(r'"(\S+):7471"', targets), servers)

    def test_promtool_accepts_the_configuration_as_mounted(self):
        mounts = mounts_of(self.config("sqlite")["services"]["prometheus"])
        self.assertEqual(mounts["/run/playvane"], "metrics-key")
        (self.scratch / "key").touch()
        for target, source in mounts.items():
            if target.startswith("/etc/prometheus/"):
                text = pathlib.Path(source).read_text().replace("/run/playvane", str(self.scratch))
                (self.scratch / os.path.basename(target)).write_text(text)
        report = self.output_of("promtool", "check", "config", self.scratch / "prometheus.yml")
        self.assertIn("1 rule files found", report)
        self.assertNotIn("WARNING", report)

    def test_grafana_finds_the_dashboard(self):
        mounts = mounts_of(self.config("sqlite")["services"]["grafana"])
        provider = pathlib.Path(mounts["/etc/grafana/provisioning/dashboards/playvane.yml"])
        directory = re.search(r"path: (\S+)", provider.read_text())[1]
        self.assertTrue(mounts[f"{directory}/playvane.json"].endswith("/grafana-dashboard.json"))

    def test_the_server_starts_and_prometheus_gets_one_read_only_key(self):
        services = self.config("sqlite")["services"]
        self.assertEqual(mounts_of(services["playvane"]), {"/var/lib/playvane": "data"})
        self.assertEqual(services["prometheus"]["group_add"], [str(GROUP)])
        shutil.copytree(self.secrets, self.scratch / "run/secrets")
        grpc, http = self.serve(services["playvane"]["command"])

        health = services["playvane"]["healthcheck"]["test"][1:]
        health[-1] = health[-1].replace("7471", http.split(":")[1])
        self.output_of(*health)
        self.assertNotEqual(run(*health[:-1], health[-1].replace("readyz", "none")).returncode, 0)

        *shell, script = services["metrics-key"]["entrypoint"]
        script = script.replace("playvane:7470", grpc).replace("/run/secrets", str(self.secrets))
        volume = self.scratch / "volume"
        volume.mkdir(0o700)
        (self.scratch / "playvane").symlink_to(PLAYVANE)

        def make_key():
            path = f"{self.scratch}:{os.environ['PATH']}"
            self.output_of(*shell, script, cwd=volume, env={"PATH": path})
            return (volume / "key").read_text().strip()

        # As after a change of mode, when the database is another.
        (volume / "key").write_text("pvk_" + "0" * 64)
        key = make_key()
        self.assertEqual(make_key(), key)
        self.assertEqual(stat.S_IMODE(volume.stat().st_mode), 0o750)
        self.assertEqual(stat.S_IMODE((volume / "key").stat().st_mode), 0o640)
        header = ["-H", f"authorization: Bearer {key}"]
        self.assertEqual(self.status_of(f"http://{http}/metrics"), 401)
        self.assertEqual(self.status_of(f"http://{http}/metrics", *header), 200)
        put_game = f"http://{http}/playvane.v1.OpsService/PutGame"
        self.assertEqual(self.status_of(put_game, *header, "--json", "{}"), 403)

    def test_postgres_is_shared_by_stateless_servers_and_hidden_from_the_rest(self):
        config = self.config("postgres")
        services = config["services"]
        first, second = services["playvane"], services["playvane-2"]
        for field in ("image", "entrypoint", "command", "environment", "healthcheck"):
            self.assertEqual(first[field], second[field])
        self.assertEqual((mounts_of(first), mounts_of(second)), ({}, {}))
        self.assertEqual(first["environment"]["PLAYVANE_DB"].split("@")[1], "postgres/playvane")
        ports = [port["published"] for each in services.values() for port in each.get("ports", [])]
        self.assertEqual(len(ports), len(set(ports)))
        self.assertNotIn("ports", services["postgres"])
        self.assertTrue(config["networks"]["database"]["internal"])
        joined = [name for name, service in services.items() if "database" in service["networks"]]
        self.assertCountEqual(joined, ["playvane", "playvane-2", "postgres"])

    def test_postgres_password_reaches_the_server_in_its_environment(self):
        server = self.config("postgres")["services"]["playvane"]
        stand_in = self.scratch / "playvane"
        stand_in.write_text('#!/bin/sh\necho "$PGPASSWORD" "$@"\n')
        stand_in.chmod(0o755)
        words = [word.replace("/run/secrets", str(self.secrets)) for word in server["entrypoint"]]
        path = f"{self.scratch}:{os.environ['PATH']}"
        seen = self.output_of(*words, *server["command"], env={"PATH": path}).split()
        password = (self.secrets / "postgres-password").read_text()
        self.assertEqual(seen, [password, *server["command"]])

    def test_postgres_flags_exist(self):
        self.assert_flags_exist(self.config("postgres")["services"]["playvane"]["command"])


if __name__ == "__main__":
    main()
