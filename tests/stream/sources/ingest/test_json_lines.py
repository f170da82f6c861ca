"""Positions as JSON lines give the frames that the same rows give as CSV."""

import json
import shutil
import subprocess
from contextlib import ExitStack
from itertools import groupby

import numpy as np
import pytest

from backcourt_models.errors import InputError
from backcourt_offline.analysis import analyze
from backcourt_stream.sources.matches import read_matches
from tests.needs import TIMEOUT, unavailable
from tests.ports import spare_port
from tests.stream.matchday import plain, renamed
from tests.stream.processes import BACKCOURT, news, until_ended
from tests.stream.sources.ingest.test_follower import assert_as_read, drill, in_pieces

ROWS = drill(0, 4000)


def objects(rows=ROWS):
    for row in rows:
        t_ms, team, player, x, y, sensor = row.decode().strip().split(",")
        place = {"x": float(x), "y": float(y)} if x else {}
        yield {"t_ms": int(t_ms), "team": team, "player": int(player), **place, "sensor id": sensor}


def frames():
    return [list(rows) for _, rows in groupby(objects(), lambda row: row["t_ms"])]


def lines(messages, form="{}\n"):
    return "".join(form.format(json.dumps(message)) for message in messages).encode()


def without(row, *keys):
    return {key: value for key, value in row.items() if key not in keys}


def in_centimetres(row):
    return without(row, "x", "y") | {"x in cm": 100 * row["x"], "Y (cm)": 100 * row["y"]}


FORMS = {
    "a row a line": lambda: lines(objects()),
    "a frame a line": lambda: lines(frames()),
    "a shared time": lambda: lines(
        {"t_ms": rows[0]["t_ms"], "objects": [without(row, "t_ms") for row in rows]}
        for rows in frames()
    ),
    "wrapped": lambda: lines({"type": "position", "data": row} for row in objects()),
    "text for numbers": lambda: lines({k: str(v) for k, v in row.items()} for row in objects()),
    "keys in any order": lambda: lines(
        dict(reversed(row.items())) if row["player"] % 2 else row for row in objects()
    ),
    "seconds": lambda: lines(
        without(row, "t_ms") | {"time": row["t_ms"] / 1000} for row in objects()
    ),
    "topics, and Windows": lambda: b"\xef\xbb\xbf" + lines(objects(), "hall/1 {}\r\n\r\n"),
    "commas between": lambda: lines(objects(), "{},\n"),
    "carriage returns": lambda: lines(objects(), "{}\r"),
    "a banner, and no last break": lambda: b"Connected\n" + lines(objects()).strip(),
}


@pytest.fixture
def piped(live):
    """Writes to the one file that is followed, as standard input is copied."""
    folder, live.path = live.path, live.path / "positions.csv"
    live.restart()
    live.path = folder
    return live


@pytest.mark.parametrize("form", FORMS)
def test_any_usual_form_is_read_however_it_is_cut(piped, tmp_path, form):
    in_pieces(piped, FORMS[form](), 20_000)
    assert_as_read(piped.finished(), tmp_path, ROWS)


def test_each_line_has_the_unit_of_its_own_keys(piped):
    rows = list(objects())
    piped.write(lines([*rows[:300], *map(in_centimetres, rows[300:])]))
    np.testing.assert_allclose(piped.finished().xy[..., 0].ravel(), [r["x"] for r in rows], 1e-6)


def test_unseen_objects_and_bad_lines_cost_only_themselves(piped, tmp_path, caplog):
    rows, sent = list(ROWS), list(objects())
    for at, place in enumerate([{}, {"x": None, "y": None}, {"x": np.nan, "y": np.nan}], 400):
        sent[at] = without(sent[at], "x", "y") | place
        cells = rows[at].split(b",")
        rows[at] = b",".join([*cells[:3], b"", b"", cells[5]])
    bad = [b'{"t_ms": 2500, "te', b'{"beat": 1}', b'{"a":' * 100_000, b'{"team": "\xff"}', b""]
    piped.write(lines(sent[:500]) + b"\n".join(bad) + lines(sent[500:]))
    assert_as_read(piped.finished(), tmp_path, rows)
    assert "line 501: not JSON" in caplog.text
    assert "line 502: no key 't_ms'" in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lines(without(row, "x") | {"along": 1} for row in objects()), "no key 'x'"),
        (lines(without(row, "team") for row in objects()), "no key 'team'"),
        (json.dumps(list(objects()), indent=2).encode(), "one whole message a line"),
    ],
    ids=["x", "team", "indented"],
)
def test_what_cannot_be_read_stops_with_its_cause(piped, content, cause):
    with pytest.raises(InputError, match=cause):
        piped.write(content * 15)


def test_mosquitto_sub_is_the_whole_bridge(played, served, tmp_path):
    if not (shutil.which("mosquitto") and shutil.which("mosquitto_sub")):
        unavailable("no Mosquitto")
    names = played.header.decode().strip().split(";")
    rows = (dict(zip(names, row.decode().strip().split(";"), strict=True)) for row in played.rows)
    messages = [list(own) for _, own in groupby(rows, lambda row: row["ts in ms"])]
    port = spare_port()
    (config := tmp_path / "mosquitto.conf").write_text(
        f"listener {port} 127.0.0.1\nallow_anonymous true\nmax_queued_messages 0\n"
        "log_type information\nlog_type subscribe\n"
    )
    topic = ["-h", "127.0.0.1", "-p", str(port), "-t", "hall/positions", "-q", "1"]
    with ExitStack() as stack:

        def start(*command, **pipes):
            process = stack.enter_context(subprocess.Popen(command, **pipes))
            stack.callback(process.kill)
            return process

        client = stack.enter_context(served.socket("/feed?match=mqtt"))
        broker = start("mosquitto", "-c", config, stderr=subprocess.PIPE)
        assert any(b"running" in line for line in broker.stderr)
        bridge = start("mosquitto_sub", *topic, "-C", str(len(messages)), stdout=subprocess.PIPE)
        options = ["--match", "mqtt", "--to", served.url, "--state", tmp_path]
        ingest = start(BACKCOURT, "ingest", "-", *options, stdin=bridge.stdout)
        assert any(b"hall/positions" in line for line in broker.stderr)
        publish = ["mosquitto_pub", *topic, "-l"]
        subprocess.run(publish, input=lines(messages), check=True, timeout=TIMEOUT)
        assert ingest.wait(TIMEOUT) == 0
        heard = news(until_ended(client))
    assert heard == plain(
        analyze(renamed(read_matches(played.folder / "positions.csv")[0], "mqtt"))
    )
