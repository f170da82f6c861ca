"""What is stored comes back bit for bit."""

import random
import sqlite3

import numpy as np
import pytest

from backcourt_models.errors import InputError
from backcourt_models.records import Frames, MatchStart, Track
from backcourt_stream.library import schema
from backcourt_stream.library.checksums import DamageError, verified, with_checksums
from backcourt_stream.library.chunks import Chunk, Entry
from backcourt_stream.library.folder import open_store
from backcourt_stream.runtime import wire


def flipped(data, *bits):
    changed = bytearray(data)
    for bit in bits:
        changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


@pytest.mark.parametrize("size", [0, 1, 60])
def test_every_single_bit_is_corrected(size):
    stored = with_checksums(data := random.Random(size).randbytes(size))
    assert all(verified(flipped(stored, bit)) == data for bit in range(8 * len(stored)))


def test_more_damage_is_never_taken_for_data():
    rng = random.Random(0)
    stored = with_checksums(rng.randbytes(500))
    several = [flipped(stored, *rng.sample(range(4064), rng.randint(2, 9))) for _ in range(300)]
    for damaged in *several, b"", bytes(8), bytes(508), stored[:-1], stored[1:]:
        with pytest.raises(DamageError):
            verified(damaged)


@pytest.mark.parametrize("seed", range(20))
def test_compression_keeps_every_bit_of_any_frames(seed):
    rng, entries = np.random.default_rng(seed), [Entry(1, wire.encode(MatchStart(match="m")))]
    for _ in range(30):
        frames, tracks = rng.integers(1, 5), [Track("H", str(n)) for n in range(rng.integers(4))]
        shape = frames, len(tracks), 2
        any_bits = rng.integers(2**32, size=shape, dtype=np.uint32).view(np.float32)
        millimetres = rng.uniform(-40, 40, shape).round(3).astype(np.float32)
        xy = np.where(rng.random(shape) < 0.5, any_bits, millimetres)
        t_ms = np.sort(rng.integers(-(2**53), 2**53, frames))
        heading, *_ = wire.split_binary(wire.encode(Frames("m", tuple(tracks), t_ms, millimetres)))
        data = wire.join_binary(heading, t_ms.tobytes(), xy.tobytes())
        number = entries[-1].number + int(rng.integers(1, 999))
        entries.append(Entry(number, data, taken_ms=int(rng.integers(2**42))))
    entries.append(Entry(2**40, b'{"type": "abandon"}', is_control=True))
    assert Chunk.read(Chunk.of(7, entries, compress=True).row()[-1]).entries() == entries


def test_real_positions_take_under_two_bytes_a_place(real_data):
    from backcourt_stream.sources.matches import read_matches

    (recording,) = read_matches(real_data / "handball" / "warm_up.csv")
    entries = [Entry(n, wire.encode(record)) for n, record in enumerate(recording.records(1))]
    places = np.count_nonzero(~np.isnan(recording.frames.xy[..., 0]))
    assert len(Chunk.of(1, entries, compress=True).content) < 2 * places


def test_a_migration_is_applied_whole_and_a_newer_schema_is_refused(tmp_path, monkeypatch):
    with open_store(tmp_path):
        pass
    with monkeypatch.context() as newer:
        step = "CREATE TABLE seasons (path TEXT)"
        newer.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, f"{step}; SELECT nonsense"])
        with pytest.raises(sqlite3.OperationalError, match="nonsense"):
            schema.connect(tmp_path / schema.DATABASE)
        schema.MIGRATIONS[-1] = step
        with open_store(tmp_path) as store, store.transaction() as db:
            assert db.execute("SELECT * FROM seasons").fetchall() == []
    with pytest.raises(InputError, match="install a newer Backcourt"), open_store(tmp_path):
        pass
    assert not any(tmp_path.glob("damage*"))
