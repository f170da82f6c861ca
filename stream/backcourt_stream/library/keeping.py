"""Puts finished matches into the library, each whole or not at all."""

import itertools
import sqlite3
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from backcourt_models.match_log import MatchLog
from backcourt_models.move_archive import ArchiveEntry
from backcourt_models.recording import Recording
from backcourt_models.records import Team
from backcourt_stream.library import models, results
from backcourt_stream.library.amendments import corrections_of
from backcourt_stream.library.checksums import DamageError, is_intact
from backcourt_stream.library.fingerprint import Fingerprint
from backcourt_stream.library.library import Library
from backcourt_stream.library.likeness import move_shapes, shapes_of
from backcourt_stream.library.names import loose_key, whole_log, with_match_name
from backcourt_stream.library.search import Match, date_of
from backcourt_stream.library.store import INSERT_ARCHIVED, archive_row
from backcourt_stream.library.tracks import chunks_of


class Known(NamedTuple):
    """A match that the library has already."""

    match: Match
    fingerprint: Fingerprint

    def is_intact(self, db: sqlite3.Connection) -> bool:
        query = """
            SELECT data FROM tracks WHERE match = :id UNION ALL
            SELECT data FROM results WHERE match = :id UNION ALL
            SELECT data FROM archive JOIN kept_sessions USING (session) WHERE match = :id
        """
        return all(is_intact(data) for (data,) in db.execute(query, {"id": self.match.id}))


def find(db: sqlite3.Connection, recording: Recording, fingerprint: Fingerprint) -> Known | None:
    """Return the library's match that shows the same play by the same teams at the same time."""
    teams, t_ms = recording.start.teams, recording.frames.t_ms
    for match in results.matches(db):
        is_then = match.start_ms <= t_ms[-1] and t_ms[0] <= match.end_ms
        if match.tracked and fingerprint.frames:
            is_same = Fingerprint.shows_same_play
            if not (is_then and _same(match.teams, teams)):
                continue
        else:  # a scout's log may have its own clock, and its own ids for the teams
            is_same = Fingerprint.has_same_shots
        with suppress(DamageError):
            its = results.read(db, match.id, "fingerprint", Fingerprint)
            if is_same(its, fingerprint):
                return Known(match, its)
    return None


def _same(teams: Sequence[Team], others: Sequence[Team]) -> bool:
    """Whether each team of the shorter list is in the other. Only a scout may name an opponent."""
    fewer, more = sorted((teams, others), key=len)
    keys = {loose_key(name) for team in more for name in (team.id, team.name)}
    return all(loose_key(team.id) in keys or loose_key(team.name) in keys for team in fewer)


class Analysis(NamedTuple):
    """What the analyzer has made of a match."""

    log: MatchLog
    archive: Sequence[ArchiveEntry]

    def described(self, match: Match) -> Match:
        """Return a match with the model that it was analyzed with."""
        used = [state.model and state.model.hash for state in self.log.scoreboards] or [None]
        return replace(match, model=used[-1], model_changed=len(set(used)) > 1)

    def rows(
        self, db: sqlite3.Connection, match: Match, session: int | None = None
    ) -> dict[results.Kind, object]:
        messages = list(with_match_name(whole_log(self.log), match.id))
        log = results.amended_log(db, [*messages, *corrections_of(db, match.id, session)])
        pieces = [each.attack for each in self.archive if each.attack]
        return {
            **results.listing(match, log),
            "log": messages,
            "shapes": shapes_of(log.attacks(), pieces),
        }


def renew(
    library: Library, id: str, fingerprint: Fingerprint, model: str | None, analysis: Analysis
) -> None:
    """Store another analysis of a match, unless its tracks or the library's model have changed."""
    while True:
        with library.reading() as db:
            revision = results.revision(db)
            if id not in results.ids(db) or models.latest(db) != model:
                return None
            if results.read(db, id, "fingerprint", Fingerprint) != fingerprint:
                return None
            match = analysis.described(results.read(db, id, "match", Match))
            packed = results.pack(analysis.rows(db, match))
        with library.writing() as db:
            if results.revision(db) == revision:
                query = "SELECT session FROM kept_sessions WHERE match = ?"
                for (session,) in db.execute(query, (id,)).fetchall():
                    results.link(db, session, id, match.model)
                return results.write(db, id, packed)


