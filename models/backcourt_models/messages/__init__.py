"""What comes out of the analyzer and goes to clients.

Places are metres from a corner with y pointing up, whatever the source used. A message replaces
an earlier one with the same id and a lower revision. Ids are unique across matches.
"""

from backcourt_models.messages.amendments import Naming, ShotCorrection, TacticNames
from backcourt_models.messages.ball import Ending, OutcomeSource, Possession, Shot, Sketch
from backcourt_models.messages.base import BaseMessage, Flank, Retraction, Side, Situation
from backcourt_models.messages.match import Frame, MatchState, ModelInfo
from backcourt_models.messages.passing import Edge, Group, Network, Node, Pass, Recent
from backcourt_models.messages.tactics import (
    AttackSpan,
    Forecast,
    Neighbour,
    Play,
    Recognition,
    Run,
)
from backcourt_models.messages.teams import (
    DefenceChange,
    KeeperChange,
    Suspension,
    TeamEvent,
    TimeOut,
)

__all__ = [
    "Amendment",
    "AttackSpan",
    "DefenceChange",
    "Edge",
    "Ending",
    "Flank",
    "Forecast",
    "Frame",
    "Group",
    "KeeperChange",
    "MatchState",
    "Message",
    "ModelInfo",
    "Naming",
    "Neighbour",
    "Network",
    "Node",
    "OutcomeSource",
    "Pass",
    "Play",
    "Possession",
    "Recent",
    "Recognition",
    "Retraction",
    "Run",
    "Shot",
    "ShotCorrection",
    "Side",
    "Situation",
    "Sketch",
    "Snapshot",
    "Suspension",
    "TacticNames",
    "TeamEvent",
    "TimeOut",
]

Amendment = ShotCorrection | TacticNames
"""What people have said about a match. It may come at any time, also after the match's end."""

Message = (
    Pass
    | Shot
    | Possession
    | AttackSpan
    | Play
    | Recognition
    | Forecast
    | Network
    | MatchState
    | TeamEvent
    | Retraction
    | Frame
    | ShotCorrection
    | TacticNames
)


class Snapshot(BaseMessage, frozen=True, kw_only=True, tag="snapshot"):
    """A match so far, sent on connect: the latest revision of all that still holds, in order."""

    messages: tuple[Message, ...]
