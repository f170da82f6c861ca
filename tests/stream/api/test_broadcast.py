"""What is on air, on a clock that the test holds."""

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from backcourt_models.errors import InputError
from backcourt_models.messages import (
    Forecast,
    Group,
    MatchState,
    Network,
    Play,
    Recent,
    Recognition,
    Retraction,
    Shot,
)
from backcourt_models.records import Player, Team
from backcourt_stream.api import vmix
from backcourt_stream.api.broadcast import Broadcast, Channel
from backcourt_stream.feed import history
from backcourt_stream.feed.hub import Hub
from backcourt_stream.feed.takes import Take
from backcourt_stream.runtime.envelope import Envelope
from backcourt_stream.runtime.metrics import FeedMetrics, new_registry
from tests import messages as made

STATE = MatchState(
    id="state",
    match="m",
    t_ms=0,
    sport="handball",
    phase="play",
    period=1,
    clock_ms=0,
    running=True,
    score={"a": 0, "b": 0},
    teams=(Team("a", "Alpha"), Team("b", "Beta")),
    players=(Player("p", "a", "=Player", "7"),),
    model=None,
)


def attack(number, name="Crossing", team="a", confidence=0.9, outcome=None):
    at = {"match": "m", "t_ms": number, "team": team}
    shot = Shot(
        id=f"s{number}", **at, player="p", x=30, y=10, speed=20, outcome=outcome, situation="6v6"
    )
    blank = dict.fromkeys(("flank", "formation", "model", "reason"))
    names = {"tactic": "O1", "name": "Secret", "public_name": name, "confidence": confidence}
    seen = Recognition(
        id=f"r{number}", **at, shot=shot.id, side="offence", nearest=(), **names, **blank
    )
    return shot, seen


def retraction(shot):
    return Retraction(id=f"not {shot.id}", match="m", t_ms=0, of=shot.id)


class Feed:
    def __init__(self):
        self.hub, self.offset = Hub(FeedMetrics(new_registry())), 0
        self.broadcast = Broadcast(self.hub)
        self.say(1, STATE)

    def say(self, at, *messages, run="1"):
        for message in messages:
            self.offset += 1
            self.hub.publish(Envelope.of(message, run), 0, self.offset, at)

    def take(self, *fields, **named):
        self.hub.take(self.broadcast.checked(Take(*fields, **named)))

    def air(self, now, **settings):
        air = self.broadcast.air(Channel(**settings), now)
        assert b"Secret" not in msgspec.json.encode(air)
        return air

    def third(self, now, **settings):
        cue = self.air(now, **settings).cue
        return cue and cue.shot.id


@pytest.fixture
def feed():
    return Feed()


def test_a_lower_third_waits_out_its_delay_and_leaves_after_its_hold(feed):
    feed.say(100, *attack(1))
    times = (100, 107.9, 108, 119.8, 120)
    assert [feed.third(now, delay=8) for now in times] == [None, None, "s1", "s1", None]
    feed.broadcast = Broadcast(feed.hub)  # as another replica would see it
    assert [feed.third(now, delay=8) for now in times] == [None, None, "s1", "s1", None]


@given(st.lists(st.none() | st.integers(0, 20), max_size=6), st.integers(0, 15))
def test_what_is_retracted_within_the_delay_never_airs(lives, delay):
    feed, aired = Feed(), set()
    for now in range(100, 200):
        for number, life in enumerate(lives):
            sent = attack(number, name=f"s{number}")
            if now == 100 + 7 * number:
                feed.say(now, *sent)
            if life is not None and now == 100 + 7 * number + life:
                feed.say(now, retraction(sent[0]))
        aired |= {feed.third(now, delay=delay)} - {None}
        for panel in feed.air(now, delay=delay, graphic="counts").panels:
            aired |= {count.name for count in panel.counts}
    assert aired == {f"s{n}" for n, life in enumerate(lives) if life is None or life > delay}


