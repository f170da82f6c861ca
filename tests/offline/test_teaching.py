"""Plays are taught from a table of examples: of a match, of a practice, or of an archive."""

import asyncio
from collections import Counter
from functools import cache

import numpy as np
import polars as pl
import pytest
from msgspec import structs
from scipy.optimize import linear_sum_assignment
from typer.testing import CliRunner

import backcourt
from backcourt.cli import app
from backcourt_models.attack import TICK_MS, AttackTracks
from backcourt_models.errors import InputError
from backcourt_models.messages import Play
from backcourt_models.recording import Recording
from backcourt_models.records import Frames, MatchStart, Track
from backcourt_models.tactics.naming import is_named, rename
from backcourt_offline.simulator import write_match
from backcourt_stream.sources.replay import replay
from tests.plays import club_match, examples_of, found_as, training_cuts
from tests.stream.analyzer.drill import run, standing
from tests.stream.processes import running

MATCH = club_match(1, minutes=20)
EXAMPLES = examples_of(MATCH.truth, each=2)
WALK_TICKS = 12


def train(*arguments):
    CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)
    return backcourt.load_model(arguments[arguments.index("--out") + 1])


def names(model):
    return {tactic.name for tactic in model.offence.tactics if is_named(tactic)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_match(MATCH, folder := tmp_path_factory.mktemp("teaching") / MATCH.truth.match)
    return folder


@pytest.fixture
def table(tmp_path):
    EXAMPLES.write_csv(tmp_path / "plays.csv")
    return tmp_path / "plays.csv"


@pytest.fixture(scope="module")
def taught_file(folder):
    EXAMPLES.write_csv(table := folder.with_name("plays.csv"))
    train(folder, "--examples", table, "--out", file := folder.with_name("club.model"))
    return file


def test_the_command_and_python_teach_alike(folder, table, taught_file):
    model = backcourt.load_model(taught_file)
    assert names(model) == set(EXAMPLES["name"])
    assert backcourt.train(folder, examples=table) == model
    assert backcourt.train(folder, examples=EXAMPLES.reverse()) == model


def test_retraining_keeps_what_was_taught(taught_file, tmp_path):
    old = backcourt.load_model(taught_file)
    write_match(club_match(2, minutes=20), tmp_path / "next")
    new = train(tmp_path / "next", "--previous", taught_file, "--out", tmp_path / "new")
    assert (names(new), new.examples) == (names(old), old.examples)
    ids = [{(t.id, t.name) for t in model.offence.tactics if is_named(t)} for model in (old, new)]
    assert {name for _, name in ids[0] & ids[1]} == names(old)


def test_a_new_name_for_a_taught_play_outlasts_retraining():
    old = backcourt.train(MATCH.recording, examples=EXAMPLES[:1])
    [tactic] = filter(is_named, old.offence.tactics)
    new = backcourt.train(MATCH.recording, previous=rename(old, tactic.id, "Kiel"))
    assert names(new) == {"Kiel"}


def test_plays_are_taught_from_what_serve_has_archived(table, tmp_path):
    with running("serve", "--data", tmp_path / "data") as server:
        asyncio.run(replay(MATCH.recording.records(block=200), server.url, speed=0))
    model = train(tmp_path / "data", "--examples", table, "--out", tmp_path / "m")
    assert model == backcourt.train(MATCH.recording, examples=table)


ID, START, END, NAME = EXAMPLES.row(0)
KICK_OFF = MATCH.recording.start.t_ms
BREAK = MATCH.truth.periods[0].end_ms + 20_000


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"derby,{START},{END},A", f"no match with attacks is called 'derby': there are {ID}"),
        (f",{START},{END},A", "needs its match"),
        (f"{ID},1000,9000,A", f"outside {ID}"),
        (f"{ID},{KICK_OFF + 10**7},{KICK_OFF + 10**7 + 6000},A", f"outside {ID}"),
        (f"{ID},{BREAK},{BREAK + 6000},A", "no team .* attack"),
        (f"{ID},{START},{START + 1000},A", "1 s, which is too short"),
        (f"{ID},{START},{START + 60_000},A", "60 s, which is too long"),
        (f"{ID},{END},{START},A", "not after its start"),
        (f"{ID},soon,{END},A", "soon"),
        (f"{ID},{START},,A", "end_ms"),
        (f"{ID},{START + 100},{END},A", f"also '{NAME}', in line 2"),
        (f"{ID},{START},{END},{'A' * 81}", "80"),
    ],
)
def test_a_faulty_example_is_refused_by_its_row(tmp_path, row, cause):
    (tmp_path / "plays.csv").write_text(f"{EXAMPLES[:1].write_csv()}{row}\n")
    with pytest.raises(InputError, match=rf"plays\.csv.* line 3\b.*{cause}"):
        backcourt.train(MATCH.recording, examples=tmp_path / "plays.csv")


