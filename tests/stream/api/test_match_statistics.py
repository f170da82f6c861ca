"""The figures that the pages are given."""

from backcourt_stream.api.match_statistics import Selection, figures_of
from backcourt_stream.api.timeline import Timeline
from backcourt_stream.feed.history import History
from backcourt_stream.runtime.envelope import Envelope
from tests.messages import goal_event, play, possession, shot, span, state


def figures(*messages, public=False, **selected):
    history = History("m", "1", set(), 0)
    for number, message in enumerate(messages):
        history.add(Envelope.of(message, "1"), number, 100)
    timeline = Timeline(history, public=public)
    timeline.catch_up()
    return figures_of(timeline, Selection("m", **selected), None).teams


def test_the_last_ten_minutes_are_ten_of_play():
    def lost(minute):
        return possession("a", 60 * minute - 20, 60 * minute, "turnover")

    home, _ = figures(
        state(0, clock=0),
        *(*shot("a", 22 * 60, "goal"), lost(23), lost(25), *shot("a", 27 * 60, "goal")),
        state(30 * 60, 1, clock=30 * 60, phase="break", running=False),
        state(45 * 60, 2, clock=30 * 60, period=2),
        *shot("a", 47 * 60, "wide"),
        possession("b", 48 * 60, 49 * 60, "turnover"),
        recent=True,
    )
    assert (home.shots, home.totals.turnovers) == (["shot 1620", "shot 2820"], 1)


def test_a_turnover_has_the_situation_and_formation_of_its_attack():
    first = span("a", 0, 30, "7v6", "5:1"), possession("a", 0, 28, "turnover")
    second = span("a", 60, 90), possession("a", 60, 88, "turnover")
    messages = state(0), *first, possession("b", 29, 59, "turnover"), *second
    home, _ = figures(*messages, situation="7v6")
    _, away = figures(*messages, situation="7v6", side="defence")
    for team in (home, away):
        assert team.totals.turnovers == 1
        assert [(name, its.turnovers) for name, its in team.formations] == [("5:1", 1)]


def test_a_broadcast_gets_public_names():
    messages = state(0), play("a", 1, 5, "Wall")
    assert [row.name for row in figures(*messages)[0].rows] == ["Wall"]
    assert [row.name for row in figures(*messages, public=True)[0].rows] == ["TV Wall"]


def test_without_a_ball_the_scouts_goals_count_but_are_in_no_row():
    scored = state(40, a=1, unmatched=(goal_event("a", 33),))
    home, _ = figures(scored, span("a", 0, 30), play("a", 20, 25, "Wall"))
    assert (home.totals.goals, home.totals.shots, home.totals.turnovers) == (1, None, None)
    assert [(row.name, row.counts.goals) for row in home.rows] == [("Wall", None)]
