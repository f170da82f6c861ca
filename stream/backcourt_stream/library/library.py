"""The finished matches of a data folder, as commands, pages and Python read them."""

import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from backcourt_models.errors import InputError
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import ShotCorrection
from backcourt_models.records import Frames, Lineup, MatchStart, Period, ScoutEvent
from backcourt_models.sport import sport_named
from backcourt_models.tactics.spelling import name_key
from backcourt_stream.library import playlists, results
from backcourt_stream.library.amendments import add_correction, tactic_names
from backcourt_stream.library.location import default_folder
from backcourt_stream.library.names import with_team_ids
from backcourt_stream.library.schema import (
    DATABASE,
    MATCH_TABLES,
    MIGRATIONS,
    connect,
    reading,
    version_of,
)
from backcourt_stream.library.search import (
    Filters,
    ListedAttack,
    Match,
    choose_attacks,
    choose_matches,
    unmet,
    with_play,
)

if TYPE_CHECKING:  # NumPy is imported only where it is needed, so that a search starts sooner
    from backcourt_models.recording import Recording

EVERYTHING = Filters()
LIKE_COUNT = 20
HOW_TO_RESTORE = f"To restore a backup, put it into an empty folder as {DATABASE}"

logger = logging.getLogger(__name__)


class _Timeline(NamedTuple):
    start: MatchStart
    entries: tuple[Lineup | Period | ScoutEvent, ...]


