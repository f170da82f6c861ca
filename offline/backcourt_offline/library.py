"""The library in Python: a tidy data frame each of matches, attacks, plays, shots and passes."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, Unpack

import msgspec
import polars as pl
from msgspec.structs import asdict

from backcourt_models.actions import Action
from backcourt_models.errors import InputError
from backcourt_models.match_attacks import Attack
from backcourt_models.match_clock import MatchClock
from backcourt_models.messages import Pass, Shot
from backcourt_models.sport import sport_named
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.model_file import load_model
from backcourt_offline import adding
from backcourt_offline.dataframes import schema_of
from backcourt_offline.review.selection import attack_of
from backcourt_stream.library.library import Library as Database
from backcourt_stream.library.names import loose_key
from backcourt_stream.library.search import Filters, ListedAttack, Match
from backcourt_stream.sources.matches import ReadOptions

Place = str | os.PathLike[str]
Row = dict[str, Any]


def _columns(dtype: Any, names: str) -> dict[str, Any]:
    return dict.fromkeys(names.split(), dtype)


_MATCHES = (
    _columns(pl.String, "id home away")
    | _columns(pl.Date, "date")
    | _columns(pl.Int64, "home_goals away_goals attacks start_ms end_ms")
    | _columns(pl.String, "sport model")
    | _columns(pl.Boolean, "simulated")
)
_CONTEXT = (
    _columns(pl.String, "id attack match team opponent")
    | _columns(pl.Date, "date")
    | _columns(pl.Int64, "t_ms period clock_ms goals_for goals_against")
)
_PLAYS = (
    _columns(pl.String, "name flank situation formation ended")
    | _columns(pl.Int64, "end_ms")
    | _columns(pl.Float64, "confidence")
    | _columns(pl.List(pl.String), "carriers")
)
_SHOTS = _columns(pl.String, "player play play_name situation formation outcome") | _columns(
    pl.Float64, "x y speed"
)
_PASSES = _columns(pl.String, "from to kind") | _columns(
    pl.Float64, "from_x from_y to_x to_y value"
)


class Library:
    """The matches in a data folder, by default the one that `add` and `serve` use.

    The keywords of its data frames are the filters of `backcourt attacks`. Raises InputError for
    an unknown filter, team or match, and if the folder has no library.
    """

    def __init__(self, data: Place | None = None) -> None:
        self._database = Database(None if data is None else Path(data))

    def __repr__(self) -> str:
        return f"<Library in {self._database.folder}>"

    def add(
        self,
        *matches: Place,
        model: TacticModel | Place | None = None,
        aliases: Place | None = None,
        **options: Unpack[ReadOptions],
    ) -> pl.DataFrame:
        """Do as `backcourt add` does. Return each match's `source`, `outcome`, `id` and `error`."""
        tactics = model if isinstance(model, TacticModel | None) else load_model(model)
        paths, table = list(map(Path, matches)), Path(aliases) if aliases else None
        rows = [
            (added.source, added.outcome, added.match and added.match.id, added.error)
            for _, _, added in adding.add(self._database, paths, tactics, table, **options)
        ]
        return pl.DataFrame(rows, _columns(pl.String, "source outcome id error"), orient="row")

    def matches(self, **filters: object) -> pl.DataFrame:
        """A row for each match, oldest first."""

        def row(match: Match) -> Row:
            names = dict(zip(("home", "away"), match.clubs.values(), strict=False))
            goals = dict(zip(("home_goals", "away_goals"), match.goals or (), strict=False))
            return asdict(match) | names | goals

        return _frame(map(row, self._database.matches(_filters(filters))), _MATCHES)

    def attacks(self, *, like: str | None = None, **filters: object) -> pl.DataFrame:
        """A row for each attack, oldest first, or for the 20 that are most `like` one."""
        database, chosen = self._database, _filters(filters)
        found = database.attacks(chosen) if like is None else database.like(like, chosen)
        return _frame(map(asdict, found), schema_of(ListedAttack))

    def plays(self, **filters: object) -> pl.DataFrame:
        """A row for each run of a play in the attacks that pass the filters."""
        return self._parts(_KeptMatch.plays, _PLAYS, _filters(filters))

    def shots(self, **filters: object) -> pl.DataFrame:
        """A row for each shot in those attacks. Its team attacks towards high x."""
        return self._parts(_KeptMatch.shots, _SHOTS, _filters(filters))

    def passes(self, **filters: object) -> pl.DataFrame:
        """A row for each pass in those attacks. Its team attacks towards high x."""
        return self._parts(_KeptMatch.passes, _PASSES, _filters(filters))

    def _parts(
        self, rows: Callable[[_KeptMatch], Iterator[Row]], own: dict[str, Any], filters: Filters
    ) -> pl.DataFrame:
        ids, schema = {attack.id for attack in self._database.attacks(filters)}, _CONTEXT | own
        spellings: dict[str, str] = {}
        frames = [
            _frame(rows(_KeptMatch(self._database, match, ids, spellings)), schema)
            for match in self._database.matches(filters)
        ]
        return pl.concat([_frame([], schema), *frames])


