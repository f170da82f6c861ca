"""Spares a feed that is catching up the messages of matches that it would only forget again."""

from collections import defaultdict
from operator import attrgetter
from typing import Any, NamedTuple

from backcourt_stream.feed import hub
from backcourt_stream.runtime.envelope import RUN_HEADER

_STATE = b'{"type":"match_state"'
_LASTING = _STATE, b'{"type":"shot_correction"'
"""What the library needs of a match that is no longer on the feed."""
_OPENING = b'{"type":"pass"', b'{"type":"shot"', b'{"type":"attack"'
"""By the first of these, a replay of the match finds its corrections."""


class Outdated(NamedTuple):
    """A match that is not to stay on the feed, and the few of its records that still matter."""

    match: str
    records: list[Any]


class Backlog:
    """Holds records of the output undecoded, until it is clear which matches stay on the feed."""

    def __init__(self) -> None:
        self._records: defaultdict[bytes, list[Any]] = defaultdict(list)
        self._runs: defaultdict[bytes, list[bytes | None]] = defaultdict(list)
        self._ended_ms: dict[bytes, int] = {}

    def add(self, record: Any) -> Outdated | None:
        """Take a partition's next record, and return the match that it pushes out, if any."""
        match, value, outdated = record.key or b"", record.value or b"", None
        if value.startswith(_STATE):
            run, runs = dict(record.headers).get(RUN_HEADER), self._runs[match]
            if run not in runs:
                runs.append(run)
                outdated = self._give_up(match) if match in self._ended_ms else None
            # A worker that recovers may send the end of an earlier run again.
            if run == runs[-1] and b'"phase":"ended"' in value:
                self._ended_ms.setdefault(match, record.timestamp)
        self._records[match].append(record)
        if len(self._ended_ms) > hub.MAX_ENDED_MATCHES:
            outdated = self._give_up(min(self._ended_ms, key=self._ended_ms.__getitem__))
        return outdated

    def rest(self) -> list[Any]:
        """Return the records of all other matches, each partition's in their order."""
        records = [record for own in self._records.values() for record in own]
        return sorted(records, key=attrgetter("partition", "offset"))

    def _give_up(self, match: bytes) -> Outdated:
        del self._ended_ms[match]
        records = [record for record in self._records.pop(match) if record.value]
        opening = next((each for each in records if each.value.startswith(_OPENING)), None)
        kept = [each for each in records if each is opening or each.value.startswith(_LASTING)]
        return Outdated(match.decode(errors="replace"), kept)
