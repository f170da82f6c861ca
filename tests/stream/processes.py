"""Real `backcourt` processes, and what a user would point at them."""

import json
import re
import select
import subprocess
import sysconfig
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families
from websockets.sync.client import connect

from tests.needs import TIMEOUT

BACKCOURT = Path(sysconfig.get_path("scripts"), "backcourt")

fetch = build_opener(ProxyHandler({})).open


def run(*arguments):
    return subprocess.run([BACKCOURT, *arguments], capture_output=True, text=True, timeout=TIMEOUT)


class Server(NamedTuple):
    process: subprocess.Popen
    url: str

    def socket(self, path, **options):
        url = self.url.replace("http", "ws") + path
        patient = {"open_timeout": TIMEOUT, "ping_interval": None}
        return connect(url, proxy=None, max_size=None, max_queue=None, **patient, **options)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def metric(self, name, **labels):
        with fetch(f"{self.url}/metrics", timeout=TIMEOUT) as response:
            families = text_string_to_metric_families(response.read().decode())
        samples = (sample for family in families for sample in family.samples)
        wanted = (name if name.startswith("process_") else f"backcourt_{name}", labels)
        return sum(sample.value for sample in samples if (sample.name, sample.labels) == wanted)


@contextmanager
def running(*arguments, cwd=None, port=0):
    """Start a server, wait until it is ready, and check that it stops cleanly."""
    command = [BACKCOURT, *arguments, "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as process:
        try:
            assert select.select([process.stdout], [], [], TIMEOUT)[0], "never became ready"
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())
            assert url, "ended before it was ready"
            yield Server(process, url[0])
            if process.returncode is None:
                process.terminate()
                assert process.wait(TIMEOUT) == 0
        finally:
            process.kill()


def receive(client):
    return json.loads(client.recv(TIMEOUT))


def until_ended(client):
    """Return all that a client receives up to the end of a match."""
    messages = [receive(client)]
    while messages[-1].get("phase") != "ended":
        messages.append(receive(client))
    return messages


def news(messages):
    return [message for message in messages if message["type"] not in ("frame", "snapshot")]


def eventually(condition, what=""):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, what
        time.sleep(0.05)
