"""A table of named stretches of play: a coach's examples, or the labels to score a model by."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import InputError
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.naming import checked_name
from backcourt_stream.library.examples import length_fault
from backcourt_stream.sources.tables.table import (
    Layout,
    frame_header,
    require_header,
    spelling_key,
)

PLAYS = Layout(
    "plays",
    {
        "match": ("match",),
        "start_ms": ("start_ms",),
        "end_ms": ("end_ms",),
        "name": ("name", "play", "tactic"),
    },
    required=("match", "start_ms", "end_ms", "name"),
)
MOST_EXAMPLES = 10_000
"""Several seasons of a club's labelled attacks."""


class ExampleError(InputError):
    """An example cannot be taught."""

    def __init__(self, example: Example, cause: str) -> None:
        super().__init__(
            f"the example of {example.name!r} at {example.start_ms} ms of {example.match}: {cause}"
        )
        self.example, self.cause = example, cause


class Examples(NamedTuple):
    """The named rows of a table, or instances of timelines."""

    places: dict[Example, str]
    """Each one's file and line, for messages."""

    def error(self, example: Example, cause: str) -> InputError:
        return InputError(f"{self.places[example]}: {cause}")

    def of(self, attacks: Sequence[AttackTracks]) -> Examples:
        """The examples under the ids that these attacks have for their matches, whatever the
        letter case. Raises InputError, naming the row, for a match or a time that they lack."""
        spans: dict[str, tuple[int, int]] = {}
        for attack in attacks:
            first_ms, last_ms = spans.get(attack.match, (attack.t_ms, attack.end_ms))
            spans[attack.match] = min(first_ms, attack.t_ms), max(last_ms, attack.end_ms)
        spellings, places = {spelling_key(match): match for match in spans}, {}
        for example, place in self.places.items():
            match = (
                example.match
                if example.match in spans
                else spellings.get(spelling_key(example.match))
            )
            if match is None:
                known = ", ".join(sorted(spans)[:20]) or "none"
                raise self.error(
                    example,
                    f"no match with attacks is called {example.match[:40]!r}: there are {known}",
                )
            first_ms, last_ms = spans[match]
            if example.end_ms < first_ms or example.start_ms > last_ms:
                raise self.error(
                    example,
                    f"it is outside {match}, whose attacks go from {first_ms} to {last_ms} ms "
                    "on the positions' clock",
                )
            places[Example(match, example.start_ms, example.end_ms, example.name)] = place
        return Examples(places)

    @contextmanager
    def naming_rows(self) -> Iterator[None]:
        """Turn the refusal of one of the examples into an error that names its row."""
        try:
            yield
        except ExampleError as error:
            if error.example not in self.places:
                raise
            raise self.error(error.example, error.cause) from None


def read_plays(source: Path | pl.DataFrame, encoding: str = "utf-8") -> Examples:
    """Read the rows that have a name. Raises InputError, naming the row, for a faulty one."""
    if isinstance(source, pl.DataFrame):
        table = frame_header(source, PLAYS).read()
    else:
        table = require_header(source, PLAYS, encoding=encoding).read()
    named = [line for line, row in table.texts() if row.get("name")]
    table = replace(table, rows=table.rows.filter(pl.col("line").is_in(named)))
    places = {}
    for (line, row), start_ms, end_ms in zip(
        table.texts(), table.times("start_ms"), table.times("end_ms"), strict=True
    ):
        if not row.get("match"):
            raise table.error(line, "a play needs its match")
        if end_ms <= start_ms:
            raise table.error(line, f"it ends at {end_ms} ms, which is not after its start")
        with table.blaming(line):
            example = Example(row["match"], start_ms, end_ms, checked_name(row["name"]))
        places[example] = f"{table.path}, {table.row_name} {line}"
    return Examples(places)


def read_examples(source: Path | pl.DataFrame, encoding: str = "utf-8") -> Examples:
    """Read plays to be taught. Raises InputError, naming the row, for one that cannot be a play."""
    name = source if isinstance(source, Path) else "the data frame"
    return checked_examples(name, read_plays(source, encoding))


def checked_examples(source: Path | str, examples: Examples) -> Examples:
    """Return the examples. Raises InputError, naming the row, for one that cannot be a play."""
    before = None
    if not 0 < len(examples.places) <= MOST_EXAMPLES:
        count = f"{len(examples.places):,}" if examples.places else "no"
        raise InputError(
            f"{source}: it has {count} rows with a name, and needs 1 to {MOST_EXAMPLES:,}"
        )
    for example in examples.places:
        if fault := length_fault(example):
            raise examples.error(example, fault)
    for example in sorted(examples.places):
        if (
            before
            and before.match == example.match
            and spelling_key(before.name) != spelling_key(example.name)
            and 2 * before.end_ms > example.start_ms + example.end_ms
        ):
            other = examples.places[before].rpartition(", ")[2]
            raise examples.error(example, f"most of it is also {before.name!r}, in {other}")
        before = example
    return examples
