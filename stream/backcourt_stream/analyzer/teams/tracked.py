"""Look at the court every few seconds, for what the tracking shows of both teams."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from backcourt_models.messages import AttackSpan, DefenceChange, TeamEvent
from backcourt_models.records import MatchStart, Track
from backcourt_models.sport import sport_named
from backcourt_stream.analyzer.events.possessions import Possessions
from backcourt_stream.analyzer.scout.scoreboard import Scoreboard
from backcourt_stream.analyzer.teams.huddles import BENCH_DEPTH, BENCH_REACH, SPREAD, Huddles
from backcourt_stream.analyzer.teams.strength import MAX_KEPT, Keeping, Strength, Whereabouts
from backcourt_stream.analyzer.tracking.ring_buffers import NOBODY
from backcourt_stream.analyzer.tracking.tracker import Tracker

LOOK_EVERY_MS = 3000
"""All that is looked for lasts longer than two looks."""
BY_THE_LINE = 1.5
"""A keeper who was last seen farther than this many metres from a side line has lost his sensor."""
MOST_MISSING = 3
"""A team that lacks more players than this is not tracked well enough to be judged."""


@dataclass
class TrackedTeams:
    """What the tracking has shown so far."""

    keeping: dict[str, Keeping] = field(default_factory=dict)
    strength: dict[str, Strength] = field(default_factory=dict)
    huddles: Huddles | None = None
    shows_huddle: bool = False
    defences: list[DefenceChange] = field(default_factory=list)
    last_met: dict[str, AttackSpan] = field(default_factory=dict)
    """By defending team, the latest attack in which its formation was seen."""

    def events(self) -> list[Sequence[TeamEvent]]:
        """The events in groups. A change replaces its group, so they are quick to compare."""
        groups: list[Sequence[TeamEvent]] = [self.defences]
        for team, strength in self.strength.items():
            groups += self.keeping[team].changes, strength.served, strength.running
        if huddles := self.huddles:
            running = [huddles.running] if huddles.running and self.shows_huddle else []
            groups += huddles.over, running
        return groups

    def note_attack(self, attack: AttackSpan, defenders: str) -> None:
        """A defence has changed once two attacks in a row have met another formation."""
        if attack.formation is None:
            return
        before, self.last_met[defenders] = self.last_met.get(defenders, attack), attack
        known = next((each for each in reversed(self.defences) if each.team == defenders), None)
        if before.formation == attack.formation != (known and known.formation):
            change = DefenceChange(
                id="",
                match=attack.match,
                t_ms=before.t_ms,
                team=defenders,
                formation=attack.formation,
            )
            self.defences = [*self.defences[-MAX_KEPT:], change]

    def look(
        self,
        start: MatchStart,
        tracker: Tracker,
        board: Scoreboard,
        possessions: Possessions,
        *,
        in_play: bool,
    ) -> None:
        """Look at the latest decoded frame."""
        match, sport = start.match, sport_named(start.sport)
        t_ms, tracks = tracker.read("now_ms"), tracker.buffers.tracks
        kinds, xs, ys, playing = (tracks[name].tolist() for name in ("kind", "x", "y", "playing"))
        huddles = self.huddles = self.huddles or Huddles(match)
        on_court = [slot for slot, plays in enumerate(playing) if plays]

        line = sport.width / 2 - BENCH_DEPTH
        out = {slot for slot in on_court if abs(ys[slot]) < line or abs(xs[slot]) > BENCH_REACH}

        def at_bench(slots: list[int]) -> float:
            return 1 - len(out.intersection(slots)) / max(len(slots), 1)

        # Without periods, whole squads at the benches may look like a break while they last.
        self.shows_huddle = in_play
        if board.in_play(t_ms):
            huddles.look(t_ms, at_bench(huddles.line_up))
        else:
            huddles.cancel()
        if not in_play or huddles.gathered_ms is not None:
            return
        clock_ms = board.clock(t_ms)
        if at_bench(on_court) <= SPREAD and (attackers := _attackers(tracker, possessions)):
            huddles.note_play(on_court, t_ms, clock_ms, attackers)
        end = 1 if tracker.buffers.cursor["direction"].item() > 0 else -1
        for kind, team in enumerate(tracker.teams):
            slots = [slot for slot in on_court if kinds[slot] == kind]
            if (missing := max(sport.players - len(slots), 0)) > MOST_MISSING:
                continue
            if team not in self.keeping:
                self.keeping[team] = Keeping(match, team)
                self.strength[team] = Strength(match, team)
            self.strength[team].look(t_ms, clock_ms, missing, LOOK_EVERY_MS)
            keeping, goal_x = self.keeping[team], sport.length / 2 * (-end if kind else end)
            near = sorted([(math.hypot(xs[slot] - goal_x, ys[slot]), slot) for slot in slots])
            keeper: Whereabouts | None = None
            if name := keeping.believed[0]:
                slot = tracker.tracks.index(Track(team, name))
                has_left = not playing[slot] and abs(ys[slot]) > sport.width / 2 - BY_THE_LINE
                is_away = has_left or (playing[slot] and xs[slot] * goal_x < 0)
                keeper = "away" if is_away else "at home" if playing[slot] else "unseen"
            nearest = tracker.tracks[near[0][1]].player
            keeping.look(t_ms, nearest, [metres for metres, _ in near], keeper)


def _attackers(tracker: Tracker, possessions: Possessions) -> str | None:
    """The team that has the ball or is about to get it, or else the one in the other's half."""
    if possessions.spell:
        return possessions.spell.team
    if possessions.latest_shooters:
        return next((team for team in tracker.teams if team != possessions.latest_shooters), None)
    kind = tracker.attacking.attack["team"].item()
    return tracker.teams[kind] if kind != NOBODY and kind < len(tracker.teams) else None
