"""What a report or an export is about: some files, or what filters choose from the library."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from backcourt_models.errors import InputError
from backcourt_models.match_attacks import Attack
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Message, Pass, Shot
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.naming import with_names
from backcourt_offline.analysis import Cut
from backcourt_offline.review.analyzed_match import AnalyzedMatch, analyze_matches
from backcourt_stream.library import results
from backcourt_stream.library.amendments import tactic_names
from backcourt_stream.library.backlog import was_analyzed_with
from backcourt_stream.library.library import Library
from backcourt_stream.library.names import whole_log
from backcourt_stream.library.search import Filters, Match
from backcourt_stream.library.store import Store

LEAGUE_MATCHES = 30
"""Expected goals are fitted on at most so many matches, which bounds the time that it takes."""


@dataclass(frozen=True)
class FromFiles:
    """Matches that are read and analyzed when they are asked for."""

    paths: Sequence[Path]
    reading: dict[str, Any]
    given: TacticModel | None
    team: str | None

    def model(self) -> TacticModel | None:
        return self.given

    def matches(self, *, both_sides: bool = False) -> list[AnalyzedMatch]:
        return analyze_matches(self.paths, self.given, **self.reading)

    def league(self) -> list[Shot] | None:
        """No other matches are known."""
        return None

    def cuts(self) -> list[Cut]:
        from backcourt_offline.training.matches import read_cuts  # training is slow to import

        return read_cuts(self.paths, lambda *_: None, **self.reading)


class FromLibrary:
    """Kept matches, with the clubs' names as the teams' ids.

    Raises InputError if no match passes the filters, or if they were not analyzed with `model`.
    """

    def __init__(
        self, library: Library, filters: Filters, model: TacticModel | None, sport: str
    ) -> None:
        self.library, self.filters = library, filters.resolved(library.matches())
        self.team, self._model, self._sport = self.filters.team, model, sport
        self.chosen = library.matches(filters)
        if not self.chosen:
            raise InputError("the library has no match" + f" with {filters}" * bool(str(filters)))
        if model is not None and not was_analyzed_with(library, self.chosen, model):
            raise InputError(
                f"these matches were not analyzed with model {model.hash}: leave out --model, or "
                "first run `backcourt add --model` without a match"
            )

    def model(self) -> TacticModel | None:
        """Return the model that was given, or else that of the latest match that has one."""
        hashes = [match.model for match in self.chosen if match.model]
        with closing(Store(self.library.path)) as store, self.library.reading() as db:
            model = self._model or (store.model(hashes[-1], warm=False) if hashes else None)
            return model and with_names(model, tactic_names(db))

    def matches(self, *, both_sides: bool = False) -> list[AnalyzedMatch]:
        """Return the matches, oldest first. With `both_sides`, teams are filtered only by match."""
        matches = [_analyzed(self.library, match) for match in self.chosen]
        if self.filters.keeps_whole_matches(both_sides=both_sides):
            return matches
        ids = {attack.id for attack in self.library.attacks(self.filters, both_sides=both_sides)}
        return [replace(match, log=ChosenAttacks(match.log, ids), whole=match) for match in matches]

    def league(self) -> list[Shot]:
        """Return the shots of the latest matches, never simulated ones for real ones."""
        kinds = {(match.sport, match.simulated) for match in self.chosen}
        alike = [
            match for match in self.library.matches() if (match.sport, match.simulated) in kinds
        ]
        with self.library.reading() as db:
            return [shot for m in alike[-LEAGUE_MATCHES:] for shot in results.shots(db, m.id)]

    def cuts(self) -> list[Cut]:
        from backcourt_offline.training.matches import kept_cuts

        return kept_cuts(self.library, self.filters, self._sport)


Selection = FromFiles | FromLibrary


class ChosenAttacks(MatchLog):
    """A match's log that shows only some of its attacks, and only their passes."""

    def __init__(self, log: MatchLog, ids: Collection[str]) -> None:
        super().__init__(whole_log(log))
        self._chosen = [attack for attack in log.attacks() if attack.id in ids]

    def attacks(self) -> list[Attack]:
        return self._chosen

    def messages(self) -> list[Message]:
        return [
            message
            for message in super().messages()
            if not isinstance(message, Pass) or attack_of(message, self._chosen)
        ]


def attack_of(thrown: Pass, attacks: list[Attack]) -> Attack | None:
    """Return the attack that a pass was thrown in."""
    during = (each for each in attacks if each.start_ms <= thrown.t_ms <= each.end_ms)
    return next((attack for attack in during if attack.team == thrown.team), None)


def _analyzed(library: Library, match: Match) -> AnalyzedMatch:
    log, timeline = library.club_log(match), library.timeline(match.id)
    return AnalyzedMatch(log, timeline, match.start_ms, match.simulated)
