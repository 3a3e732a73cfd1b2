"""Lints and renders deploy/helm/playvane in both modes, and starts a server as the pod would."""

import secrets
import shutil

from support import DEPLOY, GROUP, USER, DeployTest, main, run, skip

if not shutil.which("helm"):
    skip("helm is not installed")
try:
    import yaml
except ImportError:
    skip("python3-yaml is not installed")

CHART = DEPLOY / "helm/playvane"
SQLITE = ["image.repository=playvane", "image.tag=v1", "adminKey.secretName=a", "tls.secretName=t"]
POSTGRES = [*SQLITE, "mode=postgres", "postgres.secretName=db"]
PROXY = ["tls.secretName=", "tls.behindProxy=true"]
MONITOR = ["serviceMonitor.enabled=true", "serviceMonitor.secretName=m"]
EXTRAS = [
    *PROXY,
    *MONITOR,
    "image.pullSecrets={pull}",
    "extraArgs={--idle-timeout=1h}",
    "extraEnv[0].name=PGSSLROOTCERT,extraEnv[0].value=/ca/ca.crt",
    "extraVolumes[0].name=ca,extraVolumes[0].secret.secretName=ca",
    "extraVolumeMounts[0].name=ca,extraVolumeMounts[0].mountPath=/ca",
    "podAnnotations.team=live,service.annotations.team=live,nodeSelector.disk=ssd",
    "tolerations[0].operator=Exists",
]


def flags(values):
    return [f"--set={value}" for value in values]


def workload_of(objects):
    return objects.get("StatefulSet") or objects["Deployment"]


def pod_of(objects):
    return workload_of(objects)["spec"]["template"]["spec"]


def container_of(objects):
    (container,) = pod_of(objects)["containers"]
    return container


