"""Where in a partition of the input each session lies: a match's records from its start to its end.

A worker needs that to rebuild a checkpoint, and tells the feeds, which fetch the tracks from there.
"""

import re
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.messages import MatchState
from backcourt_models.records import MatchStart
from backcourt_stream.runtime.envelope import UNANNOUNCED, Envelope
from backcourt_stream.runtime.router import MAX_OPEN_MATCHES, Routed
from backcourt_stream.runtime.router_state import AnalyzerRun

INPUT_HEADER = "input"
"""Each `match_state` in the output carries its session's `InputRange`, as JSON."""


class InputRange(Struct, frozen=True):
    """The offsets between which a session's records lie, among those of other matches."""

    partition: int
    first: int
    first_ms: int
    """The first record's timestamp, which tells it from one in a topic that was made again."""
    stop: int | None = None
    """The offset of the record that ended the session."""
    opening: str = ""
    """The records that the first one has implied, if any, as lines of JSON."""


class Origin(NamedTuple):
    """An offset at which no match was open, so that analysis can begin there without a state."""

    offset: int
    model: str | None


class _Session(Struct):
    run: str
    range: InputRange
    origin: Origin
    is_abandoned: bool = False
    suffix: str = ""
    """Is added to the run's name once the session has been analyzed again."""


class Sessions(Struct):
    """The open matches of one partition, and the abandoned ones, which a record may open again."""

    by_match: dict[str, _Session] = {}

    def note(
        self, envelope: Envelope, stored: Any, routed: Routed, model: str | None
    ) -> InputRange | None:
        """Take a message, and return its session's range if it is a `match_state`.

        `stored` is the Kafka record that gave it, and `routed` what the router made of that.
        """
        if not isinstance(state := envelope.message, MatchState):
            return None
        session, cause = self.by_match.get(state.match), routed.record
        # A start says all that its match needs. Any other first record has had a start implied.
        is_implied = bool(routed.implied) and not isinstance(cause, MatchStart)
        if session is None or session.run != envelope.run:
            range = InputRange(stored.partition, stored.offset, stored.timestamp)
            if is_implied:
                range = replace(range, opening=b"\n".join(routed.implied).decode())
            if session and is_implied:  # only the records of the match before can imply it again
                session = _Session("", range, session.origin)
            elif session is None or not _goes_on(session, cause):
                session = _Session("", range, self.origin(Origin(stored.offset, model)))
            session = _Session(envelope.run, session.range, session.origin)
            self.by_match[state.match] = session
        if state.phase != "ended":
            return session.range
        session.is_abandoned = True
        if cause is not None and not is_implied:
            del self.by_match[state.match]
        abandoned = [match for match, each in self.by_match.items() if each.is_abandoned]
        for match in abandoned[:-MAX_OPEN_MATCHES]:
            del self.by_match[match]
        return replace(session.range, stop=stored.offset)

    def adopt(self, run: AnalyzerRun) -> None:
        """Add a match from a checkpoint of version 1, where only its run's name tells its place."""
        if place := re.fullmatch(r"(\d+):(\d+)@(\d+)", run.name):
            range = InputRange(int(place[1]), int(place[2]), int(place[3]))
            session = _Session(run.name, range, Origin(range.first, run.model))
            self.by_match.setdefault(run.start.match, session)

    def origin(self, now: Origin) -> Origin:
        """Return from where the open matches can be analyzed again, or `now` if there are none."""
        origins = (each.origin for each in self.by_match.values() if not each.is_abandoned)
        return min(origins, key=lambda origin: origin.offset, default=now)

    def rename_runs(self, suffix: str) -> list[str]:
        """Make the open matches' runs new ones to the feed, and return those matches.

        One without a start is left out, since it may be only the tail of a match that has ended.
        """
        renamed = []
        for match, session in self.by_match.items():
            if session.run != UNANNOUNCED and not session.is_abandoned:
                session.suffix = suffix
                renamed.append(match)
        return renamed

    def run_of(self, envelope: Envelope) -> str:
        """Return the name under which the feed knows a message's run."""
        session = self.by_match.get(envelope.message.match)
        return envelope.run + (session.suffix if session and session.run == envelope.run else "")


def _goes_on(session: _Session, cause: object) -> bool:
    """Whether a new run is still the same session: after a silence, or with a late start."""
    return not isinstance(cause, MatchStart) if session.is_abandoned else session.run == UNANNOUNCED
