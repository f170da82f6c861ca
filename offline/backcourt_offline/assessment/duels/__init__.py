"""One against one: phases, patterns and the goal scoring index. See docs/topics/duels.md.

`read_duels` gives duels, and `assess` an assessment of them. `report` makes a
document of it, from `tables` and `figures`.
"""

from backcourt_offline.assessment.duels.assessment import Assessment, assess
from backcourt_offline.assessment.duels.moments import Thresholds
from backcourt_offline.assessment.duels.reading import read_duels, read_marks
from backcourt_offline.assessment.duels.tactics import tactic_index

__all__ = ["Assessment", "Thresholds", "assess", "read_duels", "read_marks", "tactic_index"]
