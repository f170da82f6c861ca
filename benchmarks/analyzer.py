"""The analyzer on blocks of frames, beside the same detection a frame at a time in NumPy."""

from collections.abc import Iterator

from backcourt_models.records import Frames, MatchStart
from backcourt_models.tactics.model_file import load_model
from backcourt_models.tactics.template import lay_out
from backcourt_offline.analysis import analyze
from backcourt_stream.analyzer import warm_up
from backcourt_stream.analyzer.tracking.ring_buffers import CATCH, NEVER, SHOT
from backcourt_stream.analyzer.tracking.tracker import Tracker
from benchmarks.baselines.numpy_detection import Detector, Found
from benchmarks.figures import Figure, compared
from benchmarks.rig import Rig
from benchmarks.stopwatch import cpu_timed

COMPARED_FRAMES = 24_000
TARGET_FRAMES_PER_S = 200_000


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
