"""What clients have been told of plays and calls, and which play a possession's end comes from."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from backcourt_models.amendments import Names, named
from backcourt_models.messages import Forecast, Message, Pass, Play, Possession, Retraction
from backcourt_models.tactics.continuation import CREDIT_MS, comes_from
from backcourt_models.tactics.corpus import SHARED

BLAME_MS = 3000
"""A ball that is lost this soon after a play broke down was lost by that play."""
BLAME_CONFIDENCE = 0.5
"""And only if that play was more likely being run than not."""
SEVEN_METRE_MS = 6000
"""A possession that wins a seven-metre may last until the ball is passed to the thrower, which is
one pass and about this long after the foul."""
MAX_KEPT = 1000
"""Plays and possessions that can still be revised. A match has about 150."""
RECENT = 128
"""Plays and passes that are remembered, which is more than the frames in the ring can hold."""


@dataclass
class Calls:
    """At most one forecast stands. A shot fulfils it, and anything else retracts it in the end."""

    latest: Forecast | None = None
    """The running possession's last call."""
    retracted_ms: int | None = None
    """When that was taken back, if it was."""
    played_ms: int | None = None
    """When its play ended, if it has. The call then stands for as long as a shot may come of it."""
    kept: dict[str, Forecast | Play | Possession] = field(default_factory=dict)
    """The earlier messages that have named a tactic, and still hold."""
    plays: list[Play] = field(default_factory=list)
    """The latest plays as they were found, dismissed ones too."""
    passes_ms: list[int] = field(default_factory=list)
    """When the latest passes were thrown."""
    endings_ms: list[int] = field(default_factory=list)
    """When the latest possessions ended."""

    @property
    def standing(self) -> Forecast | None:
        return self.latest if self.retracted_ms is None else None

    @property
    def lapses_ms(self) -> int | None:
        """When the standing call is to be retracted, if its play is over."""
        return None if self.played_ms is None or not self.standing else self.played_ms + CREDIT_MS

    def make(self, forecast: Forecast | None, t_ms: int) -> list[Message]:
        """Replace the call of a play that is under way, with nothing if there is no forecast."""
        old = self.standing if self.played_ms is None else None
        if forecast is None:
            return self.retract(t_ms) if old else []
        if old and (old.team, old.tactic, old.flank) == (
            forecast.team,
            forecast.tactic,
            forecast.flank,
        ):
            return []  # two clusters of one name
        messages = [*self.retract(t_ms), forecast]
        self.latest, self.retracted_ms, self.played_ms = forecast, None, None
        return messages

    def retract(self, t_ms: int) -> list[Message]:
        """Take the standing call back, if there is one."""
        if (call := self.standing) is None:
            return []
        self.retracted_ms = t_ms
        return [Retraction.after(call, t_ms)]

    def tell(self, play: Play, names: Names, t_ms: int) -> list[Message]:
        """Send a play under the coach's names. A better account of the last one revises it."""
        old = None
        if self.plays and _are_one_run(self.plays[-1], play):
            play = replace(play, id=self.plays[-1].id, revision=self.plays.pop().revision + 1)
            old = self.kept.pop(play.id, None)
            if old is None:  # it was dismissed, and a retracted id is never used again
                play = replace(play, id=f"{play.id}.{play.revision}", revision=0)
        self.plays = [*self.plays[-RECENT:], play]
        if (shown := named(play, names)) is None:
            return [Retraction.after(old, t_ms)] if old else []
        play = replace(shown, revision=old.revision + 1 if old else 0)
        self._keep(play)
        if self.standing and self.standing.tactic == play.tactic:
            self.played_ms = play.end_ms
        return [play]

    def play_before(self, team: str, t_ms: int, *, seven_metre: bool = False) -> Play | None:
        """The play from which a team's shot, turnover or seven-metre at a time comes, if any."""
        play = next((each for each in reversed(self.plays) if each.t_ms < t_ms), None)
        if play is None or play.team != team:
            return None
        middle_ms = (play.t_ms + play.end_ms) // 2
        if any(middle_ms < ended_ms < t_ms for ended_ms in self.endings_ms):
            return None
        passes = sum(play.end_ms < thrown_ms < t_ms for thrown_ms in self.passes_ms) - seven_metre
        return (
            play if comes_from(t_ms - play.end_ms - SEVEN_METRE_MS * seven_metre, passes) else None
        )

    def account(self, messages: list[Message], names: Names, t_ms: int) -> list[Message]:
        """Pass messages on, ending the call with its possession and noting its play there."""
        accounted: list[Message] = []
        for message in messages:
            if isinstance(message, Pass):
                self.passes_ms = [*self.passes_ms[-RECENT:], message.t_ms]
            if not isinstance(message, Possession):
                accounted.append(message)
            elif message.revision:
                accounted.append(self._revised(message))
            else:
                accounted += self._end(message, names, t_ms)
        return accounted

    def _end(self, possession: Possession, names: Names, t_ms: int) -> list[Message]:
        call, messages = self.latest, list[Message]()
        seven_metre = possession.ended == "seven-metre won"
        cause: Play | Forecast | None
        cause = self.play_before(possession.team, possession.end_ms, seven_metre=seven_metre)
        self.endings_ms = [*self.endings_ms[-RECENT:], possession.end_ms]
        if call is not None and call.team == possession.team:
            if possession.ended != "shot" or call.t_ms > possession.end_ms:
                messages = self.retract(t_ms)
            until_ms = t_ms if self.retracted_ms is None else self.retracted_ms
            recent = until_ms >= possession.end_ms - BLAME_MS - SEVEN_METRE_MS * seven_metre
            if self.played_ms is None and recent and call.confidence >= BLAME_CONFIDENCE:
                cause = cause or call  # the play was broken off
            self.latest = None
        if cause and cause.cluster in names and possession.ended != "shot":
            play = cause.id if isinstance(cause, Play) else None
            possession = named(_credited(possession, cause.cluster, play), names) or possession
            self._keep(possession)
        return [*messages, possession]

    def _revised(self, possession: Possession) -> Possession:
        """Its ending has changed. If that was a shot after all, the recognition speaks for it."""
        if isinstance(old := self.kept.get(possession.id), Possession):
            possession = replace(old, ended=possession.ended, revision=old.revision + 1)
            if possession.ended == "shot":
                possession = _credited(possession, None, None)
            self._keep(possession)
        return possession

    def _keep(self, message: Play | Possession) -> None:
        self.kept[message.id] = message
        if len(self.kept) > MAX_KEPT:
            del self.kept[next(iter(self.kept))]


def _are_one_run(first: Play, second: Play) -> bool:
    shorter_ms = min(first.end_ms - first.t_ms, second.end_ms - second.t_ms)
    return first.team == second.team and first.end_ms - second.t_ms > SHARED * shorter_ms


def _credited(possession: Possession, cluster: str | None, play: str | None) -> Possession:
    """Note the play that a possession's end came from. It is yet to be named."""
    return replace(possession, tactic=None, name=None, public_name=None, cluster=cluster, play=play)
