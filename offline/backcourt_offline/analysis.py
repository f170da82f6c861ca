"""The live analyzer, run over a recording."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

import msgspec

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import InputError, ModelError
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Frame, Message
from backcourt_models.move import Move
from backcourt_models.move_codec import unpack_move
from backcourt_models.recording import Recording
from backcourt_models.tactics.model import TacticModel
from backcourt_stream.analyzer import Archive, MatchAnalyzer, Quality

Cut = Move | AttackTracks
"""What the analyzer cuts from a match for training."""


def analyze(
    recording: Recording, model: TacticModel | None = None, *, archive: Archive | None = None
) -> Iterator[Message]:
    """Yield the messages that the match would have given live, revisions included.

    `archive` is called with each attack and each shot's move.
    Raises InputError at the end if its events have turned out to be on another clock.
    """
    return _run(recording, _analyzer(recording, model, archive))


def analyze_to_log(
    recording: Recording,
    model: TacticModel | None = None,
    *,
    any_events: bool = False,
    archive: Archive | None = None,
) -> tuple[MatchLog, Quality]:
    """Return the log of the whole match, and the analyzer's counts.

    With `any_events`, it takes even those that do not fit the positions.
    """
    analyzer = _analyzer(recording, model, archive)
    return MatchLog(_run(recording, analyzer, any_events=any_events)), analyzer.quality


def analyze_to_end(
    recording: Recording, model: TacticModel | None = None, *, any_events: bool = False
) -> tuple[list[Message], Quality]:
    """Like `analyze_to_log`, but return only the messages that still hold at the match's end."""
    log, quality = analyze_to_log(recording, model, any_events=any_events)
    return log.messages(), quality


def cut_match(recording: Recording) -> list[Cut]:
    """Return the match's attacks and its shots' moves, exactly as the live path cuts them."""
    cuts: list[Cut] = []
    list(analyze(recording, archive=cuts.append))
    return cuts


def cuts_in(model: TacticModel) -> list[Cut]:
    """Return all that a model was trained on."""
    return [*map(unpack_move, model.moves), *model.attacks]


def moves_among(cuts: Iterable[Cut]) -> list[Move]:
    """Return the shots' moves without the attacks."""
    return [cut for cut in cuts if isinstance(cut, Move)]


def _run(
    recording: Recording, analyzer: MatchAnalyzer, *, any_events: bool = False
) -> Iterator[Message]:
    for record in recording.records():
        yield from analyzer.push(record)
    if not any_events and (mismatch := analyzer.scout_clock_mismatch):
        start, end = ((t_ms - int(recording.frames.t_ms[0])) // 60_000 for t_ms in mismatch)
        raise InputError(
            f"{recording.start.match}: from minute {start} to {end} of the recording, the events "
            "do not fit the shots in the positions: they are of another match, or timed on another "
            "clock, such as the match clock. Time them on the positions' clock, or leave them out"
        )


def _analyzer(
    recording: Recording, model: TacticModel | None, archive: Archive | None = None
) -> MatchAnalyzer:
    """Live, a model for another sport is set aside. Here it was asked for, so it is an error."""
    start = recording.start
    if model is not None and model.sport.name != start.sport:
        raise ModelError(f"the model is for {model.sport.name}, and {start.match} is {start.sport}")
    return MatchAnalyzer(start, model, archive=archive)


def write_json_lines(messages: Iterable[Message], out: BinaryIO) -> None:
    """Write every message but the frames, one a line."""
    encoder = msgspec.json.Encoder()
    out.writelines(encoder.encode(m) + b"\n" for m in messages if not isinstance(m, Frame))
    out.flush()
