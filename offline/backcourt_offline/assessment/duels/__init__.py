"""One against one: phases, patterns and the goal scoring index. docs/duels.md has the method.

`read_duels` or `find_duels` gives duels and `assess` an assessment of them. `report` makes a
document of it, from `tables` and `figures`.
"""

from backcourt_offline.assessment.duels.assessment import Assessment, assess
from backcourt_offline.assessment.duels.duel import Duel
from backcourt_offline.assessment.duels.index import ScoringIndex, scoring_index
from backcourt_offline.assessment.duels.matches import find_duels
from backcourt_offline.assessment.duels.moments import Thresholds
from backcourt_offline.assessment.duels.reading import read_duels, read_marks
from backcourt_offline.assessment.duels.tactics import tactic_index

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
