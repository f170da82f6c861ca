"""What is on air: the one place that applies the delay, the floor and an operator's takes.

Overlays and vMix only draw its answers, so a reload changes nothing.
"""

from collections import defaultdict
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from backcourt_models.errors import InputError
from backcourt_models.messages import Flank, Forecast, MatchState, Network, Recognition, Shot, Side
from backcourt_models.records import Team
from backcourt_stream.desk.timeline import MAX_DELAY_S, Timeline
from backcourt_stream.feed.hub import Hub
from backcourt_stream.feed.takes import Graphic, Take, Taken

FOLLOWED_MATCHES = 32
"""Timelines that are kept. Another is read again from the feed when it is asked for."""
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
    """A recognition that is fit to air."""

    shot: Shot
    team: str
    name: str
    flank: Flank | None
    formation: str | None
    confidence: float
    nth: int
    """How often the team has run it, this time included."""
    age_s: float
    """Since it became due."""


class Count(Struct):
    name: str
    shots: int = 0
    known: int = 0
    """Shots with an outcome. One without is no miss."""
    goals: int = 0


class Panel(Struct):
    """One team's part of a graphic."""

    team: Team
    network: Network | None = None
    counts: list[Count] = []


class Air(Struct):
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


class Studio:
    """Answers for any number of overlays. `now` is always Unix time."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._timelines: dict[str, Timeline] = {}
        self._usual_match = ""

    def air(self, channel: Channel, now: float) -> Air:
        """Raises InputError for a team that is not in the match."""
        timeline, by = self._follow(self._match(channel, now)), now - channel.delay
        state = timeline and _state(timeline, by)
        if not timeline or not state:
            return Air()
        take = self._hub.takes(timeline.history).get(channel.graphic)
        if channel.mode == "manual" and take is None and not channel.preview:
            return Air(state)
        teams = _teams(state, channel.team)
        if channel.graphic == "forecast":
            call = timeline.call(by)
            wanted = (
                call and call.confidence >= channel.floor and call.team in (t.id for t in teams)
            )
            return Air(state, call=call if wanted else None)
        if channel.graphic == "network":
            networks = {each.then.team: each.then for each in timeline.told(Network, by)}
            return Air(state, panels=[Panel(t, networks[t.id]) for t in teams if t.id in networks])
        cues = _cues(timeline, channel, teams, by)
        if channel.graphic == "counts":
            panels = [Panel(team, counts=_counts(cues, team)) for team in teams]
            return Air(state, panels=[panel for panel in panels if panel.counts])
        if chosen := channel.preview or (channel.mode == "manual" and take and take.shot):
            return Air(state, next((cue for cue in cues if cue.shot.id == chosen), None))
        return Air(state, cues[-1] if cues and cues[-1].age_s < channel.hold else None)

    def rundown(self, channel: Channel, now: float) -> Rundown:
        matches = sorted(self._hub.memory.histories)
        timeline = self._follow(self._match(channel, now))
        state = timeline and _state(timeline, now)
        if not timeline or not state:
            return Rundown(None, [], [], matches)
        cues = _cues(timeline, channel, _teams(state, channel.team), now)
        cues = [
            replace(cue, shot=replace(cue.shot, move=None), age_s=cue.age_s - channel.delay)
            for cue in reversed(cues)
        ]
        return Rundown(state, cues, list(self._hub.takes(timeline.history).values()), matches)

    def checked(self, take: Take) -> Taken:
        """Raises InputError for an unknown match, or a lower third without a shot."""
        history = self._hub.memory.histories.get(take.match)
        if history is None:
            raise InputError(f"there is no match {take.match[:80]!r} on the feed")
        if take.on and take.graphic == "tactic" and not take.shot:
            raise InputError("a lower third needs the id of a shot")
        return Taken(take, history.run)

    def _match(self, channel: Channel, now: float) -> str:
        """Without a match in the address, stay with one until it has ended on air too."""
        if channel.match:
            return channel.match
        histories = self._hub.memory.histories
        usual = histories.get(self._usual_match)
        if usual is None or usual.ended_at is not None:
            running = [match for match, each in histories.items() if each.ended_at is None]
            following = (running or list(histories) or [""])[-1]
            if usual and usual.ended_at and now - usual.ended_at < MAX_DELAY_S:
                return usual.match if now - usual.ended_at < channel.delay else following
            self._usual_match = following
        return self._usual_match

    def _follow(self, match: str) -> Timeline | None:
        history, timeline = self._hub.memory.histories.get(match), self._timelines.pop(match, None)
        if history is None:
            return None
        if timeline is None or timeline.history is not history:
            timeline = Timeline(history)
        timeline.catch_up()
        self._timelines[match] = timeline
        if len(self._timelines) > FOLLOWED_MATCHES:
            del self._timelines[next(iter(self._timelines))]
        return timeline


def _state(timeline: Timeline, by: float) -> MatchState | None:
    """The scoreboard as it was, less any goal that has been withdrawn since."""
    for _, then, latest in timeline.told(MatchState, by):
        score = {team: min(goals, latest.score.get(team, 0)) for team, goals in then.score.items()}
        return replace(then, score=score)
    return None


def _teams(state: MatchState, asked: str | None) -> list[Team]:
    if asked is None or not state.teams:
        return list(state.teams)
    for place, team in zip(("home", "away"), state.teams, strict=False):
        if asked.casefold() in (team.id.casefold(), team.name.casefold(), place):
            return [team]
    known = ", ".join(repr(team.name) for team in state.teams)
    raise InputError(f"there is no team {asked[:80]!r}: choose home, away, {known}")


def _cues(timeline: Timeline, channel: Channel, teams: list[Team], by: float) -> list[Cue]:
    """Oldest first. Corrections count at once, but an outcome waits for the picture."""
    shots = {each.then.id: each for each in timeline.told(Shot, by)}
    runs: dict[tuple[str, str], int] = defaultdict(int)
    cues = []
    for first_at, _, seen in sorted(timeline.told(Recognition, by), key=lambda r: r.then.t_ms):
        name, told = seen.public_name, shots.get(seen.shot)
        wanted = seen.side == channel.side and any(team.id == seen.team for team in teams)
        if told and wanted and name and seen.tactic and seen.confidence >= channel.floor:
            stands = told.then.outcome == told.latest.outcome
            shot = told.latest if stands else replace(told.latest, outcome=None)
            runs[seen.team, name] += 1
            facts = seen.flank, seen.formation, seen.confidence, runs[seen.team, name]
            cues.append(Cue(shot, seen.team, name, *facts, round(by - first_at, 1)))
    return cues


def _counts(cues: list[Cue], team: Team) -> list[Count]:
    counts: dict[str, Count] = {}
    for cue in cues:
        if cue.team == team.id:
            count = counts.setdefault(cue.name, Count(cue.name))
            count.shots += 1
            count.known += cue.shot.outcome is not None
            count.goals += cue.shot.outcome == "goal"
    return sorted(counts.values(), key=lambda count: (-count.shots, -count.goals))[:COUNTED_TACTICS]
