"""What was understood of a match's files, and how good the data is."""

from backcourt_offline.inspection.quality import DataQuality
from backcourt_offline.inspection.summary import Inspection, inspect_match

__all__ = ["DataQuality", "Inspection", "inspect_match"]