def test_the_command_refuses_by_row_and_writes_nothing(folder, table, tmp_path):
    table.write_text(f"match,start_ms,end_ms,name\n{ID},1000,9000,A\n")
    with pytest.raises(InputError, match=r"line 2\b.*outside"):
        train(folder, "--examples", table, "--out", tmp_path / "m")
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(
    ("examples", "options", "cause"),
    [
        (EXAMPLES.clear(), {}, "no rows"),
        (EXAMPLES.drop("end_ms"), {}, "end_ms"),
        (EXAMPLES.with_columns(end_ms=pl.col("start_ms") + 500), {}, "line 1.*too short"),
        (EXAMPLES, {"method": "paper"}, "cannot be taught"),
        (EXAMPLES, {"team": MATCH.truth.plays[0].team}, "line .*no team that is trained on"),
    ],
)
def test_a_faulty_data_frame_is_refused(examples, options, cause):
    with pytest.raises(InputError, match=cause):
        backcourt.train(MATCH.recording, examples=examples, **options)


@cache
def practice(*, keeper, runs=None):
    """Six players run a club's plays at one goal, with neither ball nor defence, and walk back.

    Returns the recording and its true runs. With `runs`, it has only so many of the commonest play.
    """
    truth = club_match(1).truth
    plays = [p for p in truth.plays if p.completed and not p.option]
    (team, commonest), _ = Counter((p.team, p.name) for p in plays).most_common(1)[0]
    plays = [p for p in plays if p.team == team and (runs is None or p.name == commonest)]
    attacks = [c for c in training_cuts() if isinstance(c, AttackTracks) and c.match == truth.match]
    places, true = np.zeros((0, 6, 2)), []
    for play in plays:
        attack = next(a for a in attacks if a.t_ms <= play.end_ms <= a.end_ms)
        first, stop = attack.tick_at(play.start_ms - 4000), attack.tick_at(play.end_ms + 2000)
        own = attack.places[first:stop, 1:8]
        own = own[:, np.isfinite(own[..., 0]).mean(axis=0) > 0.8]
        if own.shape[1] != 6 or len(true) == runs:
            continue
        if len(places):
            last = places[np.isfinite(places).all(axis=(1, 2))][-1]
            start = own[np.isfinite(own).all(axis=(1, 2))][0]
            order = linear_sum_assignment(np.linalg.norm(last[:, None] - start, axis=2))[1]
            places = np.concatenate([places, np.linspace(last, start[order], WALK_TICKS)])
            own = own[:, order]
        shift = (len(places) - first) * TICK_MS - attack.t_ms
        times = {"start_ms": play.start_ms + shift, "end_ms": play.end_ms + shift}
        true.append(structs.replace(play, **times))
        places = np.concatenate([places, own])
    if keeper:
        places = np.concatenate([places, np.tile([[39.3, 10]], (len(places), 1, 1))], axis=1)
    tracks = tuple(Track(team, str(player)) for player in range(places.shape[1]))
    frames = Frames("practice", tracks, TICK_MS * np.arange(len(places)), places.astype("f4"))
    truth = structs.replace(truth, match="practice", plays=tuple(true))
    return Recording(MatchStart(match="practice"), frames, ()), truth


def scores_in_a_match(model, team):
    """The recall and the precision of a team's taught plays."""
    match, taught = club_match(11), names(model)
    runs = [p for p in match.truth.plays if p.team == team and p.name in taught]
    plays = standing(run(match.recording, model), Play)
    plays = [p for p in plays if p.team == team and p.name in taught]
    return (
        np.mean([bool(found_as(each, plays)) for each in runs if each.completed]),
        np.mean([bool(found_as(each, runs)) for each in plays]),
    )


@pytest.mark.parametrize("keeper", [False, True], ids=["alone", "with a keeper in the goal"])
@pytest.mark.parametrize("each", [1, 3])
def test_a_long_practice_at_one_goal(each, keeper):
    recording, truth = practice(keeper=keeper)
    assert recording.frames.t_ms[-1] > 4 * 60_000
    model = backcourt.train(recording, examples=examples_of(truth, each=each))
    plays = standing(run(recording, model), Play)
    assert np.mean([bool(found_as(each, plays)) for each in truth.plays]) > 0.7
    assert scores_in_a_match(model, truth.plays[0].team)[0] > 0.7


@pytest.mark.parametrize("keeper", [False, True], ids=["alone", "with a keeper in the goal"])
@pytest.mark.parametrize("runs", [1, 2, 3])
def test_a_practice_of_nothing_but_the_examples(runs, keeper):
    recording, truth = practice(keeper=keeper, runs=runs)
    model = backcourt.train(recording, examples=examples_of(truth))
    assert scores_in_a_match(model, truth.plays[0].team)[0] > 0.7


def test_a_play_from_three_practice_runs_is_seldom_mistaken_in_a_match():
    recording, truth = practice(keeper=False, runs=3)
    model = backcourt.train(recording, examples=examples_of(truth))
    assert scores_in_a_match(model, truth.plays[0].team)[1] > 0.7


@pytest.mark.parametrize(
    ("name", "alike"), [("Pivot screen", "Parallel thrust"), ("Crossing", "Double crossing")]
)
def test_a_taught_name_does_not_go_to_a_play_that_is_merely_alike(name, alike):
    matches = [club_match(seed, minutes=20) for seed in (1, 2, 3)]
    examples = examples_of(*(match.truth for match in matches), each=2).filter(name=name)
    model = backcourt.train([match.recording for match in matches], examples=examples)
    named = [
        (structs.replace(play, name=alike), match.truth.plays)
        for match in matches
        for play in standing(run(match.recording, model), Play)
        if play.name == name
    ]
    assert len(named) > len(examples)
    assert not any(found_as(play, truth) for play, truth in named)
