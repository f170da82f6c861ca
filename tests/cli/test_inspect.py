import json

import h5py
import numpy as np
import pytest
from typer.testing import CliRunner

import backcourt
from backcourt.cli import app
from backcourt_models.errors import BackcourtError
from backcourt_models.records import Period
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.model_file import encode_model
from backcourt_offline.training import train
from tests.browser import browser, page  # noqa: F401
from tests.moves import synthetic_moves
from tests.stream.analyzer.drill import Drill, scouted

NAME = "<b>[/red]A"


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def match(tmp_path):
    """Two shots that the scout logs 6 s late, one that never was, and three flaws in tracking."""
    drill = Drill().attack_once().attack_once().rest(60)
    recording = drill.recording()
    recording.frames.xy[600:640, 0] = np.nan
    recording.frames.xy[700, 1] += 5
    rows = backcourt.positions(recording)
    rows = rows.filter(~rows["t_ms"].is_between(50_050, 54_950))
    (folder := tmp_path / "derby").mkdir()
    rows.with_columns(rows["team"].replace("A", NAME)).write_csv(folder / "a.csv")
    logged = [f"{t_ms + 6000},goal,LB" for t_ms in drill.shots]
    log = ["t_ms,kind,player", "0,period_start,", *logged, "75000,wide,d3"]
    (folder / "b.csv").write_text("\n".join(log))
    (folder / "notes.csv").write_text("who,what\nme,balls\n")
    return folder


def test_the_figures_are_the_flaws_that_were_put_in(match):
    found = json.loads(run("inspect", match, "--json"))
    assert (found["rate_hz"], found["origin"], found["teams"]) == (20, "corner", [NAME, "D"])
    assert found["files"] == {
        "positions": ["a.csv"],
        "events": ["b.csv"],
        "lineup": [],
        "unread": ["notes.csv"],
    }
    assert found["periods"] == [{"number": 1, "start_ms": 0, "end_ms": None}]
    quality = found["quality"]
    assert quality["gaps"] == [{"t_ms": 50_000, "length_ms": 5000}]
    tracks = quality["tracks"]
    assert [(t["player"], t["longest_gap_ms"]) for t in tracks if t["gaps"]] == [("LW", 2050)]
    steps = {t["player"]: t["impossible_steps"] for t in tracks if t["impossible_steps"]}
    assert steps == {"LB": 2, "ball": 1}  # the drill's ball jumps back for the second attack
    scout = quality["scout"]
    assert scout["offset_ms"] == pytest.approx(6000, abs=100)
    assert [event["t_ms"] for event in scout["unmatched_events"]] == [75_000]
    assert (scout["events"], scout["shots_without_event"]) == (3, 0)


def test_analyze_lists_the_event_without_a_shot_too(match):
    listed = " ".join(run("analyze", match).split()).partition("no shot in the tracking")[2]
    assert "1:15.0 D d3 wide" in listed


def test_a_miss_whose_outcome_comes_from_its_flight_has_its_event():
    drill = Drill().attack_once().rest(20)
    recording = drill.recording(scouted("1", drill.shots[0] + 3000, outcome=None, missed=True))
    assert backcourt.analyze(recording).shots["outcome"].null_count() == 0
    scout = backcourt.inspect(recording).quality.scout
    assert (scout.unmatched_events, scout.shots_without_event) == ((), 0)


def test_people_get_words_and_a_picture(match, page):  # noqa: F811
    printed = " ".join(run("inspect", match, "--picture", match / "p.html").split())
    assert f"Teams {NAME} (7 players)" in printed
    assert "Gaps in the recording 1 (5.0 s at 0:50)" in printed
    assert "Events without a shot 1 (1:15)" in printed
    page.goto((match / "p.html").as_uri())
    page.wait_for_selector("body.drawn")
    assert page.locator(".chart .heatmaplayer image").count() == 4
    assert page.locator(".ytick", has_text=f"{NAME} · LW").count() == 1


