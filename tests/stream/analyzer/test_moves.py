"""The move and its canonical form."""

from dataclasses import replace

import numpy as np
import pytest

from backcourt_models.records import Lineup
from backcourt_models.sport import POSITIONS
from tests.stream.analyzer.drill import ATTACK, DEFENCE, Drill, run


def move_of(recording):
    moves = []
    run(recording, moves=moves)
    return moves[0] if moves else None


def lineup(**positions):
    return Lineup(match="m", t_ms=0, positions=positions)


def test_roles_are_inferred_without_a_lineup():
    drill = Drill().attack_once()
    move = move_of(drill.recording())
    assert (move.attackers, move.shooter, move.t_ms) == (POSITIONS, 1, drill.shots[0])
    assert move.attack.shape == move.defence.shape == (7, 110, 2)
    np.testing.assert_allclose(move.attack[:, 0], list(ATTACK.values()), atol=0.11)
    np.testing.assert_allclose(move.defence[:, 0], list(DEFENCE.values()), atol=0.11)
    np.testing.assert_allclose(move.ball * 10, np.round(move.ball * 10), atol=1e-3)
    np.testing.assert_allclose(move.ball[-1], (29.2, 15.6), atol=0.11)
    assert list(dict.fromkeys(move.holder[move.holder >= 0].tolist())) == [4, 2, 1]


def test_the_lineup_outranks_where_players_stand():
    swapped = lineup(**{name: name for name in POSITIONS} | {"LB": "RB", "RB": "LB"})
    move = move_of(Drill().attack_once().recording(swapped))
    assert (move.attackers, move.shooter) == (("LW", "RB", "CB", "PV", "LB", "RW", "GK"), 4)


def test_of_two_in_one_position_the_higher_y_keeps_it_in_attack_and_the_lower_in_defence():
    attack = {name: name for name in POSITIONS} | {"LB": "RB"}
    defence = dict(zip(DEFENCE, ("LW", "LB", "CB", "PV", "LB", "RW", "GK"), strict=True))
    move = move_of(Drill().attack_once().recording(lineup(**attack, **defence)))
    assert move.attackers == ("LW", "RB", "CB", "PV", "LB", "RW", "GK")
    np.testing.assert_allclose(move.defence[[1, 4], 0], [DEFENCE["d2"], DEFENCE["d5"]], atol=0.11)


def test_a_seventh_attacker_takes_the_keepers_slot():
    move = move_of(Drill(ATTACK | {"GK": (33.4, 14)}).attack_once().recording())
    assert move.attackers == POSITIONS


def test_a_missing_player_leaves_his_slot_empty_and_a_gap_is_filled():
    recording = Drill().attack_once().recording()
    recording.frames.xy[:, 0] = np.nan
    recording.frames.xy[60:95, 3] = np.nan
    move = move_of(recording)
    assert move.attackers == (None, *POSITIONS[1:])
    assert np.isnan(move.attack[0]).all()
    np.testing.assert_allclose(move.attack[3], np.tile(ATTACK["PV"], (110, 1)), atol=0.11)


@pytest.mark.parametrize(("frames", "usable"), [(109, False), (110, True)])
def test_a_move_needs_110_frames(frames, usable):
    drill = Drill().attack_once()
    recording = drill.recording()
    cut = replace(recording, frames=recording.frames[drill.shots[0] // 50 + 1 - frames :])
    assert (move_of(cut) is not None) == usable