@pytest.mark.parametrize(("tactic", "aired"), [("O1", [False, True, False]), ("O2", [False] * 3)])
def test_a_call_airs_until_its_play_has_come_even_if_no_shot_follows(feed, tactic, aired):
    named = {"match": "m", "team": "a", "name": "Secret", "public_name": "Crossing", "model": "h"}
    named |= {"flank": "left", "confidence": 0.9}
    expected = {"finisher": None, "x": 30, "y": 10, "due_ms": 5000, "runs": (), "ball": ()}
    call = Forecast(id="f", t_ms=2000, tactic="O1", **named, **expected)
    seen = {"players": (), "carriers": ()} | dict.fromkeys(("situation", "formation", "clock_ms"))
    feed.say(100, call)
    feed.say(103, Play(id="p", t_ms=0, end_ms=5000, tactic=tactic, **named, **seen))
    feed.say(111, retraction(call))
    calls = [feed.air(now, graphic="forecast", delay=20).call for now in (119, 122, 123)]
    assert [call is not None for call in calls] == aired


def test_a_correction_counts_at_once_but_a_goal_waits_for_the_picture(feed):
    shot, seen = attack(1)
    feed.say(100, shot, seen)
    feed.say(103, replace(seen, revision=1, public_name="Kempa"))
    feed.say(104, replace(shot, revision=1, outcome="goal"))
    feed.say(104, replace(STATE, revision=1, score={"a": 1, "b": 0}))

    def shown(now):
        air = feed.air(now, delay=10)
        return air.cue.name, air.cue.shot.outcome, air.state.score["a"]

    assert [shown(110), shown(114)] == [("Kempa", None, 0), ("Kempa", "goal", 1)]
    feed.say(112, replace(shot, revision=2, outcome="wide"), replace(STATE, revision=2))
    assert shown(114) == ("Kempa", None, 0)
    feed.say(115, replace(seen, revision=2, tactic=None, name=None, public_name=None))
    assert feed.third(115, delay=10) is None


def test_counts_go_by_public_name_team_and_floor(feed):
    feed.say(100, *attack(1, outcome="goal"), *attack(2, "Kempa"), *attack(3, team="b"))
    feed.say(100, *attack(4, outcome="saved"), *attack(5, "Doubtful", confidence=0.4))

    def counts(**settings):
        panels = feed.air(100, graphic="counts", **settings).panels
        return {p.team.id: [(c.name, c.shots, c.goals) for c in p.counts] for p in panels}

    assert counts() == {"a": [("Crossing", 2, 1), ("Kempa", 1, None)], "b": [("Crossing", 1, None)]}
    assert counts(team="away") == counts(team="BETA") == {"b": [("Crossing", 1, None)]}
    assert (feed.third(100), feed.third(100, floor=0.4)) == ("s4", "s5")
    with pytest.raises(InputError, match="choose home, away, 'Alpha', 'Beta'"):
        counts(team="Gamma")


def test_a_play_without_a_shot_is_counted_on_air_and_a_lost_ball_counts_against_it(feed):
    idle, lost, scored = (made.play("a", start, start + 5, "Wall") for start in (1, 11, 61))
    feed.say(100, idle, lost, made.possession("a", 0, 18, "turnover", lost))
    feed.say(
        110, made.possession("b", 19, 50, "turnover"), scored, *made.shot("a", 67, "goal", scored)
    )
    assert feed.air(110).cue.nth == 3

    def row(**settings):
        air = feed.air(110, graphic="counts", team="home", **settings)
        first = vmix.rows(air, "counts", 1)[0]
        return [first[key] for key in ("tactic", "times", "shots", "lost", "goals", "chances")]

    assert row() == ["TV Wall", "3", "1", "1", "1", "2"]
    assert row(delay=5)[:3] == ["TV Wall", "2", "0"]


