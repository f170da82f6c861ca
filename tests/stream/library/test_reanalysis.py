"""The library's matches follow its model, whatever fails or happens at the same time."""

import asyncio
import shutil

import pytest
from msgspec.structs import replace

from backcourt_models.tactics.model_file import decode_model
from backcourt_models.tactics.naming import rename
from backcourt_offline.adding import add, catch_up, pass_on_names
from backcourt_offline.simulator import Settings, simulate_match, write_match
from backcourt_stream.feed.hub import Hub
from backcourt_stream.library.backlog import own_model
from backcourt_stream.library.library import Library
from backcourt_stream.library.store import Store
from backcourt_stream.runtime import reanalysis
from backcourt_stream.runtime.metrics import FeedMetrics, new_registry
from tests.needs import TIMEOUT
from tests.stream.api.club import serve
from tests.stream.library.servers import sql
from tests.stream.processes import eventually
from tests.version_1 import content


@pytest.fixture(scope="module")
def model():
    return decode_model(content("default.model"))


@pytest.fixture(scope="module")
def without_a_model(tmp_path_factory):
    root = tmp_path_factory.mktemp("matches")
    for seed, id in enumerate(["early", "late"], 1):
        write_match(simulate_match(seed, Settings(minutes=2)), root / id)
    list(add(Library(root / "data"), [root / "early", root / "late"]))
    return root / "data"


@pytest.fixture
def library(without_a_model, tmp_path):
    return Library(shutil.copytree(without_a_model, tmp_path / "data"))


def give(library, model):
    store = Store(library.path)
    store.use_model(model)
    store.close()


def used(library):
    return {match.id: match.model for match in library.matches()}


def damage(library, match):
    sql(library.folder, "UPDATE tracks SET data = zeroblob(99) WHERE match = ?", match)


def follow(library, monkeypatch, failures=()):
    """Return the backlog once nothing is behind. The other process raises `failures` at first."""
    failures = list(failures)

    async def run_sync(job, *arguments):
        if failures:
            raise failures.pop()
        return await asyncio.to_thread(job, *arguments)

    async def run():
        job = reanalysis.Reanalysis(library, Hub(FeedMetrics(new_registry())))
        following = asyncio.create_task(job.follow())
        async with asyncio.timeout(TIMEOUT):
            while failures or (await job.backlog()).behind:
                await asyncio.wait([following], timeout=0.01)
                assert not following.done()
        return await job.backlog()

    monkeypatch.setattr(reanalysis.to_process, "run_sync", run_sync)
    monkeypatch.setattr(reanalysis, "LOOK_S", 0)
    monkeypatch.setattr(reanalysis, "RETRY_S", 0)
    return asyncio.run(run())


def test_a_failure_of_the_other_process_does_not_stop_the_server(library, model, monkeypatch):
    give(library, model)
    follow(library, monkeypatch, [KeyboardInterrupt(), OSError("out of memory")])
    assert used(library) == {"early": model.hash, "late": model.hash}


def test_a_match_that_fails_is_counted_and_left_alone(library, model, monkeypatch):
    give(library, model)
    damage(library, "late")
    assert follow(library, monkeypatch).apart == ["late"]
    assert used(library) == {"early": model.hash, "late": None}


def test_a_match_without_a_session_is_not_analyzed_for_ever(library, model, monkeypatch):
    give(library, model)
    sql(library.folder, "DELETE FROM kept_sessions")
    assert follow(library, monkeypatch).apart == []
    assert used(library) == {"early": model.hash, "late": model.hash}


def test_a_damaged_match_holds_up_no_other_after_training(library, model, caplog):
    damage(library, "late")
    assert not catch_up(library, model, lambda *_: None)
    assert used(library) == {"early": model.hash, "late": None}
    assert "'late' could not be analyzed again" in caplog.text


def test_a_slow_analysis_does_not_undo_a_model_that_was_given_meanwhile(
    library, model, monkeypatch
):
    other, analyzed = rename(model, model.offence.tactics[0].id, "Other"), reanalysis.analyzed

    def overtaken(*arguments):
        list(add(library, None, other))
        return analyzed(*arguments)

    give(library, model)
    monkeypatch.setattr(reanalysis, "analyzed", overtaken)
    reanalysis.analyze_again(library, "late", model.hash)
    assert used(library) == {"early": other.hash, "late": other.hash}


def test_naming_a_play_in_an_older_copy_leaves_the_library_its_model(library, model):
    first, *others = model.offence.templates
    templates = (replace(first, call_confidence=0.99), *others)
    stricter = replace(model, offence=replace(model.offence, templates=templates))
    give(library, stricter)
    pass_on_names(library, rename(model, model.offence.tactics[0].id, "Other"), lambda *_: None)
    assert stricter.keys == model.keys and own_model(library).hash == stricter.hash


def test_a_server_without_a_model_file_changes_to_the_librarys_new_model(library, model):
    with serve(None, data=library.folder, compile_first=False) as server:
        give(library, model)
        eventually(lambda: server.model() and server.model().hash == model.hash)
