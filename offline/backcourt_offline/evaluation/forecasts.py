"""How early and how rightly plays are called, from the messages in the order of sending."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from backcourt_models.messages import Forecast, Message, Possession, Recognition, Retraction, Shot
from backcourt_models.model import TacticModel
from backcourt_models.playbook import playbook
from backcourt_offline.analysis import standing
from backcourt_offline.evaluation.detection import paired
from backcourt_offline.truth import TrueShot

LEADS_MS = (4000, 3000, 2000, 1000, 500)


class Ending(NamedTuple):
    """A shot, and what was said of it before and after."""

    shooter: str
    recognised: str | None
    play: str | None
    """The true play where that is known, and else the recognised tactic."""
    calls: tuple[Forecast | None, ...]
    """The one that stood at each of LEADS_MS before the release."""


class Called(NamedTuple):
    """One match."""

    endings: list[Ending]
    forecasts: list[tuple[float, bool]]
    """Each call's confidence, and whether it stood at a shot that was recognised as its tactic."""
    attacks: int
    """Possessions."""


class LeadScores(Struct, frozen=True, kw_only=True):
    """The calls that stood some time before the releases. None where there is nothing to count."""

    lead_s: float
    recall: float | None
    """Of the runs of plays that the model knows, those called rightly."""
    precision: float | None
    """Of the calls, those that were right."""
    finisher: float | None
    """Of the right calls, those that named the shooter."""


class ForecastScores(Struct, frozen=True, kw_only=True):
    """A call is right if its tactic stands for the play, as in `recognition.score_plays`."""

    known_plays: int
    leads: tuple[LeadScores, ...]
    commonest: float | None
    """The recall of always calling the tactic that was commonest in training."""
    calls_per_attack: float | None
    came_true: float | None
    """Of all calls, those that stood at a shot that was recognised as their tactic."""
    confidence: float | None
    """The mean over all calls, which should be near `came_true`."""


def called(messages: Iterable[Message], true_shots: Sequence[TrueShot] | None = None) -> Called:
    """Look up the calls before each true shot, or without a truth, before each detected one."""
    sent = list(messages)
    final = standing(sent)
    spans: dict[str, tuple[Forecast, float]] = {}
    call = None
    for message in sent:
        if isinstance(message, Forecast) and not message.revision:
            call, spans[message.id] = message, (message, float("inf"))
        elif call and (
            (isinstance(message, Retraction) and message.of == call.id)
            or (isinstance(message, Possession) and message.team == call.team)
        ):
            spans[call.id], call = (call, message.t_ms), None

    def call_at(t_ms: int, team: str) -> Forecast | None:
        live = (each for each, until in spans.values() if each.t_ms <= t_ms < until)
        return next((each for each in live if each.team == team), None)

    verdicts = {
        m.shot: m.tactic for m in final if isinstance(m, Recognition) and m.side == "offence"
    }
    shots = [message for message in final if isinstance(message, Shot)]
    judged: list[tuple[Shot | TrueShot, str | None, str | None]]
    if true_shots is None:
        judged = [(shot, verdicts[shot.id], verdicts[shot.id]) for shot in shots]
    else:
        found = {true: verdicts[shot.id] for true, shot in paired(true_shots, shots, _team)}
        judged = [(true, found.get(true), true.play) for true in true_shots]
    endings = [
        Ending(s.player, tactic, play, tuple(call_at(s.t_ms - lead, s.team) for lead in LEADS_MS))
        for s, tactic, play in judged
    ]
    last_calls = ((call_at(shot.t_ms - 1, shot.team), verdicts[shot.id]) for shot in shots)
    true = {each.id for each, tactic in last_calls if each and each.tactic == tactic}
    forecasts = [(each.confidence, each.id in true) for each, _ in spans.values()]
    return Called(endings, forecasts, sum(isinstance(message, Possession) for message in final))


def _team(shot: Shot | TrueShot) -> str:
    return shot.team


def score_forecasts(model: TacticModel, matches: Sequence[Called]) -> ForecastScores:
    """Score the calls that one model made."""
    endings = [ending for match in matches for ending in match.endings]
    forecasts = [forecast for match in matches for forecast in match.forecasts]
    meaning = _meanings(endings)
    known = [ending for ending in endings if ending.play in meaning.values()]

    def at_lead(index: int) -> LeadScores:
        calls = [(ending, call) for ending in endings if (call := ending.calls[index])]
        right = [(e, call) for e, call in calls if e.play and meaning.get(call.tactic) == e.play]
        return LeadScores(
            lead_s=LEADS_MS[index] / 1000,
            recall=_share(len(right), known),
            precision=_share(len(right), calls),
            finisher=_share(sum(e.shooter == call.finisher for e, call in right), right),
        )

    commonest = meaning.get(playbook(model, "offence")[0].id)
    attacks = sum(match.attacks for match in matches)
    return ForecastScores(
        known_plays=len(known),
        leads=tuple(map(at_lead, range(len(LEADS_MS)))),
        commonest=_share(sum(ending.play == commonest for ending in known), known),
        calls_per_attack=len(forecasts) / attacks if attacks else None,
        came_true=_share(sum(true for _, true in forecasts), forecasts),
        confidence=_share(sum(confidence for confidence, _ in forecasts), forecasts),
    )


def _meanings(endings: Iterable[Ending]) -> Mapping[str, str]:
    """The play that each tactic was recognised in most often."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for ending in endings:
        if ending.recognised and ending.play:
            counts[ending.recognised][ending.play] += 1
    return {tactic: plays.most_common(1)[0][0] for tactic, plays in counts.items()}


def _share(part: float, whole: Sequence[object]) -> float | None:
    return part / len(whole) if whole else None