def test_a_shot_without_an_outcome_airs_as_no_miss(feed):
    feed.say(100, *attack(1, outcome="goal"), *attack(2), *attack(3, "Kempa"))
    rows = vmix.rows(feed.air(100, graphic="counts", team="home"), "counts", 1)
    shown = [(row["shots"], row["known"], row["goals"]) for row in rows[:2]]
    assert shown == [("2", "1", "1"), ("1", "0", "")]


def test_the_network_is_the_one_of_a_delay_ago_in_vmix_too(feed):
    for revision in range(3):
        groups = {"2": (Group(("p", "q"), revision),)}
        parts = {"nodes": (), "edges": (), "substituted": (), "recent": Recent(0, (), (), {})}
        network = Network(id="n", match="m", t_ms=0, team="a", groups=groups, **parts)
        feed.say(100 + 10 * revision, replace(network, revision=revision))
    rows = vmix.rows(feed.air(120, graphic="network", delay=5), "network", 2)
    pair = {"team": "Alpha", "players": "=Player – Player q", "numbers": "7 – q", "value": "1.0"}
    assert rows == [{"on_air": "1", **pair}] + [{"on_air": "0", **dict.fromkeys(pair, "")}] * 9


def test_a_take_airs_after_the_delay_and_until_it_is_cleared_or_retracted(feed):
    first, second = attack(1), attack(2)
    feed.say(100, *first, *second)
    manual = {"mode": "manual", "delay": 5}
    assert feed.third(106, **manual) is None
    feed.take("m", "tactic", shot="s1")
    assert [feed.third(now, **manual) for now in (104, 105, 500)] == [None, "s1", "s1"]
    assert feed.air(105, graphic="counts", **manual).panels == []
    feed.take("m", "tactic", on=False)
    assert feed.third(106, **manual) is None
    feed.take("m", "tactic", shot="s2")
    feed.say(107, retraction(second[0]))
    assert feed.third(107, **manual) is None


@pytest.mark.parametrize("pull", [{"tactic": None}, {"confidence": 0.3}, None])
def test_a_pulled_lower_third_needs_another_take(feed, pull):
    shot, seen = attack(1)
    feed.say(100, shot, seen)
    feed.take("m", "tactic", shot="s1")
    feed.say(101, replace(seen, revision=1, public_name="Kempa"))
    assert feed.third(101, mode="manual") == "s1"
    feed.say(102, replace(seen, revision=2, **pull) if pull else retraction(shot))
    feed.say(103, replace(shot, revision=2), replace(seen, revision=3))
    feed.broadcast = Broadcast(feed.hub)  # as after a restart
    assert feed.third(103, mode="manual") is None
    assert feed.broadcast.rundown(Channel(), 103).takes == []
    feed.take("m", "tactic", shot="s1")
    assert feed.third(103, mode="manual") == "s1"


def test_an_overlay_stays_with_its_match_until_that_has_ended_on_air(feed):
    assert feed.air(50).state.match == "m"
    feed.say(60, replace(STATE, match="later"))
    assert feed.air(70).state.match == "m"
    feed.say(100, replace(STATE, revision=1, phase="ended"))
    assert feed.air(101).state.match == "later"
    assert [feed.air(now, delay=20).state.match for now in (119, 121)] == ["m", "later"]


def test_a_match_that_is_played_again_starts_empty(feed):
    feed.say(100, *attack(1))
    assert feed.third(100) == "s1"
    feed.take("m", "tactic", shot="s1")
    feed.say(101, STATE, run="2")
    assert feed.third(101) is None
    feed.say(102, *attack(1), run="2")
    assert feed.third(102, mode="manual") is None


def test_counts_outlive_the_journal(feed, monkeypatch):
    monkeypatch.setattr(history, "MAX_JOURNAL", 2000)
    for number in range(20):
        feed.say(100 + number, *attack(number))
    assert feed.air(200, graphic="counts").panels[0].counts[0].shots == 20
    assert feed.air(119, graphic="counts", delay=0.5).panels[0].counts[0].shots == 19