class HelmTest(DeployTest):
    def render(self, *values, release="live"):
        text = self.output_of("helm", "template", release, CHART, *flags(values))
        return {each["kind"]: each for each in yaml.safe_load_all(text) if each}

    def test_lint(self):
        for values in (SQLITE, POSTGRES, SQLITE + EXTRAS, POSTGRES + EXTRAS):
            self.output_of("helm", "lint", "--strict", CHART, *flags(values))

    def test_pods_are_confined_as_the_images_user(self):
        for values in (SQLITE, POSTGRES):
            objects = self.render(*values)
            pod = pod_of(objects)
            self.assertFalse(pod["automountServiceAccountToken"])
            self.assertTrue(pod["securityContext"]["runAsNonRoot"])
            self.assertEqual(pod["securityContext"]["runAsUser"], USER)
            self.assertEqual(pod["securityContext"]["fsGroup"], GROUP)
            modes = [each["secret"]["defaultMode"] for each in pod["volumes"] if "secret" in each]
            self.assertEqual(modes, [0o440, 0o440])
            self.assertEqual(
                container_of(objects)["securityContext"],
                {
                    "allowPrivilegeEscalation": False,
                    "readOnlyRootFilesystem": True,
                    "capabilities": {"drop": ["ALL"]},
                },
            )

    def test_the_service_and_the_budget_select_the_pods(self):
        for values in (SQLITE, POSTGRES):
            objects = self.render(*values)
            labels = workload_of(objects)["spec"]["template"]["metadata"]["labels"]
            service, budget = objects["Service"]["spec"], objects["PodDisruptionBudget"]["spec"]
            self.assertEqual(workload_of(objects)["spec"]["selector"]["matchLabels"], labels)
            self.assertEqual(service["selector"], labels)
            self.assertEqual(budget["selector"]["matchLabels"], labels)
            self.assertEqual(budget["maxUnavailable"], 1)
            self.assertEqual(service["type"], "ClusterIP")
            self.assertEqual([port["targetPort"] for port in service["ports"]], ["grpc", "http"])

    def test_sqlite_is_one_server_with_a_volume(self):
        objects = self.render(*SQLITE)
        self.assertCountEqual(objects, ["StatefulSet", "Service", "PodDisruptionBudget"])
        spec = objects["StatefulSet"]["spec"]
        self.assertEqual(spec["replicas"], 1)
        name = spec["volumeClaimTemplates"][0]["metadata"]["name"]
        container = container_of(objects)
        (path,) = [each["mountPath"] for each in container["volumeMounts"] if each["name"] == name]
        self.assertIn(f"--db={path}/playvane.db", container["args"])
        self.assertEqual(workload_of(self.render(*SQLITE, "replicas=0"))["spec"]["replicas"], 0)

    def test_postgres_rolls_without_losing_a_server(self):
        objects = self.render(*POSTGRES)
        self.assertCountEqual(objects, ["Deployment", "Service", "PodDisruptionBudget"])
        spec, pod = objects["Deployment"]["spec"], pod_of(objects)
        self.assertEqual(spec["replicas"], 3)
        self.assertEqual(spec["strategy"]["rollingUpdate"], {"maxSurge": 1, "maxUnavailable": 0})
        self.assertEqual(len(pod["topologySpreadConstraints"]), 2)
        _, seconds = container_of(objects)["lifecycle"]["preStop"]["exec"]["command"]
        self.assertGreaterEqual(pod["terminationGracePeriodSeconds"] - int(seconds), 30)

    def test_postgres_takes_its_uri_from_the_secret_and_advertises_the_pod(self):
        container = container_of(self.render(*POSTGRES))
        sources = {each["name"]: each["valueFrom"] for each in container["env"]}
        self.assertEqual(sources["PLAYVANE_DB"], {"secretKeyRef": {"name": "db", "key": "uri"}})
        self.assertEqual(sources["POD_IP"], {"fieldRef": {"fieldPath": "status.podIP"}})
        self.assertNotIn("--db", " ".join(container["args"]))
        self.assertIn("--peer=0.0.0.0:7472", container["args"])
        self.assertIn("--advertise=$(POD_IP):7472", container["args"])
        arguments = container_of(self.render(*POSTGRES, "ipFamily=IPv6"))["args"]
        self.assertIn("--advertise=[$(POD_IP)]:7472", arguments)
        self.assertNotIn("0.0.0.0", " ".join(arguments))

    def test_postgres_flags_exist(self):
        self.assert_flags_exist(container_of(self.render(*POSTGRES))["args"])

    def test_extras_reach_the_pod(self):
        for values in (SQLITE, POSTGRES):
            objects = self.render(*values, *EXTRAS)
            pod, container = pod_of(objects), container_of(objects)
            self.assertIn("--behind-tls-proxy", container["args"])
            self.assertEqual(container["args"][-1], "--idle-timeout=1h")
            self.assertEqual(container["env"][-1]["name"], "PGSSLROOTCERT")
            self.assertEqual(container["volumeMounts"][-1]["name"], pod["volumes"][-1]["name"])
            self.assertEqual(pod["imagePullSecrets"], [{"name": "pull"}])
            self.assertEqual(pod["nodeSelector"], {"disk": "ssd"})
            self.assertEqual(pod["tolerations"], [{"operator": "Exists"}])

    def test_the_monitor_has_a_key_and_the_job_that_the_alerts_name(self):
        objects = self.render(*POSTGRES, *MONITOR, "serviceMonitor.tlsConfig.serverName=playvane")
        monitor = objects["ServiceMonitor"]["spec"]
        self.assertEqual(objects["Service"]["metadata"]["labels"][monitor["jobLabel"]], "playvane")
        (endpoint,) = monitor["endpoints"]
        self.assertEqual(endpoint["scheme"], "https")
        self.assertEqual(endpoint["authorization"]["credentials"], {"name": "m", "key": "key"})

    def test_the_longest_release_name_fits(self):
        name = workload_of(self.render(*SQLITE, release="a" * 53))["metadata"]["name"]
        self.assertLessEqual(len(name), 52)

    def test_bad_values_are_refused_by_name(self):
        for values, message in (
            ([], "image.repository"),
            ([*SQLITE, "adminKey.secretName="], "adminKey.secretName"),
            ([*SQLITE, "tls.secretName="], "tls.behindProxy"),
            ([*POSTGRES, "tls.behindProxy=true"], "not both"),
            ([*SQLITE, "replicas=2"], "runs one server"),
            ([*SQLITE, "postgres.secretName=db"], "but mode is sqlite"),
            ([*SQLITE, "mode=postgres"], "postgres.secretName"),
            ([*SQLITE, "mode=mysql"], "mode"),
            ([*POSTGRES, "replicaCount=2"], "replicaCount"),
            ([*POSTGRES, "postgres.lease=soon"], "lease"),
            ([*POSTGRES, "preStopSeconds=31"], "at least 30 more"),
            ([*POSTGRES, "service.grpcPort=7471"], "must differ"),
            ([*POSTGRES, "serviceMonitor.enabled=true"], "read-only key"),
            ([*POSTGRES, *MONITOR], "serverName"),
        ):
            with self.subTest(message):
                result = run("helm", "template", "live", CHART, *flags(values))
                self.assertNotEqual(result.returncode, 0)
                self.assertIn(message, result.stderr)

    def check_probes(self, values):
        container = container_of(self.render(*values))
        mounts = {}
        for mount in container["volumeMounts"]:
            mounts[mount["name"]] = self.scratch / mount["mountPath"].lstrip("/")
            mounts[mount["name"]].mkdir(parents=True)
        (mounts["admin-key"] / "key").write_text(secrets.token_hex(32))
        if "tls" in mounts:
            request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=playvane".split()
            self.output_of(*request, "-keyout", "tls.key", "-out", "tls.crt", cwd=mounts["tls"])
        _, http = self.serve(container["args"])
        for name, path in (
            ("startup", "healthz"),
            ("liveness", "healthz"),
            ("readiness", "readyz"),
        ):
            probe = container[f"{name}Probe"]["httpGet"]
            self.assertEqual((probe["port"], probe["path"]), ("http", f"/{path}"))
            # The kubelet sends no key, and does not verify the certificate.
            url = f"{probe['scheme']}://{http}{probe['path']}"
            self.assertEqual(self.status_of(url, "--insecure"), 200)

    def test_a_server_with_tls_answers_its_probes(self):
        self.check_probes(SQLITE)

    def test_a_server_behind_a_proxy_answers_its_probes(self):
        self.check_probes(SQLITE + PROXY)


if __name__ == "__main__":
    main()
