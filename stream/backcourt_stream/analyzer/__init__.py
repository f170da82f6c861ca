"""The analyzer. Follow a frame through `match`, `tracker`, `scan` and `recognition`."""

from backcourt_stream.analyzer.match import Archive, MatchAnalyzer, Quality
from backcourt_stream.analyzer.rehearsal import warm_up

__all__ = ["Archive", "MatchAnalyzer", "Quality", "warm_up"]