class Finished:
    """An analyzed match, ready to be kept. Making one takes the time, and needs no database."""

    def __init__(self, recording: Recording, fingerprint: Fingerprint, analysis: Analysis) -> None:
        self.recording, self.fingerprint, self._analysis = recording, fingerprint, analysis
        self._chunks = list(chunks_of(recording.frames))

    def keep(self, library: Library, session: int | None = None) -> Match:
        """Store the match in place of any other recording of it, unless that one is fuller.

        `session` is given if it was followed live. Raises InputError if the
        database fails.
        """
        while True:  # the rows are made before the write begins, and again if another came between
            with library.reading() as db:
                revision = results.revision(db)
                known = find(db, self.recording, self.fingerprint)
                match = self._analysis.described(self._described(results.matches(db), known))
                is_poorer = known is not None and self.fingerprint.lacks(known.fingerprint)
                packed, archive = ({}, []) if is_poorer else self._rows(db, match, session)
            with library.writing() as db:
                if results.revision(db) != revision:
                    continue
                if not is_poorer:
                    self._write(db, match, session, packed, archive)
                elif session is not None:
                    db.execute("DELETE FROM archive WHERE session = ?", (session,))
                    results.link(db, session, match.id, None)
            if is_poorer:  # the session may have brought corrections
                library.correct(match.id)
            return library.match(match.id)

    def _described(self, matches: list[Match], known: Known | None) -> Match:
        start, t_ms = self.recording.start, self.recording.frames.t_ms
        state = self._analysis.log.state
        clubs = {loose_key(team.name): team.name for match in matches for team in match.teams}
        teams = state.teams if state else start.teams
        teams += tuple(team for team in start.teams if team.id not in {t.id for t in teams})[
            : 2 - len(teams)
        ]
        ids = {match.id for match in matches}
        names = (start.match + f" ({n})" * (n > 1) for n in itertools.count(1))
        start_ms = int(t_ms[0])
        return Match(
            id=known.match.id if known else next(name for name in names if name not in ids),
            sport=start.sport,
            teams=tuple(
                Team(team.id, clubs.get(loose_key(team.name), team.name)) for team in teams
            ),
            goals=None,
            date=date_of(start_ms),
            start_ms=start_ms,
            end_ms=int(t_ms[-1]),
            added_ms=known.match.added_ms if known else time.time_ns() // 10**6,
            model=None,
            simulated=start.simulated,
            attacks=0,
            tracked=bool(self.recording.frames.tracks),
        )

    def _rows(
        self, db: sqlite3.Connection, match: Match, session: int | None
    ) -> tuple[dict[results.Kind, bytes], list[tuple[object, ...]]]:
        own: dict[results.Kind, object] = {
            **self._analysis.rows(db, match, session),
            "moves": move_shapes([each.move for each in self._analysis.archive if each.move]),
            "timeline": (self.recording.start, self.recording.timeline),
            "fingerprint": self.fingerprint,
        }
        archive = [
            ArchiveEntry(
                entry.sport,
                entry.move and replace(entry.move, match=match.id),
                entry.attack and replace(entry.attack, match=match.id),
            )
            for entry in self._analysis.archive
        ]
        return results.pack(own), [archive_row(entry, 0)[1:] for entry in archive]

    def _write(
        self,
        db: sqlite3.Connection,
        match: Match,
        session: int | None,
        packed: Mapping[results.Kind, bytes],
        archive: list[tuple[object, ...]],
    ) -> None:
        results.forget(db, match.id, ["results", "tracks"])
        if session is None:
            insert = "INSERT INTO sessions VALUES (NULL, ?, 0, 'added') RETURNING id"
            [(session,)] = db.execute(insert, (match.id,))
        results.link(db, session, match.id, match.model)
        db.executemany(INSERT_ARCHIVED, ((session, *row) for row in archive))
        chunks = ((match.id, *chunk) for chunk in self._chunks)
        db.executemany("INSERT INTO tracks VALUES (?, ?, ?, ?)", chunks)
        results.write(db, match.id, packed)
