"""`serve` goes on from its data folder, whatever has happened to it."""

import asyncio
import random
import shutil
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from backcourt_models.errors import TransportError
from backcourt_models.records import MatchEnd
from backcourt_models.tactics import naming
from backcourt_models.tactics.model_file import decode_model, encode_model
from backcourt_offline.analysis import cut_match
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training.archives import read_archive
from backcourt_stream.library import queries, salvage, schema
from backcourt_stream.library.checksums import verified, with_checksums
from backcourt_stream.library.chunks import Chunk
from backcourt_stream.library.folder import open_store
from backcourt_stream.library.schema import DATABASE
from backcourt_stream.runtime import control_records, embedded_server, wire
from backcourt_stream.runtime.serve import serving
from tests.stream.library.servers import dead_letters, serve, sql, stored_input
from tests.stream.matchday import renamed
from tests.version_1 import content

play = partial(serve, match="m")


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """A match in two halves, how it ends undisturbed, and a folder stopped after the first."""
    recording = renamed(simulate_match(3, Settings(minutes=6)).recording, "m")
    records, model = list(recording.records(block=20)), decode_model(content("default.model"))
    first, second = records[: 3 * len(records) // 4], records[3 * len(records) // 4 :]
    data, killed = tmp_path_factory.mktemp("stopped"), tmp_path_factory.mktemp("killed") / "data"
    before = play(data, first, model=model, checkpoint_after=len(first) // 2, crash_into=killed)
    with open_store(data) as store:
        store.compress()
    whole = tmp_path_factory.mktemp("whole")
    expected = play(whole, records, model=model).messages
    assert any(each["type"] == "recognition" and each["model"] for each in expected)
    return SimpleNamespace(**locals())


@pytest.fixture
def data(game, tmp_path):
    return shutil.copytree(game.data, tmp_path / "data")


def finish(game, data):
    return play(data, game.second, model=game.model)


def flip(file, bit):
    content = bytearray(file.read_bytes())
    content[bit // 8] ^= 1 << bit % 8
    file.write_bytes(content)


def spoil(data, table, where, *, bits):
    [(rowid, stored), *_] = sql(data, f"SELECT rowid, data FROM {table} WHERE {where}")
    stored = bytearray(stored)
    stored[len(stored) // 2] ^= 2**bits - 1
    sql(data, f"UPDATE {table} SET data = ? WHERE rowid = ?", bytes(stored), rowid)
    return bytes(stored)


def test_after_a_kill_clients_can_resume_and_the_match_ends_the_same(game, tmp_path):
    data = shutil.copytree(game.killed, tmp_path / "data")
    assert finish(game, data) == (game.expected, "ok", game.before.epoch)
    assert len(read_archive(data)) == len(cut_match(game.recording))
    kept = [entry.data for entry in stored_input(data)[0] if not entry.is_control]
    assert kept == list(map(wire.encode, game.records))


@pytest.mark.parametrize("table", ["input", "checkpoint", "archive", "models", "model_pieces"])
def test_a_flipped_bit_is_corrected(game, data, table):
    spoiled = spoil(data, table, "session" if table == "input" else "1", bits=1)
    assert finish(game, data) == (game.expected, "ok", game.before.epoch)
    assert sql(data, f"SELECT 1 FROM {table} WHERE data = ?", spoiled) == []


@pytest.mark.parametrize("fault", ["damaged", "missing", "cut short", "newer", "newer analyzer"])
def test_a_checkpoint_that_cannot_be_read_is_rebuilt(game, data, fault):
    head = verified(sql(data, "SELECT data FROM checkpoint WHERE piece = 0")[0][0])
    changes = {
        "newer": (b"version\x01", b"version\x63"),
        "newer analyzer": (b"backcourt-checkpoint ", b"backcourt-checkpoint9"),
    }
    if fault in changes:
        changed = with_checksums(head.replace(*changes[fault]))
        sql(data, "UPDATE checkpoint SET data = ? WHERE piece = 0", changed)
    elif fault == "damaged":
        spoil(data, "checkpoint", "piece = 0", bits=8)
    else:
        sql(data, "DELETE FROM checkpoint WHERE piece >= ?", int(fault == "cut short"))
    outcome = finish(game, data)
    assert (outcome.messages, outcome.health) == (game.expected, "ok")
    assert outcome.epoch != game.before.epoch
    assert read_archive(data)[-1] == read_archive(game.whole)[-1]
    assert len(read_archive(data)) == len(read_archive(game.whole))


def test_input_beyond_repair_is_reported_and_kept_and_later_play_is_used(game, tmp_path):
    data = shutil.copytree(game.killed, tmp_path / "data")
    with open_store(data) as store:
        store.compress()
    chunk = f"session AND last > {len(game.first) // 2 + 1} ORDER BY last"  # after the checkpoint
    lost = Chunk.read(sql(data, f"SELECT data FROM input WHERE {chunk}")[0][0]).entries()
    spoiled = spoil(data, "input", chunk, bits=8)
    outcome = finish(game, data)
    assert outcome.health == "damaged: see damage.txt in the data folder"
    assert "It belongs to match 'm'" in (data / "damage.txt").read_text()
    assert sql(data, "SELECT count(*) FROM input WHERE data = ?", spoiled) == [(1,)]
    kept, sent = ([e[:2] for e in stored_input(each)[0]] for each in (data, game.whole))
    assert kept == [each for each in sent if each not in [e[:2] for e in lost]]
    ends = [[m["id"] for m in each if m["type"] == "pass"] for each in (outcome[0], game.expected)]
    assert ends[0][-20:] == ends[1][-20:]

    assert play(data).health != "ok"
    (data / "damage.txt").unlink()
    assert play(data).health == "ok"


def test_the_archive_and_the_model_in_use_are_repaired(game, data):
    archived = sorted(queries.archive_entries(data))
    spoil(data, "archive", "kind = 'move'", bits=8)
    spoil(data, "archive", "kind = 'attack'", bits=8)
    spoil(data, "model_pieces", "1", bits=8)
    assert len(read_archive(data)) == len(archived) - 2
    assert play(data, model=game.model).health == "ok"
    assert sorted(queries.archive_entries(data)) == archived
    with open_store(data) as store:
        assert store.model(game.model.hash).hash == game.model.hash


def test_confirmed_input_that_the_write_ahead_log_has_lost_is_reported(game, tmp_path):
    data = shutil.copytree(game.killed, tmp_path / "data")
    flip(wal := data / f"{DATABASE}-wal", 4 * wal.stat().st_size + 800)
    damaged = wal.read_bytes()
    assert play(data, model=game.model).health.startswith("damaged")
    assert f"to {len(game.first) + 1} were confirmed" in (data / "damage.txt").read_text()
    assert (data / "damaged-1" / wal.name).read_bytes() == damaged


def structural_bits(data, count):
    """Bits of the file's header and schema, and of the headers and cell pointers of its pages."""
    rng, pages = random.Random(0), (data / DATABASE).stat().st_size // 4096
    content = (data / DATABASE).read_bytes()
    trees = [page for page in range(1, pages) if content[4096 * page] in (2, 5, 10, 13)]
    places = [0, 16, 18, 28, 63, 100, content.index(b"source_id TEXT")]
    places += [4096 * rng.choice(trees) + rng.randrange(14) for _ in range(count)]
    places += [4096 * rng.choice(trees) + 4095 - rng.randrange(24) for _ in range(count)]
    return [8 * place + rng.randrange(8) for place in places]


def test_no_bit_of_the_databases_pages_loses_anything_unreported(game, tmp_path):
    entries, archived = stored_input(game.data)[0], sorted(queries.archive_entries(game.data))
    for bit in structural_bits(game.data, 12):
        flip((data := shutil.copytree(game.data, tmp_path / str(bit))) / DATABASE, bit)
        damaged = (data / DATABASE).read_bytes()
        outcome = play(data, model=game.model)
        if outcome.health == "ok":
            assert outcome.messages == game.before.messages, bit
            assert stored_input(data) == (entries, []), bit
            assert sorted(queries.archive_entries(data)) == archived, bit
        if outcome.health != "ok" or (data / "damaged-1").exists():
            assert (data / "damaged-1" / DATABASE).read_bytes() == damaged, bit
        assert outcome.health == "ok" or bit >= 8 * 4096, "the first page can always be made again"
        shutil.rmtree(data)


def test_a_version_that_is_damaged_to_zero_is_repaired(tmp_path):
    with open_store(tmp_path):
        pass
    sql(tmp_path, "PRAGMA user_version = 0")
    with open_store(tmp_path) as store:
        assert store.was_damaged


def test_a_page_that_is_reached_twice_is_saved_once(game, data):
    entries = stored_input(data)
    [(root,)] = sql(data, "SELECT rootpage FROM sqlite_schema WHERE name = 'input'")
    with (data / DATABASE).open("r+b") as file:
        file.seek(4096 * (root - 1))
        page = bytearray(file.read(4096))
        cells, first = int.from_bytes(page[3:5]), 12 if page[0] == 5 else 8
        page[3:5] = (cells + 1).to_bytes(2)
        page[first + 2 * cells : first + 2 * cells + 2] = page[first : first + 2]
        file.seek(4096 * (root - 1))
        file.write(page)
    with open_store(data) as store:
        assert store.was_damaged
    assert stored_input(data) == entries


def test_every_page_of_a_large_schema_can_be_made_again(tmp_path):
    tables = "".join(f"CREATE TABLE extra_{n} (value_{n} TEXT UNIQUE);" for n in range(100))
    with patch.object(schema, "MIGRATIONS", [*schema.MIGRATIONS, tables]):
        with open_store(tmp_path):
            sql(tmp_path, "INSERT INTO extra_99 VALUES ('kept')")
        for text in (b"source_id TEXT", b"value_50 TEXT", b"value_99 TEXT"):
            page = (tmp_path / DATABASE).read_bytes().rindex(text) // 4096
            with (tmp_path / DATABASE).open("r+b") as file:
                file.seek(4096 * page)
                file.write(bytes(4096))
            with open_store(tmp_path) as store:
                assert store.was_damaged
            assert sql(tmp_path, "SELECT * FROM extra_99") == [("kept",)]
    assert not (tmp_path / "damage.txt").exists()


def test_a_restored_backup_goes_on_and_can_be_repaired_too(game, data, tmp_path):
    (restored := tmp_path / "restored").mkdir()
    sql(data, "VACUUM INTO ?", str(restored / DATABASE))
    assert play(restored, model=game.model) == game.before
    flip(restored / DATABASE, 0)
    assert finish(game, restored)[:2] == (game.expected, "ok")


def test_damaged_pages_that_are_found_while_serving_are_repaired_at_the_next_start(
    game, data, monkeypatch
):
    play(data, model=game.model)  # its checkpoint spares the next start any use of the archive
    [(page,)] = sql(data, "SELECT rootpage FROM sqlite_schema WHERE name LIKE '%index_archive%'")
    flip(data / DATABASE, 8 * (4096 * (page - 1) + 4))  # the index forgets or invents an entry
    with monkeypatch.context() as large_library:
        large_library.setattr(salvage, "_seems_sound", lambda _: True)
        assert play(data, model=game.model).health == "damaged: restart to repair the database"
    assert finish(game, data)[:2] == (game.expected, "ok")


def test_a_full_disk_stops_the_server_and_nothing_that_was_confirmed_is_lost(game, data):
    sql(data, "VACUUM")  # or its free pages might hold the rest of the match
    confirmed = []

    async def fill():
        async with serving(game.model, port=0, data=data, compile_first=False) as server:
            with server.embedded._store.transaction() as db:
                [pages] = db.execute("PRAGMA page_count").fetchone()
                db.execute(f"PRAGMA max_page_count = {pages + 20}")  # room for a few records
            for record in (*game.second[:-1], *renamed(game.recording).records(block=20)):
                await server.embedded.take(wire.encode(record))
                await server.embedded.flush()
                confirmed.append(wire.encode(record))

    with pytest.raises(TransportError, match="disk is full"):
        asyncio.run(fill())
    assert play(data, model=game.model).health == "ok"
    assert confirmed and {entry.data for entry in stored_input(data)[0]} >= set(confirmed)


def test_each_session_has_its_own_input_and_skipped_records_are_not_in_it(game, tmp_path):
    start, frames, end = game.records[0], game.recording.frames[:2], MatchEnd(match="m")
    other = renamed(game.recording, "other").start
    play(tmp_path, [start, other, wire.encode_json(frames), b"junk", end, frames, start])
    rows = sql(tmp_path, "SELECT source_id, first, state FROM sessions")
    assert rows == [("m", 1, "ended"), ("other", 2, "open"), ("m", 7, "open")]
    kept = [(entry.number, entry.data) for entry in stored_input(tmp_path)[0]]
    expected = {1: start, 2: other, 3: frames, 5: end, 7: start}
    assert kept == [(number, wire.encode(record)) for number, record in expected.items()]
    letters = [(each["record"], each["reason"], each["bytes"]) for each in dead_letters(tmp_path)]
    assert letters == sql(tmp_path, "SELECT record, reason, bytes FROM dead_letters")
    assert [letter[0] for letter in letters] == [4, 6]


def test_a_match_that_goes_on_after_it_was_abandoned_keeps_its_start(game, tmp_path, monkeypatch):
    async def fall_silent():
        async with serving(None, port=0, data=tmp_path, compile_first=False) as server:
            await server.embedded.take(wire.encode(game.records[0]))
            while sql(tmp_path, "SELECT state FROM sessions") != [("abandoned",)]:
                await asyncio.sleep(0.05)

    with monkeypatch.context() as impatient:
        impatient.setattr(control_records, "ABANDON_S", 0)
        asyncio.run(fall_silent())
    resumed = play(tmp_path, game.records[1:40])
    assert sql(tmp_path, "SELECT state FROM sessions") == [("open",)]
    sql(tmp_path, "DELETE FROM checkpoint")
    assert play(tmp_path).messages == resumed.messages


def test_a_model_is_kept_while_a_match_on_the_feed_has_used_it(game, tmp_path, monkeypatch):
    monkeypatch.setattr(embedded_server, "MAX_ENDED_MATCHES", 1)
    edited = naming.rename(game.model, "O1", "Kreisel")
    short = [game.records[0], MatchEnd(match="m")]
    play(tmp_path, short, model=game.model)
    play(tmp_path, [b"a record between", *short], model=edited)
    assert len(sql(tmp_path, "SELECT hash FROM models")) == 2
    [(both,)] = sql(tmp_path, "SELECT sum(length(data)) FROM model_pieces")
    play(tmp_path, model=edited)
    assert sql(tmp_path, "SELECT hash FROM models") == [(edited.hash,)]
    [(size,)] = sql(tmp_path, "SELECT sum(length(data) - 8) FROM model_pieces")
    assert size <= len(encode_model(edited)) and both < 1.5 * size
    with open_store(tmp_path) as store:
        assert store.model(edited.hash).hash == edited.hash
