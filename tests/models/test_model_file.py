import errno
import hashlib
import os
import pickle
import struct
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from backcourt_models.errors import ModelError
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.model_file import (
    MAGIC,
    MAX_BYTES,
    VERSION,
    decode_model,
    encode_model,
    load_model,
    save_model,
)
from backcourt_offline.training import train
from tests.moves import synthetic_moves


@pytest.fixture(scope="module")
def model():
    return train(synthetic_moves(30, plays=2), sport=HANDBALL)


def framed(content, version=VERSION):
    digest = hashlib.sha256(content).digest()
    return MAGIC + struct.pack("<IQ", version, len(content)) + digest + content


def test_round_trip(model, tmp_path):
    save_model(model, tmp_path / "m")
    loaded = load_model(tmp_path / "m")
    assert loaded == model
    assert encode_model(loaded) == (tmp_path / "m").read_bytes()
    assert loaded.hash == model.hash == encode_model(model)[28:36].hex()
    assert list(tmp_path.iterdir()) == [tmp_path / "m"]


@given(st.floats(0, 1, exclude_max=True))
def test_any_cut_or_flipped_bit_is_noticed(model, share):
    data = bytearray(encode_model(model))
    place = 1 + int(share**4 * (len(data) - 1))  # often in the header
    with pytest.raises(ModelError, match="truncated"):
        decode_model(bytes(data[:place]))
    data[place] ^= 1
    with pytest.raises(ModelError):
        decode_model(bytes(data))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a Backcourt model"),
        (pickle.dumps({}), "not a Backcourt model"),
        (framed(b"", version=VERSION + 1), "newer Backcourt"),
        (framed(b"\xc1"), "damaged"),
        (framed(b"\xc1", version=1), "damaged"),
        (None, "No such file"),
    ],
)
def test_other_files_are_named_with_their_fault(tmp_path, data, cause):
    if data is not None:
        (tmp_path / "club.model").write_bytes(data)
    with pytest.raises(ModelError, match=f"club.model.*{cause}"):
        load_model(tmp_path / "club.model")


@pytest.mark.parametrize(
    "fault", [{"moves": []}, {"sport_name": "curling"}, {"sport_name": "basketball"}]
)
def test_content_that_contradicts_itself_is_refused(model, fault):
    with pytest.raises(ModelError, match="damaged"):
        decode_model(framed(msgspec.msgpack.encode(msgspec.structs.asdict(model) | fault)))


def test_an_oversized_file_is_refused(tmp_path):
    with (tmp_path / "m").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(ModelError, match="too large"):
        load_model(tmp_path / "m")


def test_a_failed_write_leaves_the_old_model(model, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    save_model(model, tmp_path / "m")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(ModelError, match="No space left"):
        save_model(msgspec.structs.replace(model, method="another"), tmp_path / "m")
    assert load_model(tmp_path / "m") == model
    assert list(tmp_path.iterdir()) == [tmp_path / "m"]


def test_replacing_keeps_links_and_permissions(model, tmp_path):
    (tmp_path / "m").touch(0o600)
    (tmp_path / "current").symlink_to("m")
    save_model(model, tmp_path / "current")
    assert load_model(tmp_path / "m") == model
    assert (tmp_path / "m").stat().st_mode & 0o777 == 0o600


def test_recognising_needs_no_scikit_learn(model, tmp_path):
    save_model(model, tmp_path / "m")
    script = (
        "import sys; sys.modules.update(sklearn=None)\n"  # importing it now fails
        "from backcourt_models.tactics.model_file import load_model\n"
        "model = load_model(sys.argv[1])\n"
        "move = model.move_of('offence', model.offence.tactics[0].representative)\n"
        "print(model.recognise(move, 'offence').tactic)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path / "m"]) == b"O1\n"
