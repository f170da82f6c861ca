"""`backcourt ingest` as a real process, with real servers, a real broker and real crashes."""

import json
import re
import shutil
import socket
import subprocess
import uuid
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import partial

import msgspec
import pytest

from backcourt_offline.analysis import analyze
from backcourt_stream.sources.matches import read_matches
from tests.needs import TIMEOUT
from tests.ports import spare_port
from tests.stream.processes import BACKCOURT, news, receive, run, running, until_ended


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture(scope="module")
def expected(played):
    return json.loads(msgspec.json.encode(list(analyze(read_matches(played.folder)[0]))))


@pytest.fixture
def scout(played, tmp_path):
    """Saves the timeline as far as a part of the positions reaches, and returns that part."""
    document = json.loads((played.folder / "events.json").read_text())
    file = tmp_path / "derby" / "events.json"

    def save(part, *, last=False):
        now = datetime.fromtimestamp(end_of(part) / 1000, UTC)
        known = [e for e in document["timeline"] if last or datetime.fromisoformat(e["time"]) < now]
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(document | {"timeline": known}))
        return part

    save.options = ["--events", file, "--lineup", played.folder / "lineup.csv"]
    return save


@contextmanager
def ingesting(*arguments):
    """Run the command, and kill -9 it at the end."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([BACKCOURT, "ingest", *arguments], bufsize=0, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def thirds(played):
    """The positions in three parts, each cut within a row and between two whole seconds."""
    data = played.header + b"".join(played.rows)
    cuts = [
        re.compile(rb"\n\d+500;...").search(data, len(data) * part // 3).end() for part in (1, 2)
    ]
    return data[: cuts[0]], data[cuts[0] : cuts[1]], data[cuts[1] :]


def append(file, data):
    with file.open("ab") as opened:
        opened.write(data)


def end_of(part):
    return int(part.splitlines()[-2].split(b";")[0])


def until_shown(client, part):
    """All that a client receives until the picture nears the end of that part of the file."""
    t_ms, messages = end_of(part) - 500, [receive(client)]
    while messages[-1]["type"] != "frame" or messages[-1]["t_ms"] < t_ms:
        messages.append(receive(client))
    return messages


def until_said(process, words):
    assert any(words in line for line in process.stderr)


def assert_once(heard, expected):
    assert news(heard) == expected
    assert sum(message["type"] == "snapshot" for message in heard) <= 1


def test_a_folder_that_fills_up_across_kills(played, expected, scout, tmp_path):
    folder, (first, second, third) = tmp_path / "derby", thirds(played)
    with running("serve") as server, server.socket("/feed?match=derby") as client:
        command = [folder, "--to", server.url]
        with ingesting(*command) as process:
            until_said(process, b"waiting")
            again = run("ingest", *command)
            assert again.returncode == 1
            assert "another `ingest`" in again.stderr
            scout(first)
            shutil.copy(played.folder / "lineup.csv", folder)
            append(folder / "first half.csv", first)
            heard = until_shown(client, first)
            append(folder / "first half.csv", scout(second))
            heard.append(receive(client))  # so that it dies in the middle of sending
        with ingesting(*command) as process:
            heard += until_shown(client, second)
            process.terminate()
            assert b"stays open" in process.communicate(timeout=TIMEOUT)[0]
            assert process.returncode == 0
        rest, _, third = scout(third, last=True).partition(b"\n")
        append(folder / "first half.csv", rest + b"\n")
        append(folder / "second half.csv", played.header + third)
        assert run("ingest", *command, "--end-after", "0").returncode == 0
        assert_once(heard + until_ended(client), expected)

        records = server.metric("records_total")
        assert "--afresh" in run("ingest", *command, "--end-after", "0").stderr
        assert server.metric("records_total") == records
        run("ingest", *command, "--end-after", "0", "--afresh")
        assert news(until_ended(client)) == expected


def test_standard_input_across_a_kill_and_a_servers_crash(played, expected, scout, tmp_path):
    first, second, third = thirds(played)
    serve = partial(running, "serve", "--data", tmp_path / "data", port=spare_port())
    with ExitStack() as stack:
        server = stack.enter_context(serve())
        command = ["-", "--match", "derby", "--to", server.url, *scout.options]
        with server.socket("/feed?match=derby") as client, ingesting(*command) as process:
            process.stdin.write(scout(first))
            heard = until_shown(client, first)
        assert news(heard) == expected[: len(news(heard))]
        server.kill()

        # This source begins again from its top, and nobody is there to send it to.
        scout(second)
        process = stack.enter_context(ingesting(*command))
        process.stdin.write(first + second)
        until_said(process, b"trying again")
        stack.enter_context(serve())
        with server.socket("/feed?match=derby") as client:
            later = until_shown(client, second)
            process.communicate(scout(third, last=True), TIMEOUT)
            later += until_ended(client)
        assert process.returncode == 0

    snapshot, *_ = later
    assert all(message in expected for message in snapshot["messages"])
    assert all(m in snapshot["messages"] for m in news(heard) if m["type"] == "pass")
    assert_once(later, expected[-len(news(later)) :])


def test_over_kafka_across_a_kill_and_a_brokers_restart(broker, played, expected, scout, tmp_path):
    file, (first, second, third) = tmp_path / "derby.csv", thirds(played)
    prefix = ["--topic-prefix", f"test-{uuid.uuid4().hex[:12]}"]
    command = [file, "--to", f"kafka://{broker.address}", *prefix, *scout.options]
    options = ["--kafka", broker.address, *prefix]
    with (
        running("feed", *options) as feed,
        running("worker", *options),
        feed.socket("/feed?match=derby") as client,
    ):
        with ingesting(*command):
            append(file, scout(first))
            heard = until_shown(client, first)
            broker.stop()
            append(file, scout(second))
            broker.start()
            heard += until_shown(client, second)
        append(file, scout(third, last=True))
        assert run("ingest", *command, "--end-after", "0").returncode == 0
        assert_once(heard + until_ended(client), expected)


@pytest.mark.parametrize(
    ("content", "to", "cause"),
    [
        (b"when,who\n" + b"1,2\n" * 60, "ws", "no column 't_ms'"),
        (b"t_ms,x,y\n" + b"1,2,3\n" * 60, "ws", "no column 'team'"),
        (b"\x1f\x8b packed", "ws", "only plain CSV"),
        (b"", "ftp", "cannot send to"),
    ],
)
def test_what_cannot_work_stops_with_its_cause(tmp_path, content, to, cause):
    (tmp_path / "bad.csv").write_bytes(content)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
        done = run("ingest", tmp_path / "bad.csv", "--to", f"{to}://127.0.0.1:{port}")
    assert done.returncode == 1
    assert cause in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
