"""One match, with whatever labels it has: a truth, a scorer's clips, or only a scout."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field

from backcourt_models.messages import Shot
from backcourt_models.move import Move
from backcourt_offline.analysis import standing
from backcourt_offline.evaluation import detection
from backcourt_offline.evaluation.clips import Clip, against_clips, last_shots
from backcourt_offline.evaluation.recognition import MoveKey
from backcourt_offline.recording import Recording
from backcourt_offline.truth import TrueShot, Truth
from backcourt_stream.analyzer import MatchAnalyzer


@dataclass
class Labelled:
    """What is kept of a match once its positions are gone."""

    match: str
    moves: list[Move]
    judged: list[Move]
    """The moves that recognition is scored on."""
    tally: detection.Tally
    simulated: bool
    true_shots: dict[int, TrueShot] | None = None
    finishes: dict[MoveKey, Hashable] = field(default_factory=dict)


def label(recording: Recording, truth: Truth | None, clips: list[Clip] | None) -> Labelled:
    """Cut a match's moves, and score its detection by its truth, its clips or its scout."""
    match, simulated = recording.start.match, recording.start.simulated
    moves: list[Move] = []
    analyzer = MatchAnalyzer(recording.start, archive=moves.append)
    said = [message for record in recording.records() for message in analyzer.push(record)]
    if truth is not None:
        pairs = detection.paired(truth.shots, moves, lambda either: either.team)
        tally = detection.against_truth(recording, truth, said)
        true_shots = {move.t_ms: true for true, move in pairs}
        return Labelled(match, moves, moves, tally, simulated, true_shots)
    if clips is None:
        return Labelled(match, moves, moves, detection.against_scout(recording, said), simulated)
    messages = standing(said)
    last = last_shots((m.t_ms for m in messages if isinstance(m, Shot)), clips)
    return Labelled(
        match,
        moves,
        [move for move in moves if move.t_ms in last],
        against_clips(messages, clips),
        simulated,
        finishes=finishes_of(match, last),
    )


def finishes_of(match: str, last: Mapping[int, Clip]) -> dict[MoveKey, Hashable]:
    """How each clip's last shot was finished, where that is charted."""
    return {(match, t): (c.finish, c.assist is None) for t, c in last.items() if c.finish}
