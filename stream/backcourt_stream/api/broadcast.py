"""What is on air: the one place that applies the delay, the floor and an operator's takes.

Overlays and vMix only draw its answers, so a reload changes nothing.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from backcourt_models.actions import Action, Result
from backcourt_models.errors import InputError
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Flank, Forecast, MatchState, Network, Recognition, Shot, Side
from backcourt_models.records import Team
from backcourt_models.statistics import count_by
from backcourt_stream.api.timeline import MAX_DELAY_S, Timeline, Timelines
from backcourt_stream.feed.hub import Hub
from backcourt_stream.feed.takes import Graphic, Take, Taken

COUNTED_TACTICS = 5
"""Rows that a viewer can read while a graphic is up."""


class Channel(Struct, frozen=True):
    """An overlay's settings, from its address. Times are seconds."""

    graphic: Graphic = "tactic"
    match: str | None = None
    team: str | None = None
    """An id, a name, `home` or `away`. Without it, both."""
    side: Side = "offence"
    delay: Annotated[float, Meta(ge=0, le=MAX_DELAY_S)] = 0
    floor: Annotated[float, Meta(ge=0, le=1)] = 0.7
    hold: Annotated[float, Meta(gt=0, le=3600)] = 12
    """How long an automatic lower third stays: two runs of its replay."""
    mode: Literal["auto", "manual"] = "auto"
    preview: str | None = None
    """A shot to show whatever is on air, once its delay has passed."""


class Cue(Struct):
    """A shot from a recognised tactic, as its lower third shows it."""

    shot: Shot
    team: str
    name: str
    flank: Flank | None
    formation: str | None
    confidence: float
    nth: int
    """How often the team has run it, with a shot or without, this time included."""
    age_s: float
    """The time since its delay ran out."""


class Count(Struct):
    """One row of the counts graphic. What the data cannot show is None."""

    name: str
    times: int
    shots: int | None
    known: int
    """Shots with an outcome. One without is no miss."""
    lost: int | None
    goals: int | None
    chances: int
    """What the goals are out of: the shots with an outcome, and the lost balls."""
    results: tuple[Result, ...]


class Panel(Struct):
    """One team's part of a graphic."""

    team: Team
    network: Network | None = None
    counts: list[Count] = []


class OnAir(Struct):
    """One graphic at one moment. It is off air without a cue, a panel or a call."""

    state: MatchState | None = None
    cue: Cue | None = None
    panels: list[Panel] = []
    call: Forecast | None = None


class Rundown(Struct):
    """What an operator chooses from. A cue whose delay is still running has a negative age."""

    state: MatchState | None
    cues: list[Cue]
    takes: list[Take]
    matches: list[str]
    score: dict[str, int] | None = None
    """None if nobody keeps it."""


