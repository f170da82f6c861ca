"""Score detection against a simulated match's truth, or against a real match's scout."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

import numpy as np
from msgspec import structs

from backcourt_models.match_log import standing
from backcourt_models.messages import Message, Pass, Possession, Recognition, Shot
from backcourt_models.recording import Recording
from backcourt_models.records import Frames, Lineup, ScoutEvent
from backcourt_models.tactics.model import TacticModel
from backcourt_offline.analysis import analyze
from backcourt_offline.inspection.pairing import closest_pairs
from backcourt_offline.inspection.quality import turnover_agreement
from backcourt_offline.truth import Truth
from backcourt_stream.analyzer import MatchAnalyzer

SAME_EVENT_MS = 500
"""A detection by the right players this close to a true release is that event."""
SAME_TURNOVER_MS = 3000
"""A lost ball has no sharp moment: a player who is whistled for steps holds it a while longer."""
EXACT_MS = 100
"""A release is meant to be timed to within two frames."""
PROMPT_MS = 600
"""A recognition is meant to be sent within this time of the release."""

Tally = Counter[str]
"""Counts, which add up over matches. `detection_scores` turns them into shares."""


def paired(
    true: Sequence[Any],
    found: Sequence[Any],
    who: Callable[[Any], Hashable],
    *,
    when: Callable[[Any], int] = attrgetter("t_ms"),
    within_ms: int = SAME_EVENT_MS,
) -> list[tuple[Any, Any]]:
    """Pair true and found events of the same players, one to one, in the order of the true."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, events in enumerate((true, found)):
        for index, event in enumerate(events):
            groups[who(event)][side].append(index)
    pairs = []
    for rows, columns in groups.values():
        late = np.subtract.outer([when(true[r]) for r in rows], [when(found[c]) for c in columns])
        apart = np.abs(late).astype(np.float64)
        pairs += [(rows[r], columns[c]) for r, c in closest_pairs(apart, apart <= within_ms)]
    return [(true[row], found[column]) for row, column in sorted(pairs)]


def _without_scout(recording: Recording) -> Recording:
    start = structs.replace(recording.start, has_periods=False)
    lineups = tuple(entry for entry in recording.timeline if isinstance(entry, Lineup))
    return replace(recording, start=start, timeline=lineups)


def frame_by_frame(
    recording: Recording, model: TacticModel | None = None
) -> Iterator[tuple[Message, int]]:
    """Each message, with the time of the frame that brought it."""
    analyzer, now_ms = MatchAnalyzer(recording.start, model), 0
    for record in recording.records(block=1):
        now_ms = int(record.t_ms[0]) if isinstance(record, Frames) else now_ms
        yield from ((message, now_ms) for message in analyzer.push(record))


def _standing_shots(messages: Sequence[Message]) -> tuple[list[Shot], int]:
    """The final revisions of the shots that hold, and how many were retracted."""
    shots = [message for message in standing(messages) if isinstance(message, Shot)]
    ever = {message.id for message in messages if isinstance(message, Shot)}
    return shots, len(ever) - len(shots)


def _count_turnovers(truth: Truth, messages: Sequence[Message], prefix: str = "") -> Tally:
    true = [each for each in truth.possessions if each.ended == "turnover"]
    found = [m for m in standing(messages) if isinstance(m, Possession) and m.ended == "turnover"]
    when = attrgetter("end_ms")
    right = paired(true, found, attrgetter("team"), when=when, within_ms=SAME_TURNOVER_MS)
    counts = {"true": len(true), "found": len(found), "right": len(right)}
    return Counter({f"{prefix}{kind}_turnovers": count for kind, count in counts.items()})


