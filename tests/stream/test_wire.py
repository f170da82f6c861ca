import json
import random
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from backcourt_models.errors import RecordError
from backcourt_models.records import (
    Frames,
    Lineup,
    MatchEnd,
    MatchStart,
    Period,
    Player,
    ScoutEvent,
    Team,
    Track,
)
from backcourt_stream.runtime import wire
from backcourt_stream.sources.frames import MAX_BLOCK

TRACKS = (Track("Füchse", "7"), Track("ball", "1"))
OTHERS = [
    MatchStart(match="m", teams=(Team("a", "A"),), roster=(Player("7", "a"),), origin="centre"),
    Period(match="m", t_ms=5, number=1, phase="start"),
    Lineup(match="m", t_ms=5, positions={"7": "PV"}),
    ScoutEvent(match="m", id="e", t_ms=5, kind="shot", outcome="goal"),
    MatchEnd(match="m"),
]


def frames(t_ms=(0, 50), value=1.0):
    return Frames("m", TRACKS, np.array(t_ms, np.int64), np.full((len(t_ms), 2, 2), value, "f4"))


def by_hand(**changes):
    one = {"t_ms": 50, "xy": [[1.5, 2], None]}
    record = {"type": "frames", "match": "m", "tracks": TRACKS, "frames": [one]}
    return json.dumps(record | changes).encode()


@pytest.mark.parametrize("record", OTHERS)
def test_a_record_comes_back_equal(record):
    assert wire.decode(wire.encode(record)) == record


def test_frames_written_by_hand():
    record = wire.decode(by_hand())
    assert (record.match, record.tracks, record.t_ms.tolist()) == ("m", TRACKS, [50])
    np.testing.assert_array_equal(record.xy, [[[1.5, 2], [np.nan, np.nan]]])


def test_the_binary_form_is_as_documented():
    heading = b'["m",[["a","7"]]]'
    data = b"\xbcF" + struct.pack("<HII", 1, len(heading), 1) + heading
    data += struct.pack("<qff", 50, 1.5, 2)
    record = wire.decode(data)
    assert (record.t_ms.tolist(), record.xy.tolist()) == ([50], [[[1.5, 2]]])
    assert wire.encode(record) == data


@given(arrays("f4", (3, 2, 2), elements=st.floats(width=32, allow_infinity=False)))
def test_both_forms_give_the_same_bits_in_the_same_kind_of_array(xy):
    sent = Frames("m", TRACKS, np.array([-50, 0, 2**53]), xy)
    binary, text = wire.decode(wire.encode(sent)), wire.decode(wire.encode_json(sent))
    assert binary.tracks is text.tracks
    assert binary.xy.tobytes() == text.xy.tobytes()
    for record in (binary, text):
        np.testing.assert_array_equal(record.xy, xy, strict=True)
        np.testing.assert_array_equal(record.t_ms, sent.t_ms, strict=True)
        assert record.xy.flags.carray and record.t_ms.flags.carray


def test_the_largest_block_of_a_replay_is_legal():
    tracks = tuple(Track("t" * 256, f"{index:0256}") for index in range(256))
    block = Frames("m", tracks, np.arange(MAX_BLOCK), np.zeros((MAX_BLOCK, 256, 2), "f4"))
    assert wire.decode(wire.encode(block)).tracks == tracks


REFUSED = [
    (b"", "not a record"),
    (b'{"type":"end","match":"\xff"}', "not a record"),
    (b'{"x":' + b"[" * 100_000, "not a record"),
    (b'{"type":"goal","match":"m"}', "goal"),
    (b'{"type":"end"}', "match"),
    (b'{"type":"end","match":""}', "empty"),
    (b'{"v":2,"type":"new"}', "version"),
    (b'{"type":"end","match":"m","t_ms":9223372036854775808}', "beyond"),
    (b" " * 1_000_001, "over 1,000,000"),
    (wire.encode(Lineup(match="m", t_ms=0, positions={"x" * 257: "PV"})), "256 characters"),
    (by_hand(match="m" * 257), "256 characters"),
    (by_hand(tracks=[["a", str(index)] for index in range(257)]), "257 entries"),
    (by_hand(tracks=[["a", "7"], ["a", "7"]]), "twice"),
    (by_hand(tracks=[["a", "7"]]), "2 places for 1 tracks"),
    (by_hand(frames=[]), "no frames"),
    (by_hand(frames=[{"t_ms": 2**63, "xy": [None, None]}]), "beyond"),
    (by_hand(frames=[{"t_ms": 0, "xy": [[1e300, 0], None]}]), "infinite"),
    (wire.encode(frames(value=np.inf)), "infinite"),
    (wire.encode(frames(t_ms=(50, 0))), "ascend"),
    (wire.encode(frames(t_ms=(-(2**63), 0))), "beyond"),
    (wire.encode(frames())[:-1], "bytes"),
    (wire.encode(frames())[:5], "cut short"),
]


@pytest.mark.parametrize(("data", "reason"), REFUSED, ids=[reason for _, reason in REFUSED])
def test_a_bad_record_is_refused_with_its_reason(data, reason):
    with pytest.raises(RecordError, match=reason):
        wire.decode(data)


def test_damage_gives_a_sound_record_or_a_record_error():
    rng = random.Random(1)
    sound = [*map(wire.encode, [*OTHERS, frames()]), by_hand()]
    survivors = 0
    for _ in range(10_000):
        data = bytearray(rng.choice(sound))
        at = rng.randrange(len(data))
        data[at : at + rng.randrange(3)] = rng.randbytes(rng.randrange(3))
        with suppress(RecordError):
            once = wire.encode(wire.decode(bytes(data)))
            survivors += 1
            assert wire.encode(wire.decode(once)) == once
    assert 0 < survivors < 5000


def test_the_manuals_example_is_valid():
    manual = (Path(__file__).parents[2] / "docs/reference/records.md").read_text(encoding="utf-8")
    example = manual.split("```json\n")[1].split("```")[0]
    kinds = [type(wire.decode(line.encode())) for line in example.splitlines()]
    assert kinds == [MatchStart, Frames, ScoutEvent, MatchEnd]