class Broadcast:
    """Decides what each overlay shows. `now` is always Unix time."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._timelines = Timelines(hub)
        self._usual_match = ""

    def air(self, channel: Channel, now: float) -> OnAir:
        """Return what an overlay shows. Raises InputError for a team that is not in the match."""
        timeline = self._timelines.of(self._match(channel, now), public=True)
        by = now - channel.delay
        log = timeline and timeline.as_of(by)
        if not (timeline and log and (state := log.state)):
            return OnAir()
        take = self._takes(timeline, channel).get(channel.graphic)
        if channel.mode == "manual" and take is None and not channel.preview:
            return OnAir(state)
        teams = _teams(state, channel.team)
        if channel.graphic == "forecast":
            call = timeline.call(by)
            wanted = (
                call and call.confidence >= channel.floor and call.team in (t.id for t in teams)
            )
            return OnAir(state, call=call if wanted else None)
        if channel.graphic == "network":
            networks = {m.team: m for m in log.messages() if isinstance(m, Network)}
            return OnAir(
                state, panels=[Panel(t, networks[t.id]) for t in teams if t.id in networks]
            )
        if channel.graphic == "counts":
            panels = [Panel(team, counts=_counts(log, channel, team)) for team in teams]
            return OnAir(state, panels=[panel for panel in panels if panel.counts])
        cues = list(_cues(timeline, channel, teams, by))
        if chosen := channel.preview or (channel.mode == "manual" and take and take.shot):
            return OnAir(state, next((cue for cue in cues if cue.shot.id == chosen), None))
        return OnAir(state, cues[-1] if cues and cues[-1].age_s < channel.hold else None)

    def rundown(self, channel: Channel, now: float) -> Rundown:
        matches = sorted(self._hub.state.histories)
        timeline = self._timelines.of(self._match(channel, now), public=True)
        log = timeline and timeline.as_of(now)
        if not (timeline and log and (state := log.state)):
            return Rundown(None, [], [], matches)
        cues = list(_cues(timeline, channel, _teams(state, channel.team), now))
        cues = [
            replace(cue, shot=replace(cue.shot, move=None), age_s=cue.age_s - channel.delay)
            for cue in reversed(cues)
        ]
        takes = list(self._takes(timeline, channel).values())
        return Rundown(state, cues, takes, matches, log.score)

    def checked(self, take: Take) -> Taken:
        """Return a take as it is stored.

        Raises InputError for an unknown match, or for a lower third without a shot.
        """
        timeline = self._timelines.of(take.match, public=True)
        if timeline is None:
            raise InputError(f"there is no match {take.match[:80]!r} on the feed")
        if take.on and take.graphic == "tactic" and not take.shot:
            raise InputError("a lower third needs the id of a shot")
        return Taken(take, timeline.history.run, timeline.written_at)

    def _takes(self, timeline: Timeline, channel: Channel) -> dict[Graphic, Take]:
        """Return the takes in force. A lower third that was pulled stays off until a new take."""
        return {
            each.take.graphic: each.take
            for each in self._hub.takes(timeline.history)
            if not timeline.was_pulled(
                each.take.shot or "", channel.side, channel.floor, since=each.as_of
            )
        }

    def _match(self, channel: Channel, now: float) -> str:
        """Without a match in the address, show the live one, once the last has ended on air too."""
        if channel.match:
            return channel.match
        live = next(iter(self._hub.live(now)), "")
        usual = self._hub.state.histories.get(self._usual_match)
        if usual and usual.ended_at and now - usual.ended_at < MAX_DELAY_S:
            return usual.match if now - usual.ended_at < channel.delay else live
        self._usual_match = live
        return live


def _teams(state: MatchState, asked: str | None) -> list[Team]:
    if asked is None or not state.teams:
        return list(state.teams)
    for place, team in zip(("home", "away"), state.teams, strict=False):
        if asked.casefold() in (team.id.casefold(), team.name.casefold(), place):
            return [team]
    known = ", ".join(repr(team.name) for team in state.teams)
    raise InputError(f"there is no team {asked[:80]!r}: choose home, away, {known}")


def _named(action: Action, channel: Channel) -> Action | Recognition | None:
    """What names an action's tactic on the channel's side, if that reaches the floor.

    A play that lost the ball before its end has no confidence, and is always counted.
    """
    named = action if channel.side == "offence" else action.defence
    if named and named.tactic and (named.confidence is None or named.confidence >= channel.floor):
        return named
    return None


def _cues(timeline: Timeline, channel: Channel, teams: list[Team], by: float) -> Iterator[Cue]:
    """Yield the teams' shots that came from a tactic, oldest first."""
    wanted, times = {team.id for team in teams}, Counter[tuple[str, str]]()
    for attack in timeline.as_of(by).attacks():
        for action in attack.actions:
            named = _named(action, channel)
            if named and named.name and named.team in wanted:
                times[key := (named.team, named.name)] += 1
                if shot := action.shot:
                    age_s = round(by - timeline.first_written_at[shot.id], 1)
                    seen = named.flank, named.formation, named.confidence or 0.0
                    yield Cue(shot, named.team, named.name, *seen, times[key], age_s)


def _counts(log: MatchLog, channel: Channel, team: Team) -> list[Count]:
    def name(action: Action) -> str | None:
        named = _named(action, channel)
        return named.name if named else None

    attacks = [a for a in log.attacks() if (a.team == team.id) == (channel.side == "offence")]
    rows = [
        Count(
            name=tactic,
            times=its.actions,
            shots=its.shots,
            known=its.per_shot.shots if its.per_shot else 0,
            lost=its.turnovers if channel.side == "offence" else None,
            goals=its.goals,
            chances=its.per_chance.shots if its.per_chance else 0,
            results=its.results,
        )
        for tactic, its in count_by(attacks, name).items()
        if tactic
    ]
    return sorted(rows, key=lambda row: (-row.times, -(row.goals or 0)))[:COUNTED_TACTICS]
