"""Examples from a Sportscode XML timeline, whose times are those of a match's video."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from backcourt_models.errors import InputError
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.naming import checked_name
from backcourt_offline.review.analyzed_match import AnalyzedMatch
from backcourt_offline.review.timeline import video_zeros
from backcourt_offline.training.examples import Examples, checked_examples
from backcourt_stream.library import video
from backcourt_stream.library.library import Library
from backcourt_stream.sources.tables.content import blaming
from backcourt_stream.sources.tables.table import read_bytes, spelling_key

MAX_BYTES = 20 << 20
"""A match's timeline has well under 1 MB."""


class VideoTimes(NamedTuple):
    """How the times of a timeline become those of its match's positions."""

    match: str
    zeros_ms: Mapping[int, float]
    """For each period's start in the positions, when the video would have begun by that period."""

    def span_ms(self, start_s: float, end_s: float) -> tuple[int, int]:
        """A clip may begin a little before its period does, so its end tells the period."""
        zeros = sorted(self.zeros_ms.items())
        begun = [zero_ms for start_ms, zero_ms in zeros if start_ms < zero_ms + 1000 * end_s]
        zero_ms = begun[-1] if begun else zeros[0][1]
        return round(zero_ms + 1000 * start_s), round(zero_ms + 1000 * end_s)


def timelines_at(path: Path) -> list[Path]:
    """Return the XML file at a path, or those in a folder. A table has none."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [f for f in files if f.suffix.lower() == ".xml" and not f.name.startswith(".")]


def read_timelines(
    paths: Sequence[Path], codes: Collection[str], times_of: Callable[[Path], VideoTimes]
) -> Examples:
    """Read the instances that have one of these codes, as examples of plays with those names.

    Raises InputError for a file that is no timeline, and for an instance that cannot be a play.
    """
    instances = {path: list(_instances(path)) for path in paths}
    known = {spelling_key(code): code for each in instances.values() for code, _ in each}
    unknown = [code for code in codes if spelling_key(code) not in known]
    source = paths[0] if len(paths) == 1 else paths[0].parent
    if unknown or not codes:
        cause = f"no instance has the code {unknown[0]!r}" if codes else "say which codes are plays"
        choices = ", ".join(map(repr, sorted(known.values())[:60]))
        raise InputError(f"{source}: {cause}. Give --code for each, from {choices}")
    names = {spelling_key(code): checked_name(code) for code in codes}
    places = {}
    for path in paths:
        times = times_of(path)
        for number, (code, instance) in enumerate(instances[path], 1):
            if name := names.get(spelling_key(code)):
                with blaming(place := f"{path}, instance {number}"):
                    span = times.span_ms(_seconds(instance, "start"), _seconds(instance, "end"))
                places[Example(times.match, *span, name)] = place
    return checked_examples(source, Examples(places))


def video_times(
    timeline: Path, matches: Sequence[AnalyzedMatch], offsets: Mapping[int, float]
) -> VideoTimes:
    """Set a timeline in step by `--offset`, with its match among these."""
    match = match_of(timeline, {match.state.match: match for match in matches})
    if not offsets:
        raise InputError(
            f"{timeline}: give --offset PERIOD=TIME, each throw-off's time in its video"
        )
    zeros = video_zeros(match, offsets)
    return VideoTimes(match.state.match, {match.throw_offs[n]: zero for n, zero in zeros.items()})


def marked_times(timeline: Path, library: Library, match: str) -> VideoTimes:
    """Set a timeline in step by the marks of its match's video in the library."""
    attached, zeros = video.videos(library).get(match), dict[int, float]()
    for period in video.periods_of(library, match):
        if (zero_ms := period.zero_ms(attached)) is None:
            raise InputError(
                f"{timeline}: period {period.number} of {match!r} is not in step with a video: "
                "mark it on the match's page, or give --offset PERIOD=TIME"
            )
        zeros[period.start_ms] = zero_ms
    return VideoTimes(match, zeros)


def match_of[Match](timeline: Path, matches: Mapping[str, Match]) -> Match:
    """Return the match that a timeline is named after, or else the only one."""
    named = [m for id, m in matches.items() if spelling_key(id) == spelling_key(timeline.stem)]
    if len(found := named or list(matches.values())) != 1:
        choices = ", ".join(map(repr, list(matches)[:20])) or "none"
        raise InputError(f"{timeline}: name the file after its match, which is one of {choices}")
    return found[0]


def _instances(path: Path) -> Iterator[tuple[str, ElementTree.Element]]:
    try:
        root = ElementTree.fromstring(read_bytes(path, MAX_BYTES))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: it is not XML: {error}") from None
    if root.find("ALL_INSTANCES/instance") is None:
        raise InputError(f"{path}: it is no Sportscode timeline, or has no instance")
    for instance in root.iterfind("ALL_INSTANCES/instance"):
        yield instance.findtext("code", "").strip(), instance


def _seconds(instance: ElementTree.Element, tag: str) -> float:
    text = instance.findtext(tag, "")
    try:
        if math.isfinite(seconds := float(text.replace(",", "."))):
            return seconds
    except ValueError:
        pass
    raise InputError(f"its {tag} is {text[:40]!r}, and not a number of seconds")
