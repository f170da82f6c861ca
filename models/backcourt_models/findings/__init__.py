"""Findings: the few things about a team that are surprising, useful and unlikely to be luck.

`questions` lists what is looked for, and `evidence` corrects for having looked for so much.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from backcourt_models.findings.evidence import MIN_HITS, Candidate, Table, luck_of
from backcourt_models.findings.questions import NO_GOAL, Question, questions
from backcourt_models.match_attacks import Attack
from backcourt_models.sport import HANDBALL, Sport
from backcourt_models.statistics import grouped

SOLID_LUCK = 0.05
"""At most this share of searches of a team without any tendency has a finding."""
LEAD_LUCK = 1.0
"""A lead is stronger than what luck turns up once in every search."""


class Finding(Struct, frozen=True, kw_only=True):
    """A tendency in words, with the cases behind it."""

    kind: str
    claim: str
    evidence: str
    """The counts and, if it is solid, the rate to expect, which is shrunk towards the others'."""
    actions: tuple[str, ...]
    """The ids of those that bear the claim out."""
    luck: float
    """How many findings this strong the same search would turn up by chance."""

    @property
    def is_solid(self) -> bool:
        return self.luck <= SOLID_LUCK


def findings(
    attacks: Sequence[Attack],
    team: str,
    *,
    usual: Sequence[Attack] = (),
    limit: int = 5,
    names: Mapping[str, str] | None = None,
    sport: Sport = HANDBALL,
    leads: bool = False,
) -> list[Finding]:
    """Return what is solid about a team, with the best of each kind before the second of any.

    `attacks` are both teams', and `usual` those of earlier matches to compare them with. `names`
    has the players' and teams' names by id. With `leads`, places that are left go to the strongest
    tendencies that may still be luck.
    """
    asked = [
        (question, *each)
        for question in questions(attacks, team, usual, sport)
        for each in _candidates(question)
    ]
    kinds = list(dict.fromkeys(question.kind for question, *_ in asked))
    lucks = luck_of([candidate for *_, candidate in asked]).tolist()
    strong = sorted((luck, index) for index, luck in enumerate(lucks) if luck <= LEAD_LUCK)

    def rank(luck: float, index: int) -> tuple[int, int]:
        kind = asked[index][0].kind
        taken[kind] += 1
        return taken[kind], kinds.index(kind)

    taken = Counter[str]()
    solid = sorted((each for each in strong if each[0] <= SOLID_LUCK), key=lambda e: rank(*e))
    chosen = solid + strong[len(solid) :] * leads
    return [_finding(*asked[index], luck, team, names or {}) for luck, index in chosen[:limit]]


def _candidates(question: Question) -> Iterator[tuple[str, str, Candidate]]:
    """Yield each pair of a condition and an event that is common enough to be decided."""
    strata = grouped(question.cases, lambda case: question.by_match and case.attack.match).values()
    tallies = [
        (
            Counter((case.given, case.then) for case in cases),
            Counter(case.given for case in cases),
            Counter(case.then for case in cases),
            len(cases),
        )
        for cases in strata
    ]
    givens = Counter(case.given for case in question.cases)
    thens = Counter(case.then for case in question.cases)
    for given in (each for each, n in givens.items() if each and n >= MIN_HITS):
        for then in (each for each, n in thens.items() if each and n >= MIN_HITS):
            tables = [
                Table(both[given, then], met[given], hit[then] - both[given, then], n - met[given])
                for both, met, hit, n in tallies
            ]
            yield given, then, Candidate(tables, question.prior)


def _finding(
    question: Question,
    given: str,
    then: str,
    candidate: Candidate,
    luck: float,
    team: str,
    names: Mapping[str, str],
) -> Finding:
    hits, cases, other_hits, other_cases = table = candidate.table
    expected, in_goals = table.expected, question.unit == "chances"
    if in_goals and then == NO_GOAL:
        hits, other_hits, expected = cases - hits, other_cases - other_hits, 1 - expected
    named = names.get(then, then) if question.unit == "shots" else then
    claim = question.claim.format(
        team=names.get(team, team), given=given, then=named, about=question.about
    )
    of = "of" if not in_goals else "goal from" if hits == 1 else "goals from"
    counts = f"{hits} {of} {cases} {question.unit} ({hits / cases:.0%})"
    others = f"{other_hits} of {other_cases} ({other_hits / other_cases:.0%}) {question.others}"
    outlook = f" Allowing for luck, expect about {expected:.0%}."
    shown = [case for case in question.cases if (case.given, case.then) == (given, then)]
    return Finding(
        kind=question.kind,
        claim=claim,
        evidence=f"{counts}, and {others}.{outlook if luck <= SOLID_LUCK else ''}",
        actions=tuple(case.action.id for case in shown),
        luck=luck,
    )
