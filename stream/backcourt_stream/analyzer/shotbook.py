"""The match's shots and scout events, and the messages that keep clients in step with them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from msgspec import structs

from backcourt_models.errors import RecordError
from backcourt_models.messages import Message, Recognition, Retraction, Shot
from backcourt_models.move import Move
from backcourt_models.records import ScoutEvent
from backcourt_stream.analyzer.scout import FARTHEST_MS, RECENT, Sighting, lag_of, pair

OPEN_MS = 150_000
"""For this long a shot may change partners as the lag becomes clear. Then its move is archived."""
MAX_SHOTS = 1000
"""Shots, and shot events, that can still be corrected. A match has about a hundred."""


@dataclass
class Attempt:
    """One shot in the positions."""

    shot: Shot
    """As detected: without an outcome."""
    recognitions: tuple[Recognition, ...]
    move: Move | None
    near: tuple[str, ...]
    """Team-mates so close to the ball that the scout knows better which of them threw it."""
    stands_alone: bool
    """Whether it counts without a scout's event: detected, in play, and not deleted."""
    recovered: bool = False
    """Whether it was found by searching for a scout's event."""
    shown: Shot | None = None
    """What clients have."""
    issues: int = 0
    """How often it was sent anew. A retracted id is never used again."""


@dataclass
class Entry:
    """One shot event."""

    event: ScoutEvent
    shot_ms: int | None = None
    """The attempt that it is paired with."""
    searched: bool = False
    """Whether the past has been searched for its shot."""
    corrected_player: bool = False

    def is_open(self, now_ms: int) -> bool:
        """Whether its pairing may still change."""
        if self.shot_ms is None:
            return not self.searched or self.event.t_ms > now_ms - OPEN_MS
        return self.shot_ms > now_ms - OPEN_MS and not self.corrected_player


@dataclass
class ShotBook:
    """Attempts by their time, and entries by their event's id."""

    attempts: dict[int, Attempt] = field(default_factory=dict)
    entries: dict[str, Entry] = field(default_factory=dict)
    lag_ms: int | None = None
    """How late the scout is at present."""
    agreeing: int = 0
    """How many recent events bear that out."""

    def add(self, attempt: Attempt) -> None:
        """Enter a shot."""
        self.attempts[attempt.shot.t_ms] = attempt
        if len(self.attempts) > MAX_SHOTS:
            del self.attempts[min(self.attempts)]

    def log(self, event: ScoutEvent) -> None:
        """Enter, correct or delete an event. Raises RecordError past the limit."""
        entry = self.entries.get(event.id)
        if event.deleted or event.kind != "shot":
            if entry is not None:
                del self.entries[event.id]
                if entry.shot_ms in self.attempts:
                    self.attempts[entry.shot_ms].stands_alone = False
        elif entry is None:
            if len(self.entries) >= MAX_SHOTS:
                raise RecordError(f"a match has at most {MAX_SHOTS} shot events")
            self.entries[event.id] = Entry(event)
        else:
            entry.corrected_player |= event.player != entry.event.player
            # A correction is stamped when it is made, which says nothing of when the shot was.
            keep_time = entry.shot_ms is not None
            entry.event = structs.replace(event, t_ms=entry.event.t_ms) if keep_time else event

    def score(self) -> Counter[str | None]:
        """Goals by team, as the scout has them."""
        return Counter(e.event.team for e in self.entries.values() if e.event.outcome == "goal")

    def unpaired(self) -> Iterator[Entry]:
        """The events without a shot for which the past has not been searched."""
        return (e for e in self.entries.values() if e.shot_ms is None and not e.searched)

    def pair(self, now_ms: int) -> None:
        """Update the lag, and pair recent events with shots anew."""
        entries = sorted(self.entries.values(), key=lambda entry: entry.event.t_ms)
        if not entries:
            return
        voters = entries[-RECENT:]
        self.lag_ms, self.agreeing = lag_of(_sightings(voters), self._shots_for(voters))
        loose = [entry for entry in entries if entry.is_open(now_ms)]
        if not loose:
            return
        for entry in loose:
            entry.shot_ms = None
        taken = {entry.shot_ms for entry in entries}
        shots = [shot for shot in self._shots_for(loose) if shot.t_ms not in taken]
        for row, column in pair(_sightings(loose), shots, self.lag_ms).items():
            loose[row].shot_ms = shots[column].t_ms

    def _shots_for(self, entries: list[Entry]) -> list[Sighting]:
        earliest_ms = entries[0].event.t_ms - FARTHEST_MS
        return [
            Sighting(
                t_ms,
                attempt.shot.team,
                attempt.shot.player,
                not attempt.stands_alone,
                attempt.recovered,
            )
            for t_ms, attempt in self.attempts.items()
            if t_ms >= earliest_ms
        ]

    def publish(self, now_ms: int) -> list[Message]:
        """The new shots, revisions and retractions that bring clients up to date."""
        entry_at = {entry.shot_ms: entry for entry in self.entries.values()}
        messages: list[Message] = []
        for t_ms, attempt in self.attempts.items():
            entry, shown = entry_at.get(t_ms), attempt.shown
            if entry is None and not attempt.stands_alone:
                if shown is not None:
                    attempt.shown = None
                    messages.append(
                        Retraction(
                            id=f"{shown.id}:retraction", match=shown.match, t_ms=now_ms, of=shown.id
                        )
                    )
                continue
            shot = _as_scouted(attempt, entry)
            if shown is None:
                messages += _issue(attempt, shot)
            elif _facts(shot) != _facts(shown):
                attempt.shown = structs.replace(shot, id=shown.id, revision=shown.revision + 1)
                messages.append(attempt.shown)
        return messages

    def release_moves(self, before_ms: int) -> Iterator[Move]:
        """Give up the moves of shots before a time, with their outcomes."""
        for t_ms, attempt in self.attempts.items():
            if attempt.move is not None and t_ms < before_ms:
                move, attempt.move = attempt.move, None
                if (shown := attempt.shown) is not None:
                    yield replace(move, outcome=shown.outcome, situation=shown.situation)


def _sightings(entries: list[Entry]) -> list[Sighting]:
    return [Sighting(entry.event.t_ms, entry.event.team, entry.event.player) for entry in entries]


def _facts(shot: Shot) -> tuple[object, ...]:
    return shot.player, shot.outcome, shot.situation


def _as_scouted(attempt: Attempt, entry: Entry | None) -> Shot:
    shot = attempt.shot
    if entry is None:
        return shot
    event = entry.event
    believed = event.player is not None and (event.player in attempt.near or entry.corrected_player)
    return structs.replace(
        shot,
        player=event.player if believed else shot.player,
        outcome=event.outcome,
        situation="seven-metre" if event.seven_metre else shot.situation,
    )


def _issue(attempt: Attempt, shot: Shot) -> list[Message]:
    """Send a shot and its recognitions under a fresh id."""
    shot_id = f"{shot.id}.{attempt.issues}" if attempt.issues else shot.id
    attempt.issues += 1
    attempt.shown = structs.replace(shot, id=shot_id)
    return [
        attempt.shown,
        *(structs.replace(r, id=f"{shot_id}:{r.side}", shot=shot_id) for r in attempt.recognitions),
    ]
