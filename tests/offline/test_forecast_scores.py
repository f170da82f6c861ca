"""Forecast scores of messages whose right answer is known, and of written matches."""

import pytest
from msgspec.structs import replace

from backcourt_models.messages import Possession, Retraction
from backcourt_offline.analysis import analyze
from backcourt_offline.evaluation import held_out
from backcourt_offline.evaluation.forecasts import called, score_forecasts
from backcourt_offline.evaluation.held_out import compare, label
from backcourt_offline.evaluation.printout import print_evaluation
from backcourt_offline.simulator import Settings, simulate_match
from tests.stream.desk.club import attacks, club_model
from tests.stream.desk.plays import first_call


def attack(t_ms, tactic, *calls):
    """A shot that was recognised as `tactic`, after calls of (tactic, made, retracted) ms ahead."""
    shot, seen = attacks()[0]
    shot, messages = replace(shot, id=f"shot {t_ms}", t_ms=t_ms), []
    same = {"match": shot.match, "team": shot.team}
    for said, made, retracted in calls:
        at = t_ms - made
        call = replace(first_call(), id=f"call {at}", t_ms=at, tactic=said, **same)
        messages.append(replace(call, finisher=shot.player, confidence=0.5))
        if retracted:
            messages.append(Retraction(id=f"no {at}", match="", t_ms=t_ms - retracted, of=call.id))
    spell = {"start_ms": t_ms - 9000, "end_ms": t_ms, "ended": "shot", "passes": 3}
    return [
        *messages,
        Possession(id=f"possession {t_ms}", t_ms=t_ms, **same, **spell),
        shot,
        replace(seen, id=f"seen {t_ms}", t_ms=t_ms, shot=shot.id, tactic=tactic),
    ]


def test_scores_by_lead_time():
    messages = [
        *attack(10_000, "O1", ("O1", 3500, None)),
        *attack(20_000, "O2", ("O1", 3500, 1500), ("O2", 1500, None)),
        *attack(30_000, "O2"),
        *attack(40_000, None, ("O1", 2500, 700)),
    ]
    scores = score_forecasts(club_model(), [called(messages)])
    assert [(at.lead_s, at.recall, at.precision) for at in scores.leads] == [
        (4, 0, None),
        (3, 1 / 3, 1 / 2),
        (2, 1 / 3, 1 / 3),
        (1, 2 / 3, 2 / 3),
        (0.5, 2 / 3, 1),
    ]
    assert (scores.known_plays, scores.commonest, scores.calls_per_attack) == (3, 1 / 3, 1)
    assert (scores.came_true, scores.confidence) == (0.5, 0.5)


def test_an_evaluation_reports_the_forecasts(capsys):
    match, model = simulate_match(21, Settings(minutes=15)), club_model()
    evaluation = compare(
        {match.truth.match: label(match.recording, match.truth, None)},
        model,
        sport=model.sport,
        splits=1,
        clips={},
        read=lambda _: iter([(match.recording, match.truth)]),
        progress=lambda *_: None,
    )
    assert evaluation.forecasts.leads[-1].recall > 0.8
    print_evaluation(evaluation)
    assert "Call before the release" in capsys.readouterr().out


def test_forecasts_are_the_mean_of_every_split(monkeypatch):
    played = [
        simulate_match(seed, Settings(minutes=minutes)) for seed, minutes in ((21, 15), (22, 8))
    ]
    labelled = {m.truth.match: label(m.recording, m.truth, None) for m in played}
    monkeypatch.setattr(held_out, "METHODS", ["default"])
    monkeypatch.setattr(held_out, "train", lambda *_, **__: club_model())
    evaluation = compare(
        labelled,
        None,
        sport=club_model().sport,
        splits=4,
        clips={},
        read=lambda _: ((m.recording, m.truth) for m in played),
        progress=lambda *_: None,
    )
    first, second = (
        score_forecasts(club_model(), [called(analyze(m.recording, club_model()), m.truth.shots)])
        for m in played
    )
    assert first.calls_per_attack != second.calls_per_attack
    # Three of those four splits score the second match.
    mean = (first.calls_per_attack + 3 * second.calls_per_attack) / 4
    assert evaluation.forecasts.calls_per_attack == pytest.approx(mean)
