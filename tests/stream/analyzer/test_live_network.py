"""The recent window, and substitutions."""

import numpy as np

from backcourt_models.messages import Network
from backcourt_models.records import Track
from backcourt_models.sport import HANDBALL
from backcourt_stream.analyzer.events.possessions import Possessions
from backcourt_stream.analyzer.tracking.ring_buffers import CATCH
from backcourt_stream.analyzer.tracking.tracker import Detection

TRACKS = [Track("A", player) for player in ("left", "centre", "right", "reserve")]


def network_after(*passes):
    """Each pass is its second, two slots, and the slot of the player on the bench."""
    passing, messages = Possessions("m"), []
    for second, thrower, slot, bench in passes:
        t_ms = second * 1000
        catch = Detection(CATCH, 0, t_ms, slot, 8, 0, 1, 0, thrower, t_ms - 400, 8, 5)
        messages += passing.catch(catch, TRACKS, HANDBALL, np.arange(4) != bench)
    messages += passing.interrupt(t_ms)
    return [message for message in messages if isinstance(message, Network)][-1]


def links(network):
    return {(edge.passer, edge.receiver): edge.passes for edge in network.edges}


def test_the_window_forgets_and_the_match_does_not():
    network = network_after((1, 0, 1, 3), (2, 1, 2, 3), (301, 1, 2, 3))
    assert links(network) == {("left", "centre"): 1, ("centre", "right"): 2}
    assert links(network.recent) == {("centre", "right"): 2}
    assert [node.player for node in network.recent.nodes] == ["centre", "right"]
    assert network.recent.groups["3"] == ()


def test_a_substituted_player_keeps_his_passes_and_leaves_the_recent_groups():
    network = network_after((1, 0, 1, 3), (2, 1, 0, 3), (3, 3, 1, 0))
    assert network.substituted == ("left",)
    assert links(network.recent) == links(network)
    assert network.groups["2"][0].players == ("centre", "left")
    assert [group.players for group in network.recent.groups["2"]] == [("centre", "reserve")]
