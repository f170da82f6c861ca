"""What `serve` has followed is in the library like any match that was added."""

import shutil
from functools import cache

import numpy as np
import pytest

from backcourt_models.recording import Recording
from backcourt_models.records import Frames
from backcourt_models.tactics.model_file import decode_model
from backcourt_offline import adding
from backcourt_offline.analysis import analyze_to_log, cut_match
from backcourt_offline.simulator import Settings, simulate_match, write_match
from backcourt_offline.training.archives import read_archive
from backcourt_stream.library.library import Library
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.finished_matches import FinishedMatches, recording_of
from tests.stream.library.servers import serve, sql
from tests.stream.matchday import renamed
from tests.version_1 import content

MODEL = decode_model(content("default.model"))


@cache
def simulated(seed):
    return simulate_match(seed, Settings(minutes=4))


def recording(seed):
    return renamed(simulated(seed).recording, "m")


def play(data, *recordings):
    records = [record for each in recordings for record in each.records(200)]
    return serve(data, records, match="m", model=MODEL)


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    play(data := tmp_path_factory.mktemp("followed"), recording(3))
    return data


@pytest.fixture
def library(followed, tmp_path):
    return Library(shutil.copytree(followed, tmp_path / "data"))


def test_a_followed_match_has_its_attacks_and_tracks(library):
    assert library.log("m").attacks() == analyze_to_log(recording(3), MODEL)[0].attacks() != []
    assert library.match("m").model == MODEL.hash
    assert analyze_to_log(library.recording("m"), MODEL)[0].attacks() == library.log("m").attacks()


def test_a_replay_or_an_export_counts_once_and_another_match_of_its_id_stays_apart(
    library, tmp_path
):
    whole = recording(3)
    play(library.folder, whole, Recording(whole.start, whole.frames[:2000]), recording(4))
    write_match(simulated(3), tmp_path / "export")
    list(adding.add(library, [tmp_path / "export"]))
    assert [match.id for match in library.matches()] == ["m", "m (2)"]
    assert library.match("m").model == MODEL.hash
    assert len(library.recording("m").frames) == len(whole.frames)
    cuts = [len(cut_match(recording(seed))) for seed in (3, 4)]
    assert sql(library.folder, "SELECT count(*) FROM archive") == [(sum(cuts),)]
    assert sum(cut.match == "m (2)" for cut in read_archive(library.folder)) == cuts[1]


def test_a_match_that_a_crash_kept_out_is_put_in_at_the_next_start(library, tmp_path, monkeypatch):
    async def never(*_, **__):
        pass

    with monkeypatch.context() as crashing:
        crashing.setattr(FinishedMatches, "keep", never)
        play(tmp_path / "crashed", recording(3))
    crashed = Library(tmp_path / "crashed")
    assert crashed.matches() == []
    play(crashed.folder)
    assert crashed.attacks() == library.attacks()


def test_a_followed_match_gets_the_names_that_the_library_was_told(library, tmp_path):
    team = recording(4).start.teams[0].name
    (table := tmp_path / "aliases.csv").write_text(f"alias,name\n{team},THW Kiel\n")
    list(adding.add(library, None, aliases=table))
    play(library.folder, recording(4))
    assert library.match("m (2)").teams[0].name == "THW Kiel"
    assert library.log("m (2)").attacks() and team not in {a.team for a in library.attacks()}


def test_a_removed_match_does_not_come_back(library):
    library.remove("m")
    assert play(library.folder).messages == []
    assert library.matches() == read_archive(library.folder) == []


def test_frames_that_are_late_repeated_or_split_are_kept_once_and_in_order():
    frames = recording(3).frames[:400]
    halves = [
        Frames("m", frames.tracks[part], frames.t_ms, frames.xy[:, part])
        for part in (slice(10), slice(10, None))
    ]
    records = [half[i ^ 1 : (i ^ 1) + 1] for i in range(400) for half in halves]
    kept = recording_of(map(wire.encode, [*records, *records[:100]])).frames
    assert np.array_equal(kept.t_ms, frames.t_ms)
    columns = [kept.tracks.index(track) for track in frames.tracks]
    assert np.array_equal(kept.xy[:, columns], frames.xy, equal_nan=True)


def test_matches_are_added_and_backed_up_while_another_is_live(tmp_path):
    library, records = Library(tmp_path / "data"), list(recording(3).records(200))
    write_match(simulated(4), tmp_path / "export")

    def meanwhile():
        yield from records[: len(records) // 2]
        list(adding.add(library, [tmp_path / "export"]))
        library.back_up(tmp_path / "library.db")
        yield from records[len(records) // 2 :]

    outcome = serve(library.folder, meanwhile(), match="m", model=MODEL)
    assert [match.id for match in library.matches()] == ["m", "export"]
    assert [match.id for match in Library(tmp_path).matches()] == ["export"]
    assert serve(library.folder, match="m", model=MODEL) == outcome
