"""What a coach asks about a team, with the cases that answer each question.

A question takes at most one choice from an attack, its opening, wherever the choices within an
attack depend on each other. Counting a play that was simply tried again would overstate the
evidence.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec.structs import replace

from backcourt_models.actions import FREE_PLAY, OWN_KIND, Action
from backcourt_models.circumstances import CIRCUMSTANCES
from backcourt_models.match_attacks import Attack
from backcourt_models.shot_features import place_of
from backcourt_models.sport import Sport
from backcourt_models.statistics import actions_by_attack, combined, count, gives_rates, grouped
from backcourt_models.zones import zone_of

LATE = {"behind late": "When behind late"}
NUMBERS = {
    "short-handed": "When short-handed",
    "with seven": "With seven court players",
    "player more": "With a player more",
}
"""The circumstances that are asked about, each with the words that open its finding."""

EXPECTED, LIKELY, POSSIBLE, UNLIKELY = 1.0, 0.3, 0.05, 0.01
"""The prior odds of one candidate, which share out the chance of a false finding.

A time-out is called in order to set up a play, and a defence is chosen in order to stop one. Both
have few cases, so they get most. Pairs of plays are many, and finishers need no help to be found.
"""


type Unit = Literal["attacks", "times", "shots", "chances"]


class Case(NamedTuple):
    """One try: under the condition `given`, `then` happened. None is never reported on."""

    given: str | None
    then: str | None
    attack: Attack
    action: Action


class Question(NamedTuple):
    """Is any `then` more common under any `given` than in the other cases?"""

    kind: str
    claim: str
    """The finding in words, with fields for `team`, `given`, `then` and `about`."""
    unit: Unit
    """What a case is called. Of shots, `then` may be a player, and chances are told in goals."""
    cases: Sequence[Case]
    prior: float
    others: str = "otherwise"
    about: str = ""
    by_match: bool = True
    """Whether cases are compared only within their match, since plans and line-ups change."""


type _Pair = tuple[Attack, Action]

GOAL, NO_GOAL = "goal", "no goal"


def questions(
    attacks: Sequence[Attack], team: str, usual: Sequence[Attack], sport: Sport
) -> Iterator[Question]:
    """Yield the questions about a team, the kinds that a coach wants first at the front."""
    own = [attack for attack in attacks if attack.team == team]
    opposing = [attack for attack in attacks if attack.opponent == team]
    opened, chances = openings(own), _chances(own)
    shots = [(attack, action) for attack, action in _set_actions(own) if action.shot]
    yield from _after_time_outs(opened)
    yield from _stopped_by(chances)
    yield from _unlike_usual(own, opened, [attack for attack in usual if attack.team == team])
    yield from _by_circumstance(opened, shots)
    yield from _returns(chances, _chances(opposing))
    yield from _sequences(own, opened)
    yield from _finishes(shots, sport)


def _after_time_outs(opened: Sequence[_Pair]) -> Iterator[Question]:
    def given(_: Attack, action: Action) -> str | None:
        return "time-out" if action.after_timeout else None

    plays = _cases([pair for pair in opened if pair[0].after_timeout is not None], given, _play)
    claim = "After a time-out, {team} look for {then}"
    yield Question("time-out", claim, "attacks", plays, EXPECTED)


def _stopped_by(chances: Sequence[_Pair]) -> Iterator[Question]:
    met = [(a, action) for a, action in chances if action.tactic and _defence(a, action)]
    for play, pairs in grouped(met, lambda pair: pair[1].name).items():
        cases = _cases(pairs, _defence, _failed)
        claim = "The {given} defence stops {team}’s {about}"
        others = "against other defences"
        yield Question("stopped by", claim, "chances", cases, LIKELY, others, play, by_match=False)


def _unlike_usual(
    own: Sequence[Attack], opened: Sequence[_Pair], usual: Sequence[Attack]
) -> Iterator[Question]:
    today = {attack.match for attack in own}
    # A match without the ball, or without the turnovers, has other shares of everything.
    kinds = {(attack.coverage.shots, attack.coverage.turnovers) for attack in own}
    alike = (a for a in usual if (a.coverage.shots, a.coverage.turnovers) in kinds)
    both = [*own, *(attack for attack in alike if attack.match not in today)]

    def given(attack: Attack, _: Action) -> str | None:
        return "today" if attack.match in today else None

    def asked(claim: str, unit: Unit, cases: list[Case], prior: float, about: str = "") -> Question:
        others = "in their earlier matches"
        return Question("unusual", claim, unit, cases, prior, others, about, by_match=False)

    if len(both) == len(own):
        return
    opened = [*opened, *openings(both[len(own) :])]
    for play, since_ms in _first_seen(both[len(own) :]).items():
        # Matches that were analyzed before the play was taught do not show it, run or not.
        cases = [
            Case(given(attack, action), play if action.name == play else None, attack, action)
            for attack, action in opened
            if attack.match in today or attack.start_ms >= since_ms
        ]
        yield asked("{team} run {then} more than usual", "attacks", cases, LIKELY)
    shots = _cases(actions_by_attack(both, lambda action: action.shot), given, _shooter)
    for player, his in grouped(shots, lambda case: case.then).items():
        # He may not have played in a match in which he has no shot, or under another name.
        played = {case.attack.match for case in his}
        cases = [
            case if case.then == player else case._replace(then=None)
            for case in shots
            if case.attack.match in played
        ]
        yield asked("{then} shoots more than usual for {team}", "shots", cases, POSSIBLE)
    chances = [pair for pair in _chances(both) if pair[1].tactic]
    for play, pairs in grouped(chances, lambda pair: pair[1].name).items():
        for claim, then in ("works better", _scored), ("yields less", _failed):
            cases = _cases(pairs, given, then)
            yield asked(
                f"{{team}}’s {{about}} {claim} than usual", "chances", cases, POSSIBLE, play
            )


def _first_seen(attacks: Sequence[Attack]) -> dict[str, int]:
    """For each play, when the first attack began of the first match in which it was found."""
    matches = sorted(grouped(attacks, lambda a: a.match).values(), key=lambda m: -m[0].start_ms)
    return {
        action.name: match[0].start_ms
        for match in matches
        for _, action in actions_by_attack(match)
        if action.tactic
    }


def _by_circumstance(opened: Sequence[_Pair], shots: Sequence[_Pair]) -> Iterator[Question]:
    for kind, words in ("late", LATE), ("numbers", NUMBERS):
        given = partial(_circumstance, words)
        plays, shooters = _cases(opened, given, _play), _cases(shots, given, _shooter)
        yield Question(kind, "{given}, {team} look for {then}", "attacks", plays, POSSIBLE)
        yield Question(kind, "{given}, {then} shoots more for {team}", "shots", shooters, UNLIKELY)
    plays = _cases([pair for pair in opened if _defence(*pair)], _defence, _play)
    claim = "Against {given}, {team} look for {then}"
    yield Question("answer", claim, "attacks", plays, UNLIKELY, "against other defences")


def _returns(chances: Sequence[_Pair], conceded: Sequence[_Pair]) -> Iterator[Question]:
    def asked(kind: str, claim: str, cases: list[Case], others: str) -> Question:
        return Question(kind, claim, "chances", cases, POSSIBLE, others, by_match=False)

    # Free play bears every ball that is lost in circulation, so any play would look good beside it.
    rest = "with their other plays"
    named = [pair for pair in chances if pair[1].tactic]
    yield asked("return", "{given} works for {team}", _cases(named, _play, _scored), rest)
    yield asked("return", "{given} yields little for {team}", _cases(named, _play, _failed), rest)
    met, others = [pair for pair in chances if _defence(*pair)], "against other defences"
    yield asked("return", "{team} struggle against {given}", _cases(met, _defence, _failed), others)
    faced = _cases([pair for pair in conceded if _defence(*pair)], _defence, _scored)
    yield asked("defence", "{team} concede more in {given}", faced, "in their other defences")


def _sequences(own: Sequence[Attack], opened: Sequence[_Pair]) -> Iterator[Question]:
    runs = [[(a, action) for action in a.actions if action.tactic] for a in own]
    steps = [(before.name, after) for some in runs for (_, before), after in pairwise(some)]
    for play in dict.fromkeys(action.name for _, (_, action) in steps):
        # That a play is tried again at once surprises nobody, so repeats are left out.
        cases = [
            Case(before, play if action.name == play else None, attack, action)
            for before, (attack, action) in steps
            if before != play
        ]
        claim = "When {given} brings no goal, {team} go on with {then}"
        yield Question("sequence", claim, "times", cases, UNLIKELY, "after other plays")

    following, again = [], []
    previous = {id(attack): earlier for earlier, attack in pairwise(own)}
    for attack, opening in opened:
        if (earlier := previous.get(id(attack))) and earlier.play and earlier.match == attack.match:
            following.append(Case(earlier.play, _play(attack, opening), attack, opening))
            scored = GOAL if earlier.ended == "goal" else None
            same = "again" if opening.name == earlier.play else None
            again.append(Case(scored, same, attack, opening))
    claim = "In the attack after {given}, {team} look for {then}"
    yield Question("sequence", claim, "attacks", following, UNLIKELY, "after other plays")
    claim, others = "{team} open again with a play that has just scored", "after one that has not"
    yield Question("sequence", claim, "attacks", again, POSSIBLE, others)


def _finishes(taken: Sequence[_Pair], sport: Sport) -> Iterator[Question]:
    def zone(_: Attack, action: Action) -> str | None:
        assert action.shot
        place = place_of(action.shot, sport)
        return zone_of(*place, sport) if place else None

    shots = [pair for pair in taken if _is_examined(pair[1])]
    others = "in their other set attacks"
    claim = "{then} shoots more from {team}’s {given} than from other plays"
    yield Question("finisher", claim, "shots", _cases(shots, _play, _shooter), UNLIKELY, others)
    claim = "{team}’s {given} ends at the {then} more than other plays do"
    yield Question("place", claim, "shots", _cases(shots, _play, zone), UNLIKELY, others)


type _Reading = Callable[[Attack, Action], str | None]


def _cases(pairs: Sequence[_Pair], given: _Reading, then: _Reading) -> list[Case]:
    return [Case(given(*pair), then(*pair), *pair) for pair in pairs]


def _set_actions(attacks: Sequence[Attack]) -> list[_Pair]:
    """The actions against a set defence: no fast break, and no seven-metre throw."""
    # Where a scout's log has only the goals, who scores would pass for who shoots.
    seen = (a for a in attacks if a.coverage.shots or not a.coverage.only_goals)
    return actions_by_attack(seen, lambda action: action.situation not in OWN_KIND)


def _chances(attacks: Sequence[Attack]) -> list[_Pair]:
    """The shots and turnovers against a set defence, in the matches whose outcomes are known."""
    matches = grouped(attacks, lambda attack: attack.match).values()
    coverage = combined(attack.coverage for attack in attacks)
    return [
        (attack, action)
        for match in matches
        if count(match).per_chance
        for attack, action in _set_actions([a for a in match if gives_rates(a.coverage, coverage)])
        if action.result in ("goal", "miss", "lost") and not action.event
    ]


def openings(attacks: Sequence[Attack]) -> list[_Pair]:
    """Each attack's first action or, if the team took a time-out in it, the first after that."""
    choices = map(_choices, attacks)
    return [next((p for p in some if p[1].after_timeout), some[0]) for some in choices if some]


