"""Recordings and messages as polars data frames, with the same columns even when empty."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import polars as pl
from msgspec import inspect as kinds

from backcourt_models.actions import Action
from backcourt_models.match_attacks import Attack
from backcourt_models.messages import (
    Forecast,
    Group,
    Message,
    Network,
    Pass,
    Play,
    Possession,
    Recognition,
    Shot,
)
from backcourt_models.recording import Recording

SCALARS: dict[type, Any] = {
    kinds.IntType: pl.Int64,
    kinds.FloatType: pl.Float64,
    kinds.BoolType: pl.Boolean,
    kinds.DateType: pl.Date,
}


@dataclass(frozen=True, repr=False)
class Analysis:
    """What holds at the end of one or more matches, after every revision and retraction."""

    messages: Sequence[Message]
    _attacks: Sequence[Attack] = ()

    def __repr__(self) -> str:
        return f"<Analysis: {len(self.shots)} shots, {len(self.passes)} passes>"

    @cached_property
    def shots(self) -> pl.DataFrame:
        """A row for each shot."""
        return self._of(Shot)

    @cached_property
    def passes(self) -> pl.DataFrame:
        """A row for each completed pass."""
        return self._of(Pass)

    @cached_property
    def possessions(self) -> pl.DataFrame:
        """A row for each team's spell with the ball."""
        return self._of(Possession)

    @cached_property
    def attacks(self) -> pl.DataFrame:
        """A row for each team's turn, with the score before it and its ending. It needs no ball."""
        schema = _plain_columns(Attack)
        rows = [[getattr(attack, name) for name in schema] for attack in self._attacks]
        return pl.DataFrame(rows, schema, orient="row")

    @cached_property
    def actions(self) -> pl.DataFrame:
        """A row for each play with what came of it, and each shot or turnover from no play.

        `attack`, `play`, `shot` and `possession` are the `id` in the frames of those.
        """
        schema, parts = _plain_columns(Action), ("play", "shot", "possession")
        rows = [
            [getattr(action, name) for name in schema]
            + [attack.id, *((part := getattr(action, name)) and part.id for name in parts)]
            for attack in self._attacks
            for action in attack.actions
        ]
        ids = dict.fromkeys(("attack", *parts), pl.String)
        return pl.DataFrame(rows, schema | ids, orient="row")

    @cached_property
    def plays(self) -> pl.DataFrame:
        """A row for each run of a play."""
        return self._of(Play)

    @cached_property
    def recognitions(self) -> pl.DataFrame:
        """Two rows for each shot, offence and defence. `shot` is its `id` in `shots`."""
        return self._of(Recognition)

    @cached_property
    def forecasts(self) -> pl.DataFrame:
        """A row for each call that stood at a shot."""
        return self._of(Forecast)

    @cached_property
    def groups(self) -> pl.DataFrame:
        """Each team's strongest passing groups of each size, best first."""
        rows = [
            {"match": network.match, "team": network.team, "size": int(size)}
            | msgspec.to_builtins(group)
            for network in self.messages
            if isinstance(network, Network)
            for size, groups in network.groups.items()
            for group in groups
        ]
        schema = {"match": pl.String, "team": pl.String, "size": pl.Int64, **schema_of(Group)}
        return pl.DataFrame(rows, schema)

    def _of(self, kind: type[Message]) -> pl.DataFrame:
        return frame_of(kind, (m for m in self.messages if isinstance(m, kind))).drop("revision")


def positions(recording: Recording) -> pl.DataFrame:
    """A row for each sighting, in metres from a corner with y up: a plain table of positions."""
    start, frames = recording.start, recording.on_court
    frame, column = np.nonzero(~np.isnan(frames.xy[..., 0]))
    x, y = frames.xy[frame, column].T
    tracks = pl.DataFrame(frames.tracks, ["team", "player"], orient="row")
    return tracks[column].select(
        pl.lit(start.match).alias("match"),
        pl.Series("t_ms", frames.t_ms[frame]),
        pl.all(),
        pl.Series("x", x),
        pl.Series("y", y),
    )


def frame_of(kind: type[msgspec.Struct], items: Iterable[msgspec.Struct]) -> pl.DataFrame:
    """A row for each struct, and a column for each field, under its name in JSON."""
    return pl.DataFrame(msgspec.json.decode(msgspec.json.encode(list(items))), schema_of(kind))


def schema_of(kind: type[msgspec.Struct]) -> dict[str, Any]:
    """The columns that a struct's fields make."""
    return dict(_dtype(kinds.type_info(kind)).to_schema())


def _plain_columns(kind: type[msgspec.Struct]) -> dict[str, Any]:
    return {name: dtype for name, dtype in schema_of(kind).items() if not dtype.is_nested()}


def _dtype(kind: kinds.Type) -> Any:
    match kind:
        case kinds.StructType():
            return pl.Struct({field.encode_name: _dtype(field.type) for field in kind.fields})
        case kinds.UnionType():
            return _dtype(next(t for t in kind.types if not isinstance(t, kinds.NoneType)))
        case kinds.TupleType():
            return pl.List(_dtype(kind.item_types[0]))
        case kinds.CollectionType():
            return pl.List(_dtype(kind.item_type))
    return SCALARS.get(type(kind), pl.String)