def test_one_frame_without_a_ball(tmp_path):
    (tmp_path / "p.csv").write_text("t_ms,team,player,x,y\n0,A,1,30,12\n")
    assert "There is no ball" in run("inspect", tmp_path, "--picture", tmp_path / "p.html")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda content: content[: content.rindex(b",", 0, -99) - 9], "cut off"),
        (lambda content: b"", "empty"),
        (lambda content: b"%PDF-1.7\n" + bytes(range(256)), "not a table of positions"),
        (lambda content: b'{"timeline": []}', "JSON holds no positions"),
    ],
    ids=["truncated", "empty", "a PDF", "events"],
)
@pytest.mark.parametrize("command", [("inspect", "--picture"), ("train", "--out")])
def test_bad_input_is_one_line_and_leaves_outputs_untouched(match, damage, cause, command):
    positions, out = match / "a.csv", match / "out.html"
    positions.write_bytes(damage(positions.read_bytes()))
    before = encode_model(train(synthetic_moves(10, plays=2), sport=HANDBALL, method="paper"))
    out.write_bytes(before)
    with pytest.raises(BackcourtError, match=rf"\A.*a\.csv.*{cause}.*\Z"):
        run(command[0], positions, command[1], out)
    assert out.read_bytes() == before


@pytest.mark.parametrize(("at", "cause"), [(16, "newer Backcourt"), (-9, "damaged")])
def test_a_bad_model_is_one_line_and_leaves_outputs_untouched(match, at, cause):
    model = train(synthetic_moves(10, plays=2), sport=HANDBALL, method="paper")
    content, path = bytearray(encode_model(model)), match / "club.model"
    content[at] ^= 0x40
    path.write_bytes(content)
    for command in ("analyze", "--model"), ("train", "--out", path, "--previous"):
        with pytest.raises(BackcourtError, match=rf"\A.*club\.model.*{cause}.*\Z"):
            run(*command, path, match)
    assert path.read_bytes() == content


def test_scoring_on_a_clip_shaped_like_eigd(tmp_path):
    drill = Drill().attack_once()
    frames = drill.recording().frames
    at = np.arange(0, frames.t_ms[-1], 1000 / 30)
    xy = np.apply_along_axis(lambda path: np.interp(at, frames.t_ms, path), 0, frames.xy)
    with h5py.File(tmp_path / "abc_00-06-00.h5", "w") as file:
        file.update(team_a=xy[:, :7], team_b=xy[:, 7:14], balls=xy[:, 14:])
    release = "event.individual ball event.ball release.intentional."
    labels = [
        (89, "A", release + "pass.successful.untouched"),
        (91, "A", release + "pass.intercepted"),  # one detection cannot serve both
        (100, "A", "event.individual ball event.ball reception"),
        (round(drill.shots[0] * 0.03) + 10, "A", release + "shot.successful"),
        (20, "B", release + "shot.successful"),
    ]
    clip = {"match_id": "abc", "subset_id": "00-06-00"}
    lines = (
        json.dumps(clip | {"t_start": t, "annotator": a, "label_flat": s}) for t, a, s in labels
    )
    (tmp_path / "labels.jsonl").write_text("\n".join(lines))
    result = json.loads(run("score-eigd", tmp_path, tmp_path / "labels.jsonl", "--json"))
    scores = {(s["event"], s["tolerance_frames"]): list(s.values())[2:] for s in result["scores"]}
    assert scores["shot", 5] == [1, 1, 0, 0, 0, 0]
    assert scores["shot", 15] == [1, 1, 1, 1, 1, 1]
    assert scores["pass", 5] == [2, 2, 1, 0.5, 0.5, 0.5]
    assert "0.500" in run("score-eigd", tmp_path, tmp_path / "labels.jsonl")


def test_without_a_ball_no_shots_are_said_to_be_found(match):
    rows = backcourt.positions(match)
    rows.filter(rows["team"] != "ball").write_csv(match / "a.csv")
    assert "shots: 0" not in run("inspect", match)


@pytest.mark.parametrize(
    ("end_ms", "second_half", "warning"),
    [
        (60_000, [Period(match="m", t_ms=600_000, number=2, phase="start")], "lack period 2"),
        (2_000_000, [], "the last 32 minutes of the positions are not analyzed"),
    ],
)
def test_a_half_that_only_one_source_has_is_warned_of(end_ms, second_half, warning):
    first = [
        Period(match="m", t_ms=t, number=1, phase=p) for t, p in ((0, "start"), (50_000, "end"))
    ]
    recording = Drill().attack_once().recording(*first, *second_half)
    recording.frames.t_ms[-1] = end_ms
    assert warning in " ".join(backcourt.inspect(recording).warnings)