def _filters(keywords: dict[str, object]) -> Filters:
    try:
        return msgspec.convert(keywords, Filters)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{error}. The filters are {', '.join(Filters.__struct_fields__)}"
        ) from None


def _frame(rows: Iterable[Row], schema: dict[str, Any]) -> pl.DataFrame:
    listed = list(rows)
    frame = pl.DataFrame({name: [row.get(name) for row in listed] for name in schema}, schema)
    return frame.fill_nan(None)  # a shot that only a scout saw has no place


def _is_run(action: Action) -> bool:
    """An analyst may have taken its tactic from a play, or given one to a shot that had none."""
    return bool(action.tactic and (action.play or (action.shot and action.shot.corrected)))


class _KeptMatch:
    """Makes the rows of one match's chosen attacks."""

    def __init__(
        self, database: Database, match: Match, ids: set[str], spellings: dict[str, str]
    ) -> None:
        """`spellings` gathers the first spelling of each player's name across the matches."""
        log = database.club_log(match)
        self._match, self._clock = match, MatchClock(log.scoreboards)
        self._attacks = [attack for attack in log.attacks() if attack.id in ids]
        self._passes = [message for message in log.messages() if isinstance(message, Pass)]
        self._names = {
            (player.team, player.id): spellings.setdefault(loose_key(player.name), player.name)
            for player in (log.state.players if log.state else ())
            if player.name
        }

    def plays(self) -> Iterator[Row]:
        for attack in self._attacks:
            for action in attack.actions:
                if _is_run(action):
                    play = action.play
                    yield (asdict(play) if play else asdict(action)) | {
                        **self._context(attack, (play or action).t_ms),
                        "match": self._match.id,
                        "name": action.name,
                        "ended": action.ended,
                        "carriers": play and [self._name(attack, each) for each in play.carriers],
                    }

    def shots(self) -> Iterator[Row]:
        for attack in self._attacks:
            for action in attack.actions:
                if shot := action.shot:
                    yield asdict(shot) | {
                        **self._context(attack, shot.t_ms),
                        **self._turned(shot),
                        "player": self._name(attack, shot.player),
                        "play": action.id if _is_run(action) else None,
                        "play_name": action.name,
                        "formation": action.formation,
                        "outcome": action.outcome,
                    }

    def passes(self) -> Iterator[Row]:
        for thrown in self._passes:
            if attack := attack_of(thrown, self._attacks):
                places = (*thrown.canonical[0], *thrown.canonical[1])
                yield asdict(thrown) | {
                    **self._context(attack, thrown.t_ms),
                    **dict(zip(("from_x", "from_y", "to_x", "to_y"), places, strict=True)),
                    "from": self._name(attack, thrown.passer),
                    "to": self._name(attack, thrown.receiver),
                }

    def _context(self, attack: Attack, t_ms: int) -> Row:
        period, clock_ms = self._clock.period_and_clock(t_ms)
        return {
            "attack": attack.id,
            "opponent": attack.opponent,
            "date": self._match.date,
            "period": period,
            "clock_ms": clock_ms,
            "goals_for": attack.goals_for,
            "goals_against": attack.goals_against,
        }

    def _name(self, attack: Attack, player: str) -> str:
        return self._names.get((attack.team, player)) or player

    def _turned(self, shot: Shot) -> Row:
        """A throw at an empty goal may come from either half, so the passes tell the direction."""
        sport = sport_named(self._match.sport)
        is_turned = shot.x < sport.length / 2
        if shot.move is None:
            period = self._clock.period_and_clock(shot.t_ms)[0]
            own = (thrown for thrown in self._passes if thrown.team == shot.team)
            then = (p for p in own if self._clock.period_and_clock(p.t_ms)[0] == period)
            if near := min(then, key=lambda thrown: abs(thrown.t_ms - shot.t_ms), default=None):
                is_turned = near.canonical != (near.origin, near.destination)
        x, y = (sport.length - shot.x, sport.width - shot.y) if is_turned else (shot.x, shot.y)
        return {"x": round(x, 2), "y": round(y, 2)}
