"""Score the play to which each shot, turnover and seven-metre won was credited."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from backcourt_models.messages import Message, Possession, Recognition
from backcourt_offline.evaluation.detection import paired
from backcourt_offline.evaluation.plays import Meanings, Scores, is_right, mean, share
from backcourt_offline.truth import TruePossession, TrueShot

EARLY_MS, LATE_MS = 3000, 9000
"""How far a detected possession may end from the true one. One that wins a seven-metre goes on
until the ball is passed to the thrower."""


class Credit(NamedTuple):
    """The play that something truly came from, and the tactic that the analyzer gave it."""

    play: str | None
    tactic: str | None
    confidence: float = 0.0
    same_flank: bool | None = None


def shot_credits(standing: Sequence[Message], shots: Sequence[TrueShot]) -> Iterator[Credit]:
    """A shot that was missed has no tactic, and one that was never taken has no play."""
    messages = [m for m in standing if isinstance(m, Recognition) and m.side == "offence"]
    pairs = dict(paired(shots, messages, lambda either: either.team))
    for shot in shots:
        if seen := pairs.get(shot):
            same_flank = seen.flank == shot.flank if seen.flank and shot.flank else None
            yield Credit(shot.play, seen.tactic, seen.confidence, same_flank)
        else:
            yield Credit(shot.play, None)
    yield from (Credit(None, m.tactic, m.confidence) for m in messages if m not in pairs.values())


def possession_credits(
    standing: Sequence[Message], possessions: Sequence[TruePossession]
) -> Iterator[Credit]:
    """One for each true turnover and seven-metre won."""
    messages = [m for m in standing if isinstance(m, Possession) and m.ended != "shot"]
    for true in (each for each in possessions if each.ended in ("turnover", "seven-metre won")):
        late = {m.end_ms - true.end_ms: m.tactic for m in messages if m.team == true.team}
        near = [late_ms for late_ms in late if -EARLY_MS < late_ms < LATE_MS]
        yield Credit(true.play, late[min(near, key=abs)] if near else None)


def score_credits(credits: Sequence[Credit], meanings: Meanings) -> Scores:
    """Recall among those that came from a play, and precision among those given a tactic."""
    right = sum(is_right(each.tactic, each.play, meanings) for each in credits)
    true, named = sum(bool(c.play) for c in credits), sum(bool(c.tactic) for c in credits)
    return {"from_plays": true, "recall": share(right, true), "precision": share(right, named)}


def score_shots(credits: Sequence[Credit], meanings: Meanings) -> Scores:
    """The same for shots, whose recognitions also have a confidence and a flank."""
    tactics = {each.tactic for each in credits if each.tactic}
    right = [each for each in credits if is_right(each.tactic, each.play, meanings)]
    flanks = Counter((c.tactic, c.same_flank) for c in right if c.same_flank is not None)
    # Training cannot know which of a play's two mirror images the truth calls left.
    alike = sum(max(flanks[tactic, True], flanks[tactic, False]) for tactic in tactics)
    return score_credits(credits, meanings) | {
        "confidence": mean(each.confidence for each in credits if each.tactic),
        "tactics_per_play": share(len(tactics), len({*map(meanings.get, tactics)} - {None})),
        "free_play_as_noise": mean(each.tactic is None for each in credits if each.play is None),
        "flank": share(alike, flanks.total()),
    }
