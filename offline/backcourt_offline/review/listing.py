"""The library's matches and attacks, as the terminal shows them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from backcourt_offline.names import counted
from backcourt_offline.reports.cells import clock_text, score_text
from backcourt_offline.reports.document import Document
from backcourt_stream.library.search import ListedAttack, Match

if TYPE_CHECKING:
    from backcourt_offline.adding import Added

MAX_ROWS = 200
"""Of attacks. A season's would take a minute to lay out, and nobody would read them."""

_OUTCOMES = {
    "added": "Added",
    "updated": "Analyzed again",
    "unchanged": "Already in the library as",
    "incomplete": "Left out, since the library has more of it as",
}


def added_in_words(added: Added) -> str:
    if match := added.match:
        words = f"{_OUTCOMES[added.outcome]} {match.id}: {_fixture(match)}"
        words += f", {match.date}" * bool(match.date) + f", {counted(match.attacks, 'attack')}"
    else:
        cause = (added.error or "").removeprefix(f"{added.source}: ")
        words = f"Could not add {added.source}: {cause}"
    return "".join(c if c.isprintable() else "\ufffd" for c in words)


def match_list(matches: Sequence[Match]) -> Document:
    document = Document()
    rows = [(m.id, m.date, _fixture(m), m.attacks, m.model) for m in matches]
    if rows:
        document.table(("Id", "Date", "Result", "Attacks", "Model"), rows)
    document.text(f"{counted(len(matches), 'match')}.")
    return document


def attack_list(attacks: Sequence[ListedAttack]) -> Document:
    def row(attack: ListedAttack) -> tuple[object, ...]:
        who = attack.id, attack.team, attack.opponent
        when = clock_text(attack.clock_ms), score_text(attack.goals_for, attack.goals_against)
        return *who, *when, attack.situation, attack.formation, attack.play, attack.ended

    document = Document()
    columns = "Id", "Team", "Opponent", "Clock", "Score", "Situation", "Formation", "Play", "Ended"
    if attacks:
        document.table(columns, map(row, attacks[-MAX_ROWS:]))
    more = f" These are the last {MAX_ROWS}, and --json gives all." * (len(attacks) > MAX_ROWS)
    document.text(f"{counted(len(attacks), 'attack')}.{more}")
    return document


def _fixture(match: Match) -> str:
    names = [team.name for team in match.teams]
    if match.goals and len(names) == 2:
        return f"{names[0]} {match.goals[0]}:{match.goals[1]} {names[1]}"
    return " against ".join(names)
