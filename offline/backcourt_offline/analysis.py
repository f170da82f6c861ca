"""The live analyzer, run over a recording."""

from collections.abc import Iterator

from backcourt_models.messages import Message
from backcourt_models.model import TacticModel
from backcourt_models.move import Move
from backcourt_offline.recording import Recording
from backcourt_stream.analyzer import MatchAnalyzer


def analyze(recording: Recording, model: TacticModel | None = None) -> Iterator[Message]:
    """Yield the messages that the match would have given live, revisions included."""
    analyzer = MatchAnalyzer(recording.start, model)
    for record in recording.records():
        yield from analyzer.push(record)


def cut_moves(recording: Recording) -> list[Move]:
    """Return the moves before the match's shots, exactly as the live path cuts them."""
    moves: list[Move] = []
    analyzer = MatchAnalyzer(recording.start, archive=moves.append)
    for record in recording.records():
        analyzer.push(record)
    return moves