class Library:
    """Any thread of any process may use it, also while `serve` runs: each call connects anew.

    Every method raises InputError for an unknown match or filter, and if the database fails.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = (folder or default_folder()).expanduser()
        self.path = self.folder / DATABASE
        if self.folder.is_file():
            raise InputError(f"{self.folder} is a file, and no data folder. {HOW_TO_RESTORE}")

    def matches(self, filters: Filters = EVERYTHING) -> list[Match]:
        """Return the matches that pass the filters on matches and teams, oldest first."""
        with self.reading() as db:
            matches = results.matches(db)
        return choose_matches(matches, filters.resolved(matches))

    def match(self, id: str) -> Match:
        with self.reading() as db:
            return results.read(db, id, "match", Match)

    def attacks(
        self, filters: Filters = EVERYTHING, *, both_sides: bool = False
    ) -> list[ListedAttack]:
        """Return the attacks that pass the filters, oldest first.

        With `both_sides`, the filters on teams choose only the matches.
        """
        with self.reading() as db:
            filters = filters.resolved(matches := results.matches(db))
            on_attacks = replace(filters, team=None, opponent=None) if both_sides else filters

            def names(match: str) -> dict[str, list[str]]:
                return results.read(db, match, "players", dict[str, list[str]])

            chosen = choose_matches(matches, filters)
            passing = results.attacks(db, chosen, lambda a: choose_attacks(a, on_attacks, names))
            if (play := filters.play) is not None:
                known = (naming.name for naming in tactic_names(db).values())
                exact = {name for name in known if name_key(name) == name_key(play)}
                passing = (with_play(its, play, exact) for its in passing)
            attacks = list(chain.from_iterable(passing))
            searched = (attack for its in results.attacks(db, chosen) for attack in its)
            for name, value, others in () if attacks else unmet(filters, searched):
                logger.warning(
                    "none of these attacks has the %s %r: they have %s", name, value, others
                )
            if filters.playlist is None:
                return attacks
            return playlists.choose(db, filters.playlist, attacks)

    def like(
        self, attack: str, filters: Filters = EVERYTHING, count: int = LIKE_COUNT
    ) -> list[ListedAttack]:
        """Return the other attacks that pass the filters and are most like one, closest first.

        Those that share a play with it come before the rest.
        """
        from backcourt_stream.library.likeness import likeness

        if ":attack:" not in attack:
            raise InputError(f"{attack!r} is not the id of an attack, as `attacks` lists them")
        match = self.match(attack.rpartition(":attack:")[0])
        own = {each.id: each for each in self.attacks(Filters(match=match.id))}.get(attack)
        candidates, shapes = self.attacks(filters), dict[str, bytes]()
        with self.reading() as db:
            for id in {match.id, *(each.match for each in candidates)}:
                shapes |= results.read(db, id, "shapes", dict[str, bytes])
        if own is None:
            raise InputError(f"match {match.id!r} has no attack {attack!r}")
        if (shape := shapes.pop(attack, None)) is None:
            raise InputError(f"the library has no tracks of attack {attack!r} to compare with")
        others = [each for each in candidates if len(shapes.get(each.id, b"")) == len(shape)]
        alike = likeness(shape, [shapes[each.id] for each in others], sport_named(match.sport))
        plays = set(own.plays)
        alike += [not plays.isdisjoint(each.plays) for each in others]
        return [others[index] for index in (-alike).argsort(kind="stable")[:count]]

    def log(self, match: str) -> MatchLog:
        """Return a match's log, with the teams under the ids that its source gave them."""
        with self.reading() as db:
            return results.match_log(db, match)

    def club_log(self, match: Match) -> MatchLog:
        """Return a match's log with the clubs' names as the teams' ids, to count across matches."""
        return with_team_ids(self.log(match.id), match.clubs)

    def timeline(self, match: str) -> tuple[Lineup | Period | ScoutEvent, ...]:
        """Return a match's line-ups, periods and events, without reading its tracks."""
        with self.reading() as db:
            return results.read(db, match, "timeline", _Timeline).entries

    def frames(self, match: str, start_ms: int, end_ms: int) -> Frames:
        """Return the frames from one time to another, in metres from a corner with y up."""
        return self._recording(match, start_ms, end_ms).on_court

    def recording(self, match: str) -> Recording:
        """Return all that the match was analyzed from."""
        return self._recording(match, -(2**62), 2**62)

    def _recording(self, match: str, start_ms: int, end_ms: int) -> Recording:
        from backcourt_models.recording import Recording
        from backcourt_stream.library.tracks import read_frames

        with self.reading() as db:
            start, timeline = results.read(db, match, "timeline", _Timeline)
            frames = read_frames(db, match, start_ms, end_ms)
        entries = tuple(replace(entry, match=match) for entry in timeline)
        return Recording(replace(start, match=match), frames, entries)

    def correct(self, match: str, correction: ShotCorrection | None = None) -> None:
        """List a match's attacks as its corrections have them, and keep a further one."""
        while True:  # listing takes long, so it is done before the write, and again if need be
            with self.reading() as db:
                revision, log = results.revision(db), results.match_log(db, match)
                if correction:
                    log.add(correction)
                packed = results.pack(results.listing(results.read(db, match, "match", Match), log))
            with self.writing() as db:
                if results.revision(db) == revision:
                    if correction:
                        add_correction(db, correction, None, match)
                    return results.write(db, match, packed)

    def remove(self, match: str) -> None:
        """Delete a match with all that was kept of it, and all that people have added to it."""
        its = "IN (SELECT session FROM kept_sessions WHERE match = ?)"
        with self.writing() as db:
            if match not in results.ids(db):
                raise InputError(f"the library has no match {match!r}")
            if db.execute(f"DELETE FROM input WHERE session {its}", (match,)).rowcount:
                db.execute("DELETE FROM checkpoint")  # or the next start would bring it back
            db.execute(f"DELETE FROM corrections WHERE session {its}", (match,))
            over = f"UPDATE sessions SET state = 'removed' WHERE state != 'open' AND id {its}"
            db.execute(over, (match,))
            results.forget(db, match, MATCH_TABLES)

    def back_up(self, out: Path) -> None:
        """Write the whole database, as of one moment, to a new file. No writer waits for it."""
        if out.exists():
            raise InputError(f"cannot write {out}: it is there already")
        try:
            with self.reading() as db, TemporaryDirectory(".part", ".", out.parent) as folder:
                db.rollback()  # VACUUM makes its own transaction
                (draft := Path(folder, DATABASE)).touch(0o600)
                db.execute("VACUUM INTO ?", (str(draft.absolute()),))
                with draft.open("r+b") as written:
                    os.fsync(written.fileno())
                draft.rename(out)
        except OSError as error:
            raise InputError(f"cannot write {out}: {error.strerror}") from None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Lend a connection that sees the library as of one moment."""
        with self._explaining():
            with reading(self.path) as db:
                if version_of(db) == len(MIGRATIONS):
                    yield db
                    return
            connect(self.path).close()
            with reading(self.path) as db:
                yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Lend a connection in a transaction. Live messages wait for it, so be quick."""
        with self._explaining(), closing(connect(self.path)) as db:
            with db:
                db.execute("BEGIN IMMEDIATE")
                yield db
            db.execute("PRAGMA wal_checkpoint(PASSIVE)")  # syncs, while other writers go on

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        if not self.path.is_file():
            raise InputError(f"{self.folder} has no library: `backcourt add MATCH` makes one")
        try:
            yield
        except sqlite3.Error as error:
            raise InputError(f"cannot use {self.path}: {error}") from None
