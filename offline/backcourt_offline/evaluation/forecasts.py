"""Score how early and how rightly plays are called."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from backcourt_models.messages import Forecast, Message, Play, Possession, Retraction
from backcourt_offline.evaluation.plays import LabelledRun, Meanings, Scores, is_right, mean, share

LEADS_MS = (4000, 3000, 2000, 1000, 500)


@dataclass
class Call:
    """A forecast, and what became of it."""

    forecast: Forecast
    until_ms: float = math.inf
    """When it was retracted, or its possession ended."""
    came_true: bool = False
    """Whether a `play` of its tactic followed while it stood."""


CalledRun = tuple[LabelledRun, Sequence[Call]]
"""A run, with the calls of its match. At most one of those stands at a time."""


def calls_in(sent: Iterable[Message]) -> list[Call]:
    """Follow each call through a match's messages, which are in the order of sending."""
    calls: list[Call] = []
    call = None
    for message in sent:
        if isinstance(message, Forecast) and not message.revision:
            calls.append(call := Call(message))
        elif call and isinstance(message, Play):
            call.came_true |= message.tactic == call.forecast.tactic
        elif call and _ends(message, call.forecast):
            call.until_ms, call = message.t_ms, None
    return calls


def _ends(message: Message, call: Forecast) -> bool:
    if isinstance(message, Possession):
        return message.team == call.team and not message.revision
    return isinstance(message, Retraction) and message.of == call.id


def score_lead(runs: Sequence[CalledRun], meanings: Meanings, lead_ms: int) -> Scores:
    """Score the calls that stood so long before the true end of some runs."""
    stood = [
        (run, call.forecast)
        for run, calls in runs
        for call in calls
        if call.forecast.t_ms <= run.end_ms - lead_ms < call.until_ms
    ]
    right = [(run, call) for run, call in stood if is_right(call.tactic, run.name, meanings)]
    return {
        "lead_s": lead_ms / 1000,
        "recall": share(len(right), len(runs)),
        "precision": share(len(right), len(stood)),
        "finisher": mean(run.finisher == call.finisher for run, call in right if run.finisher),
    }
