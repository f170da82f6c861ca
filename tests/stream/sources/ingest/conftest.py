from contextlib import closing
from types import SimpleNamespace

import pytest
from anyio.from_thread import start_blocking_portal

from backcourt_models.records import Frames
from backcourt_offline.simulator import Settings, simulate_match, write_match
from backcourt_stream.runtime import wire
from backcourt_stream.runtime.metrics import RecordMetrics, new_registry
from backcourt_stream.runtime.router import Router
from backcourt_stream.runtime.serve import serving
from backcourt_stream.sources.frames import joined
from backcourt_stream.sources.ingest import Ingest, follower, position_files
from backcourt_stream.sources.ingest.journal import Journal
from tests.stream.matchday import unique
from tests.stream.processes import Server


class Live:
    """A follower that is stepped by hand."""

    def __init__(self, path, journal):
        self.path, self.journal, self.positions = path, journal, None

    def restart(self, match=None, teams=(), **options):
        if self.positions:
            self.positions.close()
        self.positions = position_files.PositionFiles(self.path, self.path.name, match, options)
        self.follower = follower.Follower(self.positions, self.journal, "derby", teams, options)

    def write(self, data, name="positions.csv", mode="ab"):
        with (self.path / name).open(mode) as file:
            file.write(data)
        while self.follower.step():
            pass

    def records(self, kind=object):
        return [record for record in self.journal.after(0, -1) if isinstance(record, kind)]

    def said(self):
        """The messages that a server gives for the records."""
        router = Router(None, RecordMetrics(new_registry()))
        routed = [router.route(wire.encode(record), "1") for record in self.records()]
        assert not any(each.refusal for each in routed)
        return [envelope.message for each in routed for envelope in each.envelopes]

    def finished(self):
        self.follower.finish()
        return joined(self.records(Frames))


@pytest.fixture
def live(tmp_path, monkeypatch):
    monkeypatch.setattr(position_files, "LOOK_S", 0)
    monkeypatch.setattr(follower, "STALL_S", 1e9)
    (tmp_path / "derby").mkdir()
    with closing(Journal(tmp_path / "journal")) as journal:
        live = Live(tmp_path / "derby", journal)
        live.restart()
        yield live
        live.positions.close()


@pytest.fixture(scope="package")
def played(tmp_path_factory):
    """A finished match's folder, and its positions as a header and rows."""
    folder = tmp_path_factory.mktemp("played") / "derby"
    write_match(simulate_match(3, Settings(minutes=2)), folder)
    header, *rows = (folder / "positions.csv").read_bytes().splitlines(keepends=True)
    return SimpleNamespace(folder=folder, header=header, rows=rows)


@pytest.fixture(scope="package")
def served():
    """A `serve` in this process."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(serving(None, port=0)) as service,
    ):
        yield Server(None, service.url)


@pytest.fixture
def ingest(served, tmp_path):
    """Makes the coroutine of an `ingest`, by default of a finished file into that server."""

    def ingest(source, **options):
        usual = {"to": served.url, "reading": {}, "end_after_s": 0, "state": tmp_path / "state"}
        return Ingest(source=source, match=ingest.match, **usual | options).follow()

    ingest.match = unique()
    return ingest
