"""How the dossier writes dates, scores and rates. What is not known stays None."""

from collections.abc import Sequence
from itertools import compress

from backcourt_models.match_attacks import Attack
from backcourt_models.statistics import GoalRate
from backcourt_offline.reports.cells import Rate, Rows, score_text
from backcourt_offline.review.analyzed_match import AnalyzedMatch


def fixture(match: AnalyzedMatch) -> str:
    """The teams, with the result between them if it is known."""
    names, goals = [team.name for team in match.state.teams], match.log.score
    if len(names) == 2 and goals is not None:
        result = ":".join(str(goals[team.id]) for team in match.state.teams)
        return f"{names[0]} {result} {names[1]}"
    return " against ".join(names)


def opponent(match: AnalyzedMatch, team: str) -> str | None:
    return next((each.name for each in match.state.teams if each.id != team), None)


def day(match: AnalyzedMatch) -> str:
    """Its date, or else its id."""
    if match.date is None:
        return match.state.match
    return f"{match.date.day} {match.date:%b %Y}".replace(" ", "\N{NBSP}")


def period_of(matches: Sequence[AnalyzedMatch]) -> str:
    """The first date and the last, as far as any is known."""
    dated = [match for match in matches if match.date]
    return " to ".join(dict.fromkeys(map(day, dated[:1] + dated[-1:])))


def score(attack: Attack) -> str | None:
    """Before the attack, as the attackers see it."""
    return score_text(attack.goals_for, attack.goals_against)


def known_columns(columns: Sequence[str], rows: Sequence[Sequence[object]]) -> Rows:
    """Leave out each column that would hold nothing but dashes."""
    shown = [any(row[place] is not None for row in rows) for place in range(len(columns))]
    return Rows(tuple(compress(columns, shown)), [tuple(compress(row, shown)) for row in rows])


def rate_cell(rate: GoalRate | None) -> Rate | None:
    return Rate(rate.rate, rate.low, rate.high) if rate else None


def fraction(rate: GoalRate | None) -> str | None:
    return f"{rate.goals}/{rate.shots}" if rate else None