def against_truth(recording: Recording, truth: Truth, messages: Sequence[Message]) -> Tally:
    """Count hits and misses, from the positions alone and in the `messages` with the scout.

    The warm-up and the break are part of the test: whatever is found in them is wrong.
    """
    sent = list(frame_by_frame(_without_scout(recording)))
    alone = standing(message for message, _ in sent)
    shots = [message for message in alone if isinstance(message, Shot)]
    passes = [message for message in alone if isinstance(message, Pass)]
    recognised = {
        m.shot: (m.formation, sent_ms) for m, sent_ms in sent if isinstance(m, Recognition)
    }
    tally = Counter(true_shots=len(truth.shots), found_shots=len(shots))
    tally.update(true_passes=len(truth.passes), found_passes=len(passes))
    tally.update(_count_turnovers(truth, alone))
    tally["right_passes"] = len(paired(truth.passes, passes, lambda p: (p.passer, p.receiver)))
    for true, shot in paired(truth.shots, shots, attrgetter("player")):
        formation, sent_ms = recognised[shot.id]
        tally["right_shots"] += 1
        tally["exact_releases"] += abs(shot.t_ms - true.t_ms) <= EXACT_MS
        tally["prompt_recognitions"] += sent_ms - true.t_ms <= PROMPT_MS
        tally["right_situations"] += shot.situation == true.situation
        tally["formations"] += true.formation is not None
        tally["right_formations"] += true.formation is not None and formation == true.formation

    told = {e.id for e in recording.timeline if isinstance(e, ScoutEvent) and e.kind == "shot"}
    if told:
        scouted, retracted = _standing_shots(messages)
        pairs = paired(truth.shots, scouted, attrgetter("player"))
        tally.update(scouted_true_shots=len(truth.shots), scouted_right_shots=len(pairs))
        tally.update(scouted_found_shots=len(scouted), retracted=retracted)
        tally.update(_count_turnovers(truth, messages, "scouted_"))
        tally["outcomes"] = sum(true.event in told for true in truth.shots)
        tally["right_outcomes"] = sum(true.outcome == shot.outcome for true, shot in pairs)
    return tally


def against_scout(recording: Recording, messages: Sequence[Message]) -> Tally:
    """Count how far the positions alone and the scout agree, where there is no other truth."""
    events = {e.id: e for e in recording.timeline if isinstance(e, ScoutEvent)}
    logged = sum((e.outcome is not None or e.missed) and not e.deleted for e in events.values())
    if not logged:
        return Counter()
    alone = {m.t_ms for m in standing(analyze(_without_scout(recording))) if isinstance(m, Shot)}
    shots, retracted = _standing_shots(messages)
    tally = Counter(
        scout_shots=logged,
        scout_shots_detected=sum(shot.t_ms in alone for shot in shots if shot.outcome),
        scouted_found_shots=len(shots),
        retracted=retracted,
    )
    if lost := turnover_agreement(recording, standing(messages)):
        tally.update(scout_true_turnovers=lost.logged, scout_found_turnovers=lost.tracked)
        tally.update(scout_right_turnovers=lost.matched)
    return tally


def detection_scores(tally: Tally) -> dict[str, float]:
    """Every score for which the tally has counts."""

    def f1(kind: str, prefix: str = "") -> tuple[int, int]:
        true, found = tally[f"{prefix}true_{kind}"], tally[f"{prefix}found_{kind}"]
        return 2 * tally[f"{prefix}right_{kind}"], true and true + found

    shares = {
        "shot_f1": f1("shots"),
        "pass_f1": f1("passes"),
        "turnover_f1": f1("turnovers"),
        "releases_within_100_ms": (tally["exact_releases"], tally["right_shots"]),
        "recognitions_within_600_ms": (tally["prompt_recognitions"], tally["right_shots"]),
        "situations_right": (tally["right_situations"], tally["right_shots"]),
        "formations_right": (tally["right_formations"], tally["formations"]),
        "shot_f1_with_scout": f1("shots", "scouted_"),
        "turnover_f1_with_scout": f1("turnovers", "scouted_"),
        "turnover_f1_against_scout": f1("turnovers", "scout_"),
        "outcomes_on_the_right_shot": (tally["right_outcomes"], tally["outcomes"]),
        "scout_shots_detected": (tally["scout_shots_detected"], tally["scout_shots"]),
        "shots_retracted": (tally["retracted"], tally["scouted_found_shots"] + tally["retracted"]),
        "shooters_right": (tally["right_shooters"], tally["clips"]),
        "shots_a_clip": (tally["clip_shots"], tally["clips"]),
        "assists_found": (tally["found_assists"], tally["assists"]),
        "passes_a_clip": (tally["clip_passes"], tally["clips"]),
    }
    return {name: part / whole for name, (part, whole) in shares.items() if whole}
