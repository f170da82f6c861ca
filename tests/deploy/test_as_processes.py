"""The compose file's own commands and settings, run as processes for want of Docker.

Only addresses and paths are changed: each service listens on a free port of 127.0.0.1.
"""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import ExitStack, closing, suppress
from functools import partial
from types import SimpleNamespace
from urllib.error import URLError
from urllib.parse import urlencode

import pytest
import yaml
from kafka import KafkaProducer
from websockets.exceptions import InvalidStatus

from backcourt_models.tactics.model_file import load_model
from backcourt_stream.library.library import Library
from tests.broker import Broker, BrokerError
from tests.deploy.compose import (
    PROMETHEUS,
    alerts,
    dashboard_queries,
    need,
    new_secrets,
    services,
)
from tests.needs import TIMEOUT, unavailable
from tests.ports import spare_port
from tests.stream.api.club import ask
from tests.stream.processes import BACKCOURT, Server, eventually, fetch, until_ended

SMALL = {"FIRST_MATCHES": "2", "MATCH_MINUTES": "10", "DEMO_SPEED": "0", "RETRAIN_SECONDS": "1"}


class Host:
    """Stands in for Docker's network and volumes."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        self.secrets = new_secrets(folder)
        self.services = services(self.secrets | SMALL)
        listeners = "9092", "9093", "19092", "worker", "feed", "prometheus"
        self.ports = {name: spare_port() for name in listeners}
        self.paths = {
            "/var/lib/kafka/data": folder / "kafka",
            "/etc/prometheus": folder / "etc",
            "/prometheus": folder / "tsdb",
            "/tmp/token": folder / "token",
        }

    def local(self, text, service=None):
        text = re.sub(r"0\.0\.0\.0|\bkafka(?=:\d)", "127.0.0.1", text).replace("$$", "$")
        ports = self.ports | {"8765": self.ports.get(service)}
        words = "|".join(
            [r"\b(?:9092|9093|19092|8765)\b", *(rf"(?<!\w){path}" for path in self.paths)]
        )
        return re.sub(words, lambda found: str((ports | self.paths)[found[0]]), text)

    def environment(self, service):
        settings = self.services[service].get("environment", {})
        # Secrets are hexadecimal, and so may look like a port.
        return {k: v if "TOKEN" in k else self.local(v, service) for k, v in settings.items()}

    def start(self, service, words=None):
        command = [self.local(word, service) for word in words or self.services[service]["command"]]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("BACKCOURT_")}
        path = {"PATH": f"{BACKCOURT.parent}{os.pathsep}{os.environ['PATH']}", "no_proxy": "*"}
        with (self.folder / f"{service}.log").open("ab") as log:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=inherited | path | self.environment(service),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._stack.callback(self.stop, process)
        return process

    def stop(self, process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)  # the group is that of its own session
            process.wait()

    def log(self, service):
        return (self.folder / f"{service}.log").read_text()

    def complete(self, service):
        assert self.start(service).wait(TIMEOUT) == 0, self.log(service)

    def healthy(self, service):
        _, *check = self.services[service]["healthcheck"]["test"]
        return self.start(service, check).wait(TIMEOUT) == 0

    def serve(self, service):
        process = self.start(service)
        eventually(lambda: "Ready" in self.log(service) or process.poll() is not None)
        assert self.healthy(service), self.log(service)
        return Server(process, f"http://127.0.0.1:{self.ports[service]}")

    def start_kafka(self):
        """The image turns KAFKA_LOG_DIRS into log.dirs, and so on."""
        settings = "".join(
            f"{name.removeprefix('KAFKA_').lower().replace('_', '.')}={value}\n"
            for name, value in self.environment("kafka").items()
        )
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("tests.broker.SETTINGS", settings + "log.cleaner.enable=false\n")
            try:
                self._stack.enter_context(Broker(self.folder))
            except BrokerError as error:
                unavailable(str(error))
        assert self.healthy("kafka")

    def start_prometheus(self):
        need("prometheus")
        file = shutil.copytree(PROMETHEUS, self.folder / "etc") / "prometheus.yml"
        config = yaml.safe_load(file.read_text())
        for job in config["scrape_configs"]:
            (found,) = job.pop("dns_sd_configs")
            (service,) = found["names"]
            job["static_configs"] = [
                {"targets": [self.local(f"127.0.0.1:{found['port']}", service)]}
            ]
            job["authorization"] = {k: self.local(v) for k, v in job["authorization"].items()}
        file.write_text(yaml.safe_dump(config))
        *shell, script = self.services["prometheus"]["entrypoint"]
        address = f"127.0.0.1:{self.ports['prometheus']}"
        self.start("prometheus", [*shell, f"{script.rstrip()} --web.listen-address={address}"])

    def query(self, expression):
        url = f"http://127.0.0.1:{self.ports['prometheus']}/api/v1/query"
        with fetch(f"{url}?{urlencode({'query': expression})}", timeout=TIMEOUT) as answer:
            return json.load(answer)["data"]["result"]


@pytest.fixture(scope="module")
def up(tmp_path_factory):
    """All of it, after the demo."""
    with ExitStack() as stack:
        host = Host(tmp_path_factory.mktemp("compose"), stack)
        first_model = host.start("first-model")
        host.start_kafka()
        assert first_model.wait(TIMEOUT) == 0, host.log("first-model")
        host.serve("worker")
        feed = host.serve("feed")
        host.start_prometheus()
        with feed.socket(f"/feed?token={host.secrets['BACKCOURT_BENCH_TOKEN']}") as client:
            host.complete("demo")
            heard = until_ended(client)
        yield SimpleNamespace(host=host, feed=feed, heard=heard, model=host.folder / "club.model")


def test_the_demo_reaches_the_bench_with_the_first_model(up):
    models = {message["model"] for message in up.heard if message["type"] == "recognition"}
    assert models == {load_model(up.model).hash}
    with pytest.raises(InvalidStatus, match="403"):
        up.feed.socket("/feed").__enter__()


def test_the_qr_code_holds_the_published_address_and_says_that_no_tablet_reaches_it(up):
    token = up.host.secrets["BACKCOURT_BENCH_TOKEN"]
    _, invitation = ask(up.feed.url, "invitation", token=token, origin="http://localhost:8765")
    assert (invitation["address"], invitation["reachable"]) == (up.feed.url, False)


def test_the_feed_keeps_the_demo_in_its_volume(up):
    assert "library:/data/library" in str(up.host.services["feed"]["volumes"])
    eventually(Library(up.host.folder / "library").matches)


def test_a_model_that_is_there_is_kept(up):
    before = up.model.stat()
    up.host.complete("first-model")
    assert up.model.stat().st_mtime_ns == before.st_mtime_ns


def test_alerts_and_dashboard_name_only_series_that_prometheus_gets(up):
    host = up.host
    # A match's series last only while it is open. This goes through the port for the host.
    with closing(KafkaProducer(bootstrap_servers=host.local("127.0.0.1:9092"))) as vendor:
        vendor.send("backcourt.input", b'{"type": "start", "match": "m"}', b"m").get(TIMEOUT)

    def scraped():
        with suppress(URLError):
            return host.query("backcourt_tracking_frames_total") and host.query("backcourt_clients")

    eventually(scraped)
    for expression in [*alerts().values(), *dashboard_queries()]:
        host.query(expression)  # an invalid one is answered with 400
        grouped = re.findall(r"by \((\w+)\) \([\w(]*?(backcourt_\w+)", expression)
        selected = re.findall(r"\b(?:backcourt_\w+|process_\w+|up)\b(?:{.*?})?", expression)
        for series in selected + [f'{name}{{{label}!=""}}' for label, name in grouped]:
            # The worker and the feed are scraped at different times.
            eventually(partial(host.query, series.replace('hash="none"', 'hash!=""')), series)


def test_retraining_finds_the_archive_and_leaves_a_whole_model(up):
    host = up.host
    loop = host.start("retrain")
    eventually(
        lambda: re.search(r"^backcourt: |club\.model|Usage|Traceback", host.log("retrain"), re.M)
    )
    assert loop.poll() is None
    host.stop(loop)
    assert not re.search("Usage|Traceback|No such file|cannot use Kafka", host.log("retrain"))
    assert load_model(up.model).simulated
