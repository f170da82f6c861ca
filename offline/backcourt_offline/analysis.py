"""The live analyzer, run over a recording."""

from collections.abc import Iterable, Iterator

from backcourt_models.errors import InputError, ModelError
from backcourt_models.messages import Frame, Message, Recognition, Retraction
from backcourt_models.model import TacticModel
from backcourt_models.move import Move
from backcourt_offline.recording import Recording
from backcourt_stream.analyzer import MatchAnalyzer, Quality


def analyze(recording: Recording, model: TacticModel | None = None) -> Iterator[Message]:
    """Yield the messages that the match would have given live, revisions included.

    Raises InputError at the end if its events have turned out to be on another clock.
    """
    return _run(recording, _analyzer(recording, model))


def analyze_to_end(
    recording: Recording, model: TacticModel | None = None, *, any_events: bool = False
) -> tuple[list[Message], Quality]:
    """Return the messages that still hold at the match's end, and the analyzer's counts.

    With `any_events`, it takes even those that do not fit the positions.
    """
    analyzer = _analyzer(recording, model)
    return standing(_run(recording, analyzer, any_events=any_events)), analyzer.quality


def standing(messages: Iterable[Message]) -> list[Message]:
    """Return the last revision of all that still holds at the end, in order of time."""
    latest: dict[str, Message] = {}
    for message in messages:
        if isinstance(message, Retraction):
            latest.pop(message.of, None)
        elif not isinstance(message, Frame):
            latest[message.id] = message
    kept = (m for m in latest.values() if not isinstance(m, Recognition) or m.shot in latest)
    return sorted(kept, key=lambda message: message.t_ms)


def cut_moves(recording: Recording) -> list[Move]:
    """Return the moves before the match's shots, exactly as the live path cuts them."""
    moves: list[Move] = []
    list(_run(recording, MatchAnalyzer(recording.start, archive=moves.append)))
    return moves


def _run(
    recording: Recording, analyzer: MatchAnalyzer, *, any_events: bool = False
) -> Iterator[Message]:
    for record in recording.records():
        yield from analyzer.push(record)
    if not any_events and (adrift := analyzer.scout_adrift):
        start, end = ((t_ms - int(recording.frames.t_ms[0])) // 60_000 for t_ms in adrift)
        raise InputError(
            f"{recording.start.match}: from minute {start} to {end} of the recording, the events "
            "do not fit the shots in the positions: they are of another match, or timed on another "
            "clock, such as the match clock. Time them on the positions' clock, or leave them out"
        )


def _analyzer(recording: Recording, model: TacticModel | None) -> MatchAnalyzer:
    """Live, a model for another sport is set aside. Here it was asked for, so it is an error."""
    start = recording.start
    if model is not None and model.sport.name != start.sport:
        raise ModelError(f"the model is for {model.sport.name}, and {start.match} is {start.sport}")
    return MatchAnalyzer(start, model)
