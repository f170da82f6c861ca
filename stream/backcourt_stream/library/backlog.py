"""Which of the library's matches have yet to be analyzed with the library's own model.

A match follows its model through teaching and retraining. It is never given an unrelated model or
an older copy unasked, because the plays that it has would be lost.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import msgspec

from backcourt_models.errors import InputError, ModelError
from backcourt_models.tactics.model import SIDES, TacticModel
from backcourt_models.tactics.model_file import decode_model
from backcourt_models.tactics.play_update import is_only_taught
from backcourt_stream.library import models, results
from backcourt_stream.library.library import Library
from backcourt_stream.library.search import Filters, Match, choose_matches


class Outline(NamedTuple):
    """What must be known of a model to compare it with another."""

    sport: str
    simulated: bool
    team: str | None
    recognition: int
    """The same for two models that differ only in their names."""
    keys: frozenset[str]
    dismissed: frozenset[str]
    ids_issued: int
    plays: frozenset[str]
    is_only_taught: bool

    @classmethod
    def of(cls, model: TacticModel) -> Outline:
        sides = [model.catalogue(side) for side in SIDES]
        shapes = [each.templates or each.labels for each in sides]
        return cls(
            model.sport_name,
            model.simulated,
            model.team,
            hash(msgspec.msgpack.encode((model.keys, shapes))),
            frozenset(model.names),
            frozenset(key for key, naming in model.names.items() if naming.dismissed),
            model.offence.ids_issued,
            frozenset(tactic.name for tactic in model.offence.tactics),
            is_only_taught(model),
        )

    def suits(self, sport: str, *, simulated: bool) -> bool:
        """Whether it may be used on a match. A simulation's plays say nothing of real ones."""
        return self.sport == sport and (simulated or not self.simulated)

    def finds_all_of(self, other: Outline) -> bool:
        """Whether its analysis has all that the other's would. A dismissed play leaves no trace."""
        return self.recognition == other.recognition and self.dismissed <= other.dismissed

    def succeeds(self, old: Outline | None) -> bool:
        """Whether it has been taught or trained from another model, or has all of its plays."""
        if old is None or not old.keys:
            return True
        if self.keys & old.keys:
            return self.ids_issued >= old.ids_issued and self.team in (None, old.team)
        return old.is_only_taught and (old.plays <= self.plays or not self.keys)


class Backlog(NamedTuple):
    """The matches that lack some of what the library's model knows, by id, the latest first."""

    model: str | None
    behind: list[str]
    apart: list[str]
    """These have an unrelated model, or a later one, which only `add --model` replaces."""


_outlines: dict[str, Outline] = {}


def stored_model(db: sqlite3.Connection, hash: str | None) -> TacticModel | None:
    """Return a model of the library, unless it is missing or damaged."""
    with suppress(InputError, ModelError):  # the server reports damage when it verifies
        return decode_model(models.model_file(db, hash), warm=False) if hash else None
    return None


def own_model(library: Library) -> TacticModel | None:
    """Return the library's own model, if it has one."""
    with library.reading() as db:
        return stored_model(db, models.latest(db))


def outline(db: sqlite3.Connection, hash: str | None) -> Outline | None:
    if hash and hash not in _outlines and (model := stored_model(db, hash)):
        _outlines[hash] = Outline.of(model)
    return _outlines.get(hash or "")


def backlog_of(library: Library) -> Backlog:
    with library.reading() as db:
        backlog = Backlog(models.latest(db), [], [])
        if (new := outline(db, backlog.model)) is None:
            return backlog
        for match in reversed(choose_matches(results.matches(db), Filters())):
            if not (match.tracked and new.suits(match.sport, simulated=match.simulated)):
                continue
            old = outline(db, match.model)
            if match.model_changed or not (old and old.finds_all_of(new)):
                (backlog.behind if new.succeeds(old) else backlog.apart).append(match.id)
    return backlog


def was_analyzed_with(library: Library, matches: Iterable[Match], model: TacticModel) -> bool:
    """Whether any of the matches was analyzed with a model, under these names or with others."""
    hashes = {match.model for match in matches}
    if model.hash in hashes:
        return True
    with library.reading() as db:
        used = filter(None, (outline(db, hash) for hash in hashes))
        return Outline.of(model).recognition in (each.recognition for each in used)
