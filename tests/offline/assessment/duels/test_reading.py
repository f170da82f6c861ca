from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from backcourt_models.errors import InputError
from backcourt_models.recording import Recording
from backcourt_models.records import BALL, Frames, MatchStart, ScoutEvent, Team, Track
from backcourt_offline.assessment.duels import assess, read_duels, read_marks
from backcourt_offline.assessment.duels.matches import find_duels
from backcourt_stream.sources.matches import read_matches

HEAD = "drill,start_ms,end_ms,attacker,defender,outcome\n"


@pytest.fixture
def folder(tmp_path):
    """Player 7 runs at 4 m/s past Player 9, who stands at x = 10 and is not seen after 5 s."""
    rows = [f"{t},T,a,Player 7,7,{t / 250},1" for t in range(0, 9000, 100)]
    rows += [f"{t},T,b,Player 9,9,10,0" for t in range(0, 5000, 100)]
    (tmp_path / "positions.csv").write_text("\n".join(["t_ms,team,player,name,number,x,y", *rows]))
    (tmp_path / "sheet.csv").write_text(HEAD + "x,0,4000,PLAYER 7,9,Saved\ny,4000,8000,a,b,\n")
    return tmp_path


def test_a_sheet_names_players_by_id_name_or_number(folder):
    found = read_duels([folder, folder])
    (duel,) = found.duels
    assert (duel.attacker.id, duel.defender.id, duel.shot, duel.goal) == ("a", "b", True, False)
    assert duel.time_ms(duel.meeting) == pytest.approx(2500, abs=20)
    assert found.left_out[0].endswith("drill y: the defender is not tracked for over 0.6 s")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no rows"),
        ("x,0,4000,a,c,", "line 2: defender 'c' is not in the positions"),
        ("x,0,4000,a,7,", "the same player"),
        ("x,0,4000,-,b,", "attacker is empty"),
        ("x,0,4,a,b,", "lasts 4 ms"),
        ("x,0,4000,a,b,maybe", "outcome is 'maybe'"),
        ("x,0,4000,a,b,\nx,0,4000,a,b,", "line 3: drill 'x' is already on line 2"),
        ("x,50000,54000,a,b,", "which run from 0 to 8900 ms"),
    ],
)
def test_a_fault_in_the_sheet_is_named(folder, rows, cause):
    (folder / "sheet.csv").write_text(HEAD + rows)
    with pytest.raises(InputError, match=cause):
        read_duels([folder])


@pytest.mark.parametrize("span", ["0,4000", "0,4", "0.0,4.0"])
def test_start_and_end_without_a_unit(folder, span):
    (folder / "sheet.csv").write_text(f"Start,End,Attacker,Defender\n{span},a,b\n")
    assert read_duels([folder]).duels[0].attacker_path[-1] == pytest.approx(16 + 1j)


def test_a_missing_or_incomplete_sheet_is_named(folder):
    (folder / "sheet.csv").write_text("when,attacker,defender\n0,a,b\n")
    with pytest.raises(
        InputError, match=r"sheet\.csv: not a table of drills: no column 'start_ms'"
    ):
        read_duels([folder])
    (folder / "sheet.csv").unlink()
    with pytest.raises(InputError, match="drill sheet"):
        assess(read_duels([folder]).duels)


def test_feet_are_not_taken_for_metres(folder):
    path = folder / "positions.csv"
    pl.read_csv(path).with_columns(pl.col("x", "y") / 0.3048).write_csv(path)
    with pytest.raises(InputError, match="13 m/s: check --units"):
        read_duels([folder])
    assert read_duels([folder], units="ft").duels[0].attacker_path[-1] == pytest.approx(16 + 1j)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("x,2000,1000", "t3_ms is before t2_ms"),
        ("x,2000,7000", "outside 'x'"),
        ("x,1000,\nX,1000,2000", "line 3: 'Marker' has marked 'x' before"),
        ('x,"1,000","2,000"', "decimals or thousands"),
        ("z,1000,2000", "no row marks"),
    ],
)
def test_a_fault_in_the_marks_is_named(folder, rows, cause):
    (folder / "marks.csv").write_text("drill,t2_ms,t3_ms\n" + rows)
    with pytest.raises(InputError, match=cause):
        read_marks(folder / "marks.csv", read_duels([folder]).duels)


def match(*, defender_y=10.0, scouted=True, turned=False):
    """RB passes to CB, who from 4 s drives at d1, cuts at 5.5 s, and scores at 6.5 s."""
    t = np.arange(0, 10_000, 50)

    def route(times, *places):
        return np.transpose([np.interp(t, times, axis) for axis in zip(*places, strict=True)])

    carrier = route([4000, 5500, 6500], (24, 10), (30, 10), (33, 12.5))
    ball = route([2000, 2600, 6500, 6900], (25, 3), (24, 10), (33, 12.5), (41, 10.5))
    ball[(t > 2600) & (t < 6500)] = carrier[(t > 2600) & (t < 6500)]
    paths = {
        ("A", "RB"): route([0], (25, 3)),
        ("A", "CB"): carrier,
        ("D", "d1"): route([4000, 5000], (33, defender_y), (31.2, defender_y)),
        ("D", "gk"): route([0], (39.3, 9)),
        (BALL, "ball"): ball + 0.1,
    }
    xy = np.stack([*paths.values()], axis=1).astype(np.float32)
    xy = np.float32([40, 20]) - xy if turned else xy
    goal = ScoutEvent(match="m", id="1", t_ms=8000, kind="shot", player="CB", outcome="goal")
    start = MatchStart(match="m", teams=(Team("A", "A"), Team("D", "D")))
    return Recording(start, Frames("m", tuple(map(Track._make, paths)), t, xy), (goal,) * scouted)


@pytest.mark.parametrize("turned", [False, True])
def test_a_carrier_who_takes_on_a_defender_is_found_at_either_end(turned):
    (duel,) = find_duels(match(turned=turned))
    assert (duel.attacker.id, duel.defender.id, duel.shot, duel.goal) == ("CB", "d1", True, True)
    assert duel.time_ms(duel.meeting) == pytest.approx(5600, abs=200)


def test_a_free_run_is_no_duel_and_no_scout_means_no_outcome():
    assert find_duels(match(defender_y=6)) == []
    assert [(duel.shot, duel.goal) for duel in find_duels(match(scouted=False))] == [(True, None)]


def test_real_baskets_are_described_but_tell_nobody_apart(real_data):
    folder = real_data / "basketball"
    labels, duels = pl.read_csv(folder / "labels.csv"), []
    for game in read_matches(folder, sport="basketball")[:30]:
        name = game.start.match
        baskets = tuple(
            ScoutEvent(
                match=name, id=str(end), t_ms=end - 2500, kind="shot", player=who, outcome="goal"
            )
            for end, who in labels.filter(match=name).select("clip_end_ms", "shooter").rows()
        )
        duels += find_duels(replace(game, timeline=baskets))
    assessment = assess(duels)
    assert len(duels) > 50
    assert len({pattern.description.name for pattern in assessment.patterns}) == 3
    assert "cannot tell players apart: every attempt" in assessment.index.caveat
