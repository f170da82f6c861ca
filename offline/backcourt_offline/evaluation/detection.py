"""Score detection against a simulated match's truth, or against a real match's scout."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from backcourt_models.messages import Message, Pass, Recognition, Shot
from backcourt_models.records import Frames, Lineup, ScoutEvent
from backcourt_offline.analysis import analyze, standing
from backcourt_offline.inspection.pairing import closest_pairs
from backcourt_offline.recording import Recording
from backcourt_offline.truth import TrueShot, Truth
from backcourt_stream.analyzer import MatchAnalyzer

SAME_EVENT_MS = 500
"""A detection by the right players this close to a true release is that event."""
EXACT_MS = 100
PROMPT_MS = 600

Tally = Counter[str]
"""Counts, which add up over matches. `detection_scores` turns them into shares."""


def paired(
    true: Sequence[Any], found: Sequence[Any], who: Callable[[Any], Hashable]
) -> list[tuple[Any, Any]]:
    """Pair true and found events of the same players, one to one, in the order of the true."""
    groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, events in enumerate((true, found)):
        for index, event in enumerate(events):
            groups[who(event)][side].append(index)
    pairs = []
    for rows, columns in groups.values():
        late = np.subtract.outer([true[r].t_ms for r in rows], [found[c].t_ms for c in columns])
        apart = np.abs(late).astype(np.float64)
        pairs += [(rows[r], columns[c]) for r, c in closest_pairs(apart, apart <= SAME_EVENT_MS)]
    return [(true[row], found[column]) for row, column in sorted(pairs)]


def _shooter(shot: Shot | TrueShot) -> str:
    return shot.player


def _without_scout(recording: Recording) -> Recording:
    start = structs.replace(recording.start, has_periods=False)
    lineups = tuple(entry for entry in recording.timeline if isinstance(entry, Lineup))
    return replace(recording, start=start, timeline=lineups)


def _frame_by_frame(recording: Recording) -> Iterator[tuple[Message, int]]:
    """Each message, with the time of the frame that brought it."""
    analyzer, now_ms = MatchAnalyzer(recording.start), 0
    for record in recording.records(block=1):
        now_ms = int(record.t_ms[0]) if isinstance(record, Frames) else now_ms
        yield from ((message, now_ms) for message in analyzer.push(record))


def _standing_shots(messages: Sequence[Message]) -> tuple[list[Shot], int]:
    """The final revisions of the shots that hold, and how many were retracted."""
    shots = [message for message in standing(messages) if isinstance(message, Shot)]
    ever = {message.id for message in messages if isinstance(message, Shot)}
    return shots, len(ever) - len(shots)


def against_truth(recording: Recording, truth: Truth, said: Sequence[Message]) -> Tally:
    """Count hits and misses in the true periods: from positions alone, and in what was `said`."""
    sent = [
        (message, sent_ms)
        for message, sent_ms in _frame_by_frame(_without_scout(recording))
        if any(period.start_ms <= message.t_ms <= period.end_ms for period in truth.periods)
    ]
    shots = [message for message, _ in sent if isinstance(message, Shot)]
    passes = [message for message, _ in sent if isinstance(message, Pass)]
    recognised = {
        m.shot: (m.formation, sent_ms) for m, sent_ms in sent if isinstance(m, Recognition)
    }
    tally = Counter(true_shots=len(truth.shots), found_shots=len(shots))
    tally.update(true_passes=len(truth.passes), found_passes=len(passes))
    tally["right_passes"] = len(paired(truth.passes, passes, lambda p: (p.passer, p.receiver)))
    for true, shot in paired(truth.shots, shots, _shooter):
        formation, sent_ms = recognised[shot.id]
        tally["right_shots"] += 1
        tally["exact_releases"] += abs(shot.t_ms - true.t_ms) <= EXACT_MS
        tally["prompt_recognitions"] += sent_ms - true.t_ms <= PROMPT_MS
        tally["right_situations"] += shot.situation == true.situation
        tally["formations"] += true.formation is not None
        tally["right_formations"] += true.formation is not None and formation == true.formation

    told = {e.id for e in recording.timeline if isinstance(e, ScoutEvent) and e.kind == "shot"}
    if told:
        scouted, retracted = _standing_shots(said)
        pairs = paired(truth.shots, scouted, _shooter)
        tally.update(scouted_true_shots=len(truth.shots), scouted_right_shots=len(pairs))
        tally.update(scouted_found_shots=len(scouted), retracted=retracted)
        tally["outcomes"] = sum(true.event in told for true in truth.shots)
        tally["right_outcomes"] = sum(true.outcome == shot.outcome for true, shot in pairs)
    return tally


def against_scout(recording: Recording, said: Sequence[Message]) -> Tally:
    """Count how far the positions alone and the scout agree, where there is no other truth."""
    events = {e.id: e for e in recording.timeline if isinstance(e, ScoutEvent)}
    logged = sum((e.outcome is not None or e.missed) and not e.deleted for e in events.values())
    if not logged:
        return Counter()
    alone = {m.t_ms for m in analyze(_without_scout(recording)) if isinstance(m, Shot)}
    shots, retracted = _standing_shots(said)
    return Counter(
        scout_shots=logged,
        scout_shots_detected=sum(shot.t_ms in alone for shot in shots if shot.outcome),
        scouted_found_shots=len(shots),
        retracted=retracted,
    )


def detection_scores(tally: Tally) -> dict[str, float]:
    """Every score for which the tally has counts."""

    def f1(kind: str, prefix: str = "") -> tuple[int, int]:
        true, found = tally[f"{prefix}true_{kind}"], tally[f"{prefix}found_{kind}"]
        return 2 * tally[f"{prefix}right_{kind}"], true and true + found

    shares = {
        "shot_f1": f1("shots"),
        "pass_f1": f1("passes"),
        "releases_within_100_ms": (tally["exact_releases"], tally["right_shots"]),
        "recognitions_within_600_ms": (tally["prompt_recognitions"], tally["right_shots"]),
        "situations_right": (tally["right_situations"], tally["right_shots"]),
        "formations_right": (tally["right_formations"], tally["formations"]),
        "shot_f1_with_scout": f1("shots", "scouted_"),
        "outcomes_on_the_right_shot": (tally["right_outcomes"], tally["outcomes"]),
        "scout_shots_detected": (tally["scout_shots_detected"], tally["scout_shots"]),
        "shots_retracted": (tally["retracted"], tally["scouted_found_shots"] + tally["retracted"]),
        "shooters_right": (tally["right_shooters"], tally["clips"]),
        "shots_a_clip": (tally["clip_shots"], tally["clips"]),
        "assists_found": (tally["found_assists"], tally["assists"]),
        "passes_a_clip": (tally["clip_passes"], tally["clips"]),
    }
    return {name: part / whole for name, (part, whole) in shares.items() if whole}
