"""Types of athlete, from a table or from tracked matches. See docs/topics/profiles.md."""

from backcourt_offline.assessment.profiles.athletes import Athletes
from backcourt_offline.assessment.profiles.comparison import Comparison, compare
from backcourt_offline.assessment.profiles.profile import Assignment, Profile
from backcourt_offline.assessment.profiles.reading import read_athletes

__all__ = ["Assignment", "Athletes", "Comparison", "Profile", "compare", "read_athletes"]
