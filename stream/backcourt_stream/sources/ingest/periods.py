"""What the scout's entries in a journal say about whether the match was being played."""

from collections import Counter
from collections.abc import Sequence

from backcourt_models.records import Period, Record, ScoutEvent

WHISTLE_MS = 10_000
"""A scout may log a whistle this late."""


def is_decided(records: Sequence[Record]) -> bool:
    """Return whether a second half has ended with one team ahead."""
    periods = [(each.number, each.phase == "end") for each in records if isinstance(each, Period)]
    number, has_ended = max(periods, default=(0, False))
    events = {each.id: each for each in records if isinstance(each, ScoutEvent)}.values()
    goals = Counter(event.team for event in events if event.outcome == "goal" and not event.deleted)
    most, fewer, *_ = *sorted(goals.values(), reverse=True), 0, 0
    return has_ended and number % 2 == 0 and most > fewer


def is_break(records: Sequence[Record], first_ms: int, last_ms: int) -> bool:
    """Return whether a span is known to lie outside every period."""
    marks = {(each.number, each.phase): each.t_ms for each in records if isinstance(each, Period)}
    spans = [
        (t_ms, marks.get((number, "end"), last_ms + WHISTLE_MS))
        for (number, phase), t_ms in marks.items()
        if phase == "start"
    ]
    return bool(spans) and all(
        end_ms <= first_ms + WHISTLE_MS or last_ms <= start_ms for start_ms, end_ms in spans
    )