def _choices(attack: Attack) -> list[_Pair]:
    """Without a ball, free play leaves no action, so a set attack without a play is given one."""
    pairs = [pair for pair in _set_actions([attack]) if _is_examined(pair[1])]
    if pairs or attack.coverage.shots or not attack.coverage.plays or attack.wave != "set":
        return pairs
    free = Action(id=attack.id, team=attack.team, t_ms=attack.start_ms, name=FREE_PLAY, ended=None)
    return [(attack, replace(free, after_timeout=attack.after_timeout))]


def _is_examined(action: Action) -> bool:
    return action.tactic is not None or action.name == FREE_PLAY


def _play(_: Attack, action: Action) -> str | None:
    return action.name if action.tactic else None


def _shooter(_: Attack, action: Action) -> str | None:
    return action.shot.player or None if action.shot else None


def _scored(_: Attack, action: Action) -> str | None:
    return GOAL if action.result == "goal" else None


def _failed(_: Attack, action: Action) -> str | None:
    return None if action.result == "goal" else NO_GOAL


def _defence(attack: Attack, _: Action) -> str | None:
    """The attack's formation is judged over its whole length, and so alike for every ending."""
    return attack.formation


def _circumstance(words: dict[str, str], attack: Attack, _: Action) -> str | None:
    return next((words[name] for name in words if CIRCUMSTANCES[name](attack)), None)
