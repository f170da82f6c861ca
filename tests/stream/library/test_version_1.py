"""A data folder of version 1 is imported whole, whatever interrupts that or has damaged it."""

import io
import os
import struct
import tarfile
from pathlib import Path

import pytest

from backcourt_models.tactics.model_file import decode_model
from backcourt_offline.training.archives import read_archive
from backcourt_stream.library import queries
from backcourt_stream.library.folder import open_store
from backcourt_stream.library.location import default_folder
from backcourt_stream.library.store import Store
from tests.stream.library.servers import serve, sql, stored_input
from tests.version_1 import content, match, said

LOG = "input/00000000.records"
LETTER = '{"v":1,"record":3,"reason":"not a record","bytes":4,"base64":"anVuaw=="}\n'


def old_folder(folder, *archives):
    for name in "data.tar", *archives:
        with tarfile.open(fileobj=io.BytesIO(content(name))) as archive:
            archive.extractall(folder, filter="data")
    (folder / "models").mkdir()
    (folder / "models" / f"{said()['default']['hash']}.model").write_bytes(content("default.model"))
    (folder / "dead-letters.jsonl").write_text(LETTER)
    return folder


def logged(folder):
    """Each entry of the old log with its offset, read as the manual of that version describes."""
    data, entries, offset = (folder / LOG).read_bytes(), {}, len("Backcourt input 1\n")
    while offset < len(data):
        _, length, _ = struct.unpack_from("<BII", data, offset)
        entries[offset] = data[offset + 9 : offset + 9 + length]
        offset += 9 + length
    # `replay` sends an end ahead of the start. It belongs to no match, and is not imported.
    return {offset: entry for offset, entry in entries.items() if b'"type":"end"' not in entry}


def imported(folder):
    with open_store(folder) as store:
        health = store.health()
    return [entry.data for entry in stored_input(folder)[0]], health


def files(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def test_everything_is_imported_and_nothing_is_deleted(tmp_path):
    before, entries = files(old_folder(tmp_path, "moves.tar")), logged(tmp_path)
    archived = read_archive(tmp_path)
    assert imported(tmp_path) == (list(entries.values()), None)
    assert len(read_archive(tmp_path)) == len(archived) > 0
    assert sql(tmp_path, "SELECT * FROM dead_letters") == [(3, "not a record", 4, b"junk")]
    assert sql(tmp_path, "SELECT source_id, state FROM sessions") == [(match().start.match, "open")]
    assert files(tmp_path / "version-1") | {Path("dead-letters.jsonl"): LETTER.encode()} == before


@pytest.mark.parametrize(
    "step", [(Store, "rearchive"), (Store, "save_checkpoint"), (Path, "replace"), (Path, "rename")]
)
def test_an_interrupted_import_is_done_again(tmp_path, monkeypatch, step):
    entries, real = logged(old_folder(tmp_path, "moves.tar")), getattr(*step)
    moves = len(list(tmp_path.glob("moves/*/*.move")))

    def interrupted(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(*step, interrupted)
        imported(tmp_path)
    assert imported(tmp_path) == (list(entries.values()), None)
    assert len(list(queries.archive_entries(tmp_path))) == moves
    assert not (tmp_path / "moves").exists()


@pytest.mark.parametrize("byte", [0, 1, 3, 6, 9, 200], ids=lambda byte: f"byte {byte}")
def test_a_flipped_bit_in_the_old_log_costs_nothing(tmp_path, byte):
    entries, log = logged(old_folder(tmp_path)), bytearray((tmp_path / LOG).read_bytes())
    log[list(entries)[50] + byte] ^= 4
    (tmp_path / LOG).write_bytes(log + b"\0\xff\0\0\0 half of an entry")
    assert imported(tmp_path) == (list(entries.values()), None)


def test_worse_damage_costs_only_its_entry_and_is_reported(tmp_path):
    entries, log = logged(old_folder(tmp_path)), bytearray((tmp_path / LOG).read_bytes())
    del entries[offset := list(entries)[50]]
    log[offset : offset + 300] = bytes(300)
    (tmp_path / LOG).write_bytes(log)
    kept, health = imported(tmp_path)
    assert kept == list(entries.values())
    assert health and f"Bytes {offset} to" in (tmp_path / "damage.txt").read_text()


def test_a_flipped_bit_in_the_old_checkpoint_does_not_restart_the_match(tmp_path):
    def shots(folder):
        outcome = serve(folder, match=match().start.match, model=model)
        return [each["id"] for each in outcome.messages if each["type"] == "shot"], outcome.health

    model, spoiled = decode_model(content("default.model")), old_folder(tmp_path / "spoiled")
    checkpoint = bytearray((spoiled / "checkpoint").read_bytes())
    checkpoint[len(checkpoint) // 2] ^= 1
    (spoiled / "checkpoint").write_bytes(checkpoint)
    # Version 1 took a throw of the warm-up for a shot, which a new analysis does not.
    (_, *in_play), health = shots(old_folder(tmp_path / "sound"))
    assert in_play
    assert shots(spoiled) == (in_play, health)


def test_the_default_folder_takes_over_those_of_all_ports(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    earlier = old_folder(tmp_path / "backcourt" / "9000", "moves.tar")
    latest = old_folder(tmp_path / "backcourt" / "8765")
    os.utime(latest / LOG, (1e9, 1e9))
    before, model = files(earlier), decode_model(content("default.model"))
    alone = serve(old_folder(tmp_path / "alone"), match=match().start.match, model=model)
    assert serve(default_folder(), match=match().start.match, model=model) == alone
    assert sql(default_folder(), "SELECT state FROM sessions") == [("abandoned",), ("open",)]
    assert len(read_archive(default_folder())) >= len(read_archive(earlier)) > 0
    assert files(earlier) == before
