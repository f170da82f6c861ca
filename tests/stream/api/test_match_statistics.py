"""The figures that the pages are given."""

from msgspec.structs import replace

from backcourt_models.match_log import MatchLog
from backcourt_stream.api.match_findings import findings_about
from backcourt_stream.api.match_statistics import Selection, figures_of
from backcourt_stream.api.timeline import Timeline
from backcourt_stream.feed.history import History
from backcourt_stream.runtime.envelope import Envelope
from tests.messages import goal_event, play, possession, shot, span, state


def timeline_of(messages, public=False):
    history = History("m", "1", set(), 0)
    for number, message in enumerate(messages):
        history.add(Envelope.of(message, "1"), number, 100)
    timeline = Timeline(history, public=public)
    timeline.catch_up()
    return timeline


def figures(*messages, public=False, earlier=None, **selected):
    timeline = timeline_of(messages, public)
    return figures_of(timeline, Selection("m", **selected), None, earlier or {}).teams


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


def runs(*endings):
    """An attack of `a` each minute, with a play and an outcome or "lost". `b` answers each."""
    messages = [state(0, clock=0)]
    for minute, (name, ending) in enumerate(endings):
        t = 60 * minute
        messages += span("a", t, t + 30), (run := play("a", t + 20, t + 25, name))
        if ending == "lost":
            messages.append(possession("a", t, t + 26, "turnover", run))
        else:
            messages += shot("a", t + 26, ending, run)
        messages += shot("b", t + 55, "wide")
    return messages


def test_lost_balls_count_in_the_order_and_the_shares_of_the_rows():
    today = runs(*[("Wall", "goal")] * 2, *[("Cross", "lost")] * 3)
    earlier = MatchLog(runs(("Wall", "lost"), *[("Kempa", "goal")] * 3)).attacks()
    home, _ = figures(*today, earlier={"a": [each for each in earlier if each.team == "a"]})
    rows = [(row.name, row.counts.actions, row.share, row.usual) for row in home.rows]
    assert rows == [("Cross", 3, 0.6, None), ("Wall", 2, 0.4, 0.25), ("Kempa", 0, 0, 0.75)]
    assert home.usual_from == "their last match"


def test_a_defence_is_credited_with_the_balls_that_it_wins():
    _, away = figures(*runs(("Wall", "goal"), *[("Cross", "lost")] * 3), side="defence")
    [(formation, met)] = away.formations
    assert (formation, met.attacks, met.turnovers_per_attack.rate) == ("6:0", 4, 0.75)
    assert (met.per_attack.goals, met.per_attack.shots) == (1, 4)


def test_a_half_has_only_its_own_attacks():
    first = state(0, clock=0), *shot("a", 100, "goal")
    second = state(1000, 1, clock=1800, period=2), *shot("a", 1100, "wide")
    assert [figures(*first, *second, period=half)[0].shots for half in (1, 2, 3)] == [
        ["shot 100"],
        ["shot 1100"],
        [],
    ]


def test_what_differs_from_the_usual_is_a_finding_and_counts_fill_the_places_left():
    log = MatchLog(runs(*[("Wall", "goal")] * 9, *[("Cross", "goal")] * 3))
    usual = MatchLog(runs(("Wall", "goal"), *[("Cross", "goal")] * 59)).attacks()
    usual = [replace(attack, match="earlier") for attack in usual]
    found = findings_about("a", log.state, log.attacks(), {"a": usual})
    best, counted = found.cards[0], found.cards[-1]
    assert best.kind == "solid"
    assert (best.claim, best.evidence[:15]) == ("A run Wall more than usual", "9 of 12 attacks")
    assert [case.shot for case in best.cases] == [f"shot {60 * n + 26}" for n in range(9)]
    assert (counted.claim, counted.evidence) == ("Cross, run 3 times", "Chances scored: 3 of 3.")
    alone = findings_about("a", log.state, log.attacks(), {})
    assert not any("usual" in each.claim for each in alone.cards)


def test_the_opponent_is_the_team_that_the_library_has_less_of():
    log = MatchLog(runs(("Wall", "goal")))
    assert findings_about(None, log.state, [], {}).team == "b"
    assert findings_about("nobody", log.state, [], {"b": log.attacks()}).team == "a"


def test_a_play_meets_its_attacks_formation_and_a_seven_metre_meets_none():
    wall = play("a", 5, 9, "Wall")
    thrown = shot("a", 28, "goal", situation="seven-metre")
    home, _ = figures(state(0), span("a", 0, 30, formation="5:1"), wall, *thrown)
    assert {row.name: [*dict(row.formations)] for row in home.rows} == {
        "Wall": ["5:1"],
        "Seven-metre": [],
    }
