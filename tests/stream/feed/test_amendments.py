"""Corrections and new names, as a client of the feed sees them. Times are in seconds."""

import json

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from backcourt_models.amendments import shot_correction, with_shot
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import MatchState, Message, Naming, Shot, Snapshot, TacticNames
from backcourt_models.records import Correction
from backcourt_stream.feed.hub import FeedState, Hub
from backcourt_stream.runtime.envelope import Envelope
from backcourt_stream.runtime.metrics import FeedMetrics, new_registry
from tests.messages import goal_event, play, possession, retraction, shot, span, state
from tests.stream.feed.test_hub import drain

NAMES = {
    "kiel": Naming("O1", "Offence 1", "TV Kiel", dismissed=False, own_id="O1"),
    "wall": Naming("O2", "Wall", "TV Wall", dismissed=False, own_id="O2"),
}


def of_kiel(message):
    return replace(message, tactic="O1", name="Offence 1", public_name="TV Kiel", cluster="kiel")


PLAY = of_kiel(play("a", 10, 15, "Kiel"))
GOAL, SEEN = shot("a", 16, "goal", PLAY)
SEEN = of_kiel(SEEN)
MISS, NOISE = shot("b", 40, "wide")
MATCH = [
    state(0),
    span("a", 2, 17),
    possession("a", 1, 16, "shot"),
    *(PLAY, GOAL, SEEN, state(17, 1, a=1)),
    *(possession("b", 20, 40, "shot"), MISS, NOISE),
    possession("a", 45, 60, "turnover"),
]
END = state(90, 9, a=1, phase="ended")
ADDED = {"action": "add", "t_ms": 59_000, "team": "a", "player": "9", "x": 33, "y": 8}


class Feed:
    def __init__(self, *messages):
        self.hub, self.offset = Hub(FeedMetrics(new_registry())), 0
        self.say(*messages)

    def say(self, *messages, run="1"):
        for message in messages:
            self.offset += 1
            self.hub.publish(Envelope.of(message, run), 0, self.offset, self.offset)
        return message if messages else None

    def correct(self, shot=None, **fields):
        record = Correction(match="m", shot=shot.id if shot else "", **fields)
        record = with_shot(record, shot) if shot else record
        return self.say(shot_correction(record, NAMES, str(self.offset)))

    def rename(self, after):
        self.say(TacticNames(id=f"n{self.offset}", match="m", t_ms=0, before=NAMES, after=after))

    def received(self, **options):
        with self.hub.subscription("m", **options) as box:
            return drain(box)

    def log(self, **options):
        return MatchLog(msgspec.convert(self.received(**options)[0], Snapshot).messages)

    def attacks(self, **options):
        return [(each.team, each.play, each.ended) for each in self.log(**options).attacks()]


AS_ANALYZED = [("a", "Offence 1", "goal"), ("b", None, "wide"), ("a", None, "turnover")]


@pytest.fixture(params=["playing", "ended"])
def feed(request):
    return Feed(*MATCH, *[END] * (request.param == "ended"))


@pytest.mark.parametrize(
    ("shot", "change", "place", "attack", "score"),
    [
        (MISS, {"outcome": "goal"}, 1, ("b", None, "goal"), (1, 1)),
        (GOAL, {"outcome": "unknown"}, 0, ("a", "Offence 1", None), (0, 0)),
        (GOAL, {"side": "offence", "tactic": "O2"}, 0, ("a", "Wall", "goal"), (1, 0)),
        (GOAL, {"side": "offence"}, 0, ("a", None, "goal"), (1, 0)),
        (GOAL, {"action": "remove"}, 0, ("a", "Offence 1", None), (0, 0)),
        (None, ADDED | {"outcome": "goal"}, 2, ("a", None, "goal"), (2, 0)),
    ],
)
def test_a_correction_changes_its_attack_and_the_score_until_it_is_undone(
    feed, shot, change, place, attack, score
):
    record = feed.correct(shot, **change).record
    assert feed.attacks() == [attack if i == place else old for i, old in enumerate(AS_ANALYZED)]
    assert tuple(feed.log().state.score.values()) == score
    feed.say(shot_correction(replace(record, action="undo"), NAMES, "undo"))
    assert (feed.attacks(), feed.log().score) == (AS_ANALYZED, {"a": 1, "b": 0})


def test_a_scouts_deletion_leaves_a_corrected_shot_with_its_tactic():
    feed = Feed(*MATCH)
    feed.correct(GOAL, outcome="goal")
    feed.say(retraction(GOAL), retraction(MISS), state(70, 2))
    assert feed.attacks()[:2] == [("a", "Offence 1", "goal"), ("b", None, None)]
    assert feed.log().score == {"a": 1, "b": 0}


