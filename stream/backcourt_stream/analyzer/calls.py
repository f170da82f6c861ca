"""What clients have been told of forecasts, and the possessions that count against a tactic."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from backcourt_models.catalogue import Catalogue, Tactic
from backcourt_models.messages import Forecast, Message, Possession, Retraction

BLAME_MS = 3000
"""A ball that is lost this soon after a play broke down was lost by that play."""
BLAME_CONFIDENCE = 0.5
"""And only if that play was more likely being run than not."""
MAX_KEPT = 1000
"""Forecasts and possessions that a new name still reaches. A match has about sixty."""


@dataclass
class Calls:
    """At most one forecast stands. A shot fulfils it, and anything else retracts it."""

    latest: Forecast | None = None
    """The running possession's last call."""
    retracted_ms: int | None = None
    """When that was taken back, if it was."""
    kept: dict[str, Forecast | Possession] = field(default_factory=dict)
    """The earlier messages that have named a tactic, and still hold."""

    @property
    def standing(self) -> Forecast | None:
        return self.latest if self.retracted_ms is None else None

    def make(self, forecast: Forecast | None, t_ms: int) -> list[Message]:
        """Replace the standing call, with nothing if there is no forecast."""
        old = self.standing
        if forecast is None:
            return self.retract(t_ms)
        if old and all(
            getattr(old, f) == getattr(forecast, f) for f in ("team", "tactic", "flank")
        ):
            return []  # two clusters of one name
        messages = [*self.retract(t_ms), forecast]
        self.latest, self.retracted_ms = forecast, None
        return messages

    def retract(self, t_ms: int) -> list[Message]:
        """Take the standing call back, if there is one."""
        if (call := self.standing) is None:
            return []
        self.retracted_ms = t_ms
        return [_retraction(call, t_ms)]

    def account(self, messages: list[Message], t_ms: int) -> list[Message]:
        """Pass messages on, ending the call with its possession and noting its tactic there."""
        accounted: list[Message] = []
        for message in messages:
            if isinstance(message, Possession):
                accounted += (
                    self._revised(message) if message.revision else self._end(message, t_ms)
                )
            else:
                accounted.append(message)
        return accounted

    def rename(self, catalogue: Catalogue, t_ms: int) -> list[Message]:
        """Give the tactics a new model's names. One that it has dismissed was never called."""
        known, messages = {tactic.id for tactic in catalogue.tactics}, list[Message]()
        for old in [*self.kept.values(), *filter(None, [self.latest])]:
            if old.tactic is None or old.tactic not in known:
                continue
            tactic = catalogue.counted_as(old.tactic)
            told = old is not self.latest or self.retracted_ms is None
            new = None if tactic is None and isinstance(old, Forecast) else _named(old, tactic)
            if new == old:
                continue
            new = new and replace(new, revision=old.revision + 1)
            messages += [new or _retraction(old, t_ms)] * told
            if old is self.latest:
                self.latest = new if isinstance(new, Forecast) else None
            elif new is None:
                del self.kept[old.id]
            else:
                self.kept[old.id] = new
        return messages

    def _end(self, possession: Possession, t_ms: int) -> list[Message]:
        call = self.latest
        if call is None or call.team != possession.team:
            return [possession]
        messages: list[Message] = []
        if possession.ended == "shot" and self.standing and call.t_ms <= possession.end_ms:
            self._keep(call)
        else:
            messages = self.retract(t_ms)
        until_ms = t_ms if self.retracted_ms is None else self.retracted_ms
        recent = until_ms >= possession.end_ms - BLAME_MS
        if possession.ended != "shot" and recent and call.confidence >= BLAME_CONFIDENCE:
            names = {"tactic": call.tactic, "name": call.name, "public_name": call.public_name}
            possession = replace(possession, **names)
            self._keep(possession)
        self.latest = None
        return [*messages, possession]

    def _revised(self, possession: Possession) -> list[Message]:
        """Its ending has changed. If that was a shot after all, the recognition speaks for it."""
        if isinstance(old := self.kept.get(possession.id), Possession):
            possession = replace(old, ended=possession.ended, revision=old.revision + 1)
            if possession.ended == "shot":
                possession = replace(possession, tactic=None, name=None, public_name=None)
            self._keep(possession)
        return [possession]

    def _keep(self, message: Forecast | Possession) -> None:
        self.kept[message.id] = message
        if len(self.kept) > MAX_KEPT:
            del self.kept[next(iter(self.kept))]


def _retraction(of: Message, t_ms: int) -> Retraction:
    return Retraction(id=f"{of.id}:retraction", match=of.match, t_ms=t_ms, of=of.id)


def _named(message: Forecast | Possession, tactic: Tactic | None) -> Forecast | Possession:
    if tactic is None:
        return replace(message, tactic=None, name=None, public_name=None)
    return replace(message, tactic=tactic.id, name=tactic.name, public_name=tactic.public_name)
