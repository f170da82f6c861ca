"""The live analyzer, run over a recording."""

from collections.abc import Iterable, Iterator

from backcourt_models.errors import ModelError
from backcourt_models.messages import Frame, Message, Recognition, Retraction
from backcourt_models.model import TacticModel
from backcourt_models.move import Move
from backcourt_offline.recording import Recording
from backcourt_stream.analyzer import MatchAnalyzer, Quality


def analyze(recording: Recording, model: TacticModel | None = None) -> Iterator[Message]:
    """Yield the messages that the match would have given live, revisions included."""
    analyzer = _analyzer(recording, model)
    for record in recording.records():
        yield from analyzer.push(record)


def analyze_to_end(
    recording: Recording, model: TacticModel | None = None
) -> tuple[list[Message], Quality]:
    """Return the messages that still hold at the match's end, and the analyzer's counts."""
    analyzer = _analyzer(recording, model)
    messages = standing(m for record in recording.records() for m in analyzer.push(record))
    return messages, analyzer.quality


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
    analyzer = MatchAnalyzer(recording.start, archive=moves.append)
    for record in recording.records():
        analyzer.push(record)
    return moves


def _analyzer(recording: Recording, model: TacticModel | None) -> MatchAnalyzer:
    """Live, a model for another sport is set aside. Here it was asked for, so it is an error."""
    start = recording.start
    if model is not None and model.sport.name != start.sport:
        raise ModelError(f"the model is for {model.sport.name}, and {start.match} is {start.sport}")
    return MatchAnalyzer(start, model)
