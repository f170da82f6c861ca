"""One against one: phases, patterns and the goal scoring index. docs/duels.md has the method.

`read_duels` or `find_duels` gives duels and `assess` an assessment of them. The modules `tables`,
`figures` (plotly) and `report` (HTML) show it.
"""

from backcourt_offline.duels.assessment import Assessment, assess
from backcourt_offline.duels.duel import Duel
from backcourt_offline.duels.index import ScoringIndex, scoring_index
from backcourt_offline.duels.matches import find_duels
from backcourt_offline.duels.moments import Thresholds
from backcourt_offline.duels.sources import read_duels, read_marks
from backcourt_offline.duels.tactics import tactic_index

__all__ = [
    "Assessment",
    "Duel",
    "ScoringIndex",
    "Thresholds",
    "assess",
    "find_duels",
    "read_duels",
    "read_marks",
    "scoring_index",
    "tactic_index",
]
