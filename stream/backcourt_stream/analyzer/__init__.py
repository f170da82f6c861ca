"""The analyzer. Follow a frame through `match`, `tracking.scan` and `reporting`."""

from backcourt_stream.analyzer.match import MatchAnalyzer, Quality
from backcourt_stream.analyzer.reporting import Archive
from backcourt_stream.analyzer.warm_up import warm_up

__all__ = ["Archive", "MatchAnalyzer", "Quality", "warm_up"]
