"""The analyzer on blocks of frames, beside the same detection a frame at a time in NumPy."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from backcourt_models.move import FRAME_MS
from backcourt_models.recording import Entry, Recording
from backcourt_models.records import Frames, MatchStart, Period, ScoutEvent
from backcourt_models.tactics.model_file import load_model
from backcourt_models.tactics.template import lay_out
from backcourt_offline.analysis import analyze, analyze_to_log
from backcourt_stream.analyzer import warm_up
from backcourt_stream.analyzer.tracking.ring_buffers import CATCH, NEVER, SHOT
from backcourt_stream.analyzer.tracking.tracker import Tracker
from benchmarks.baselines.numpy_detection import Detector, Found
from benchmarks.figures import Figure, compared
from benchmarks.rig import Rig
from benchmarks.stopwatch import cpu_timed

COMPARED_FRAMES = 24_000
TARGET_FRAMES_PER_S = 200_000
LONGER = 10
SAME_CPU = 1.1
"""Two timings within this ratio count as the same."""


def detected(frames: Frames) -> list[Found]:
    """The catches and shots that the analyzer's kernels find."""
    tracker = Tracker.starting(MatchStart(match=frames.match, origin="centre"))
    slots = tracker.slots_of(frames.tracks)
    tracker.admit_teams(sorted({team for team, _ in frames.tracks} - {"ball"}))
    index, found, kinds = 0, [], {CATCH: "catch", SHOT: "shot"}
    tracker.use_templates(table := lay_out([]))
    while index < len(frames):
        index, detections, _ = tracker.advance(table, frames.t_ms, frames.xy, slots, index, -NEVER)
        found += detections
    found = [each for each in found if each.kind in kinds]
    return [Found(kinds[f.kind], f.frame, tracker.tracks[f.slot].player) for f in found]


def detected_in_numpy(frames: Frames) -> list[Found]:
    detector = Detector(frames.tracks)
    for xy in frames.xy:
        detector.push(xy)
    return detector.found


def analyzer(rig: Rig) -> Iterator[Figure]:
    warm_up(model := load_model(rig.model))
    frames = rig.play[: rig.sized(COMPARED_FRAMES)]
    found, ours = cpu_timed(lambda: detected(frames), 5)
    expected, theirs = cpu_timed(lambda: detected_in_numpy(frames))
    assert found == expected, f"the detections differ: {sorted(set(found) ^ set(expected))[:6]}"
    ours, theirs = ours / len(frames), theirs / len(frames)
    yield compared("Detecting catches and shots, a frame", ours, "NumPy", theirs, 50)

    recording = rig.match.recording
    plays = len(model.offence.templates)
    for work, used in ("without a model", None), (f"with {plays} plays", model):
        _, whole = cpu_timed(lambda used=used: list(analyze(recording, used)), 5)
        rate = len(recording.frames) / whole
        yield Figure(
            f"The whole analyzer, {work}",
            f"{round(rate, -3):,.0f} frames/s",
            "NumPy, detection only",
            f"{theirs * rate:.1f}×",
            f"{TARGET_FRAMES_PER_S:,} frames/s",
            rate >= TARGET_FRAMES_PER_S,
        )


def long_match(rig: Rig) -> Iterator[Figure]:
    warm_up(model := load_model(rig.model))
    once, times = rig.match.recording, rig.sized(LONGER)

    def cpu_s(recording: Recording, runs: int) -> float:
        return cpu_timed(lambda: analyze_to_log(recording, model)[0].attacks(), runs)[1]

    short, long = cpu_s(once, 5), cpu_s(repeated(once, times), 2) / times
    minutes = len(once.frames) * FRAME_MS / 60_000
    figure = compared(
        f"A match {times} times as long, a minute", long / minutes, "Once", short / minutes
    )
    yield figure._replace(
        ratio=f"{long / short:.2f}× its time", target="The same", met=long <= SAME_CPU * short
    )


def repeated(recording: Recording, times: int) -> Recording:
    """One match in which a recording is played again and again, in further periods."""
    frames = recording.frames
    span_ms = int(frames.t_ms[-1] - frames.t_ms[0]) + FRAME_MS

    def again(entry: Entry, turn: int) -> Entry:
        entry = replace(entry, t_ms=entry.t_ms + turn * span_ms)
        if isinstance(entry, ScoutEvent):
            return replace(entry, id=f"{entry.id}/{turn}")
        if isinstance(entry, Period):
            return replace(entry, number=entry.number + 2 * turn)
        return entry

    t_ms = np.concatenate([frames.t_ms + turn * span_ms for turn in range(times)])
    return Recording(
        recording.start,
        Frames(frames.match, frames.tracks, t_ms, np.tile(frames.xy, (times, 1, 1))),
        tuple(again(entry, turn) for turn in range(times) for entry in recording.timeline),
    )