def test_an_added_shot_takes_the_scouts_goal_and_gives_way_to_a_detected_one():
    feed = Feed(*MATCH, state(80, 2, a=2, unmatched=(goal_event("a", 65),)))
    feed.correct(**ADDED)
    assert (feed.attacks()[2], feed.log().score["a"]) == (("a", None, "goal"), 2)
    assert feed.log().state.unmatched_events == ()
    found = replace(shot("a", 60, "goal")[0], player="9")
    feed.say(found, state(85, 3, a=2))
    shots = [m.id for m in feed.log().messages() if isinstance(m, Shot)]
    assert (shots, feed.log().score["a"]) == ([GOAL.id, MISS.id, found.id], 2)


def test_a_shot_that_was_added_for_the_wrong_player_can_be_added_again():
    feed = Feed(*MATCH)
    feed.say(shot_correction(replace(feed.correct(**ADDED).record, action="remove"), NAMES, "x"))
    feed.correct(**ADDED | {"player": "4"})
    assert [m.player for m in feed.log().messages() if isinstance(m, Shot)][2:] == ["4"]


def test_a_replay_keeps_the_corrections_but_another_match_under_the_id_does_not(feed):
    feed.correct(MISS, outcome="goal")
    feed.correct(**ADDED)
    corrected = feed.attacks()
    feed.say(*MATCH[:7], run="2")
    assert feed.attacks() == AS_ANALYZED[:1]
    feed.say(*MATCH[7:], END, run="2")
    assert feed.attacks() == corrected != AS_ANALYZED
    feed.say(MATCH[0], span("a", 3, 17), *MATCH[2:], END, run="3")
    assert feed.attacks() == AS_ANALYZED


def test_merges_and_dismissals_can_be_taken_back_and_new_names_reach_a_broadcast(feed):
    for kiel, name, on_air in [
        (replace(NAMES["wall"], own_id="O1"), "Wall", "TV Wall"),
        (replace(NAMES["kiel"], dismissed=True), None, None),
        (replace(NAMES["kiel"], public_name="Cross"), "Offence 1", "Cross"),
    ]:
        feed.rename(NAMES | {"kiel": kiel})
        assert (feed.attacks()[0][1], feed.attacks(public=True)[0][1]) == (name, on_air)
    assert len(feed.log().attacks()[0].plays) == 1


def test_another_models_tactic_does_not_lend_its_name_by_its_id(feed):
    feed.rename({"other": Naming("O1", "Unrelated", "TV", dismissed=False, own_id="O1")})
    (action,) = feed.log().attacks()[0].actions
    assert (action.tactic, action.name) == ("O1.kiel", "Offence 1 (old, kiel)")
    feed.rename(NAMES)
    assert feed.attacks() == AS_ANALYZED


def test_a_correction_that_a_worker_sends_again_does_not_outlive_its_undoing(feed):
    made = feed.correct(MISS, outcome="goal")
    feed.correct(MISS, action="undo")
    feed.say(made)
    assert feed.attacks() == AS_ANALYZED


def test_a_client_that_leaves_among_one_corrections_revisions_misses_none(feed):
    before = feed.received(after="")[-1]["position"]
    feed.correct(MISS, outcome="goal")
    first, last = feed.received(after=before)
    assert feed.received(after=first["position"]) == [first, last]
    assert feed.received(after=last["position"]) == []


CHANGES = st.sampled_from(
    [{"outcome": "goal"}, {"outcome": "unknown"}, {"action": "remove"}, {"action": "undo"}]
)
STEPS = st.tuples(st.sampled_from([GOAL, MISS]), CHANGES) | st.booleans() | st.none()


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(STEPS, max_size=12))
def test_a_client_that_follows_agrees_with_a_new_one_and_with_the_match_log(steps):
    """A step is a correction, a dismissal or restoring, or the analyzer's next message."""
    feed, coming = (
        Feed(*MATCH),
        [retraction(GOAL), state(70, 2), replace(END, score={"a": 0, "b": 0})],
    )
    reference = MatchLog(MATCH)
    for step in steps:
        if step is None:
            said = feed.say(*coming[:1])
            del coming[:1]
        elif isinstance(step, bool):
            after = NAMES | {"kiel": replace(NAMES["kiel"], dismissed=step)}
            names = {"id": f"n{feed.offset}", "before": NAMES, "after": after}
            said = feed.say(TacticNames(match="m", t_ms=0, **names))
        else:
            said = feed.correct(step[0], **step[1])
        if said:
            reference.add(said)
        feed.hub.state = msgspec.msgpack.decode(
            msgspec.msgpack.encode(feed.hub.state), type=FeedState
        )
    journal = feed.hub.state.histories["m"].since(-1)
    follower = MatchLog(msgspec.convert(json.loads(entry.json), Message) for entry in journal)

    def content(log):
        return {m.id: replace(m, revision=0) for m in log.messages()}

    assert content(follower) == content(feed.log()) == content(reference)
    assert sum(isinstance(m, MatchState) for m in follower.messages()) == 1
