"""Which match is the live one, on the overlays and in the list that the bench chooses from."""

import pytest
from msgspec.structs import replace

from backcourt_stream.api.match_list import MatchList
from tests.stream.api.test_broadcast import STATE, Feed, attack


@pytest.fixture
def feed():
    return Feed()  # match "m" begins at second 1


def state(feed, at, match, **fields):
    feed.say(at, replace(STATE, match=match, revision=feed.offset, **fields))


def play(feed, at, match):
    if match not in feed.hub.state.histories:
        state(feed, at, match)
    feed.say(at, replace(attack(at)[0], match=match))


def shown(feed, now):
    live = feed.hub.live(now)
    assert feed.air(now).state.match == next(iter(live))
    return next(iter(live)), [match for match in live if live[match]]


@pytest.mark.parametrize("phase", ["play", "break"])
def test_a_match_left_open_gives_way_and_does_not_come_back(feed, phase):
    play(feed, 10, "m")
    state(feed, 11, "m", phase=phase)
    state(feed, 20, "next")
    assert shown(feed, 29) == ("m", ["m", "next"])  # a start alone is no match yet
    play(feed, 30, "next")
    assert shown(feed, 31) == ("next", ["next"])
    state(feed, 40, "next", phase="break")
    assert shown(feed, 900) == ("next", ["next"])
    state(feed, 3000, "next", phase="ended")
    assert shown(feed, 4000) == ("next", [])
    play(feed, 7210, "m")  # what was undecided when the server gave it up
    state(feed, 7210, "m", phase="ended")
    assert shown(feed, 7211) == ("next", [])
    assert [(each.id, each.live) for each in MatchList(feed.hub).listed()] == [
        ("next", False),
        ("m", False),
    ]


def test_of_two_live_matches_the_first_stays_through_its_half_time(feed):
    for at in range(10, 60, 2):
        play(feed, at, "m")
        play(feed, at + 1, "another")
        assert shown(feed, at + 1) == ("m", ["m", "another"])
    state(feed, 60, "m", phase="break")
    play(feed, 950, "another")
    assert shown(feed, 951) == ("m", ["m", "another"])


def test_a_match_whose_source_stops_gives_way_to_one_beside_it_until_it_is_back(feed):
    play(feed, 10, "another")
    play(feed, 11, "m")
    play(feed, 60, "another")
    assert shown(feed, 60)[0] == "m"
    play(feed, 80, "another")
    assert shown(feed, 80) == ("another", ["another"])
    play(feed, 90, "m")
    assert shown(feed, 90) == ("m", ["m", "another"])
