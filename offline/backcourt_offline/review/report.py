"""The report on a match, or on one team across matches."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from backcourt_models.errors import InputError
from backcourt_models.messages import Message, Pass, Possession
from backcourt_models.model import TacticModel
from backcourt_models.move_codec import unpack_move
from backcourt_models.network import PassNetwork
from backcourt_models.playbook import GoalRate, goal_rate, playbook
from backcourt_offline.duels import tactic_index
from backcourt_offline.duels.report import add_index
from backcourt_offline.inspection.wording import quality_in_words
from backcourt_offline.names import name_of
from backcourt_offline.readers.table import spelling_key
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.page import Report
from backcourt_offline.review.figures import move_figure, returns_figure, shot_map
from backcourt_offline.review.played import Attack, Played
from backcourt_offline.teamwork.pitch import network_figure
from backcourt_offline.teamwork.season import Game

DRAWN_PLAYS = 4
"""A team's commonest tactics that are drawn: one row of the page."""
WEAKEST_LINK = 0.15
"""The share of the strongest link's value from which one is drawn."""
NOT_SET = "no set six"
RATE_COLUMNS = ("Goals", "Rate", "95% interval")


@dataclass(frozen=True)
class _Team:
    """One team's side of its matches."""

    id: str
    matches: list[Played]

    @property
    def name(self) -> str:
        return self.matches[0].team_name(self.id)

    def messages(self) -> list[Message]:
        return [message for match in self.matches for message in match.messages]

    def attacks(self, *, own: bool) -> list[Attack]:
        return [a for m in self.matches for a in m.attacks if (a.shot.team == self.id) == own]


def match_report(matches: list[Played], model: TacticModel | None, team: str | None) -> Report:
    """Report on both teams of one match, or on one team of several.

    Without `team`, that is the one that plays in them all. Raises InputError if there is none.
    """
    teams = _teams(matches, team)
    matches = [match for match in matches if any(match in each.matches for each in teams)]
    marks = ["simulated play"] * any(match.simulated for match in matches)
    if model is not None:
        marks.append(f"model {model.hash}" + ", trained on simulated play" * model.simulated)
    if len(matches) == 1:
        report = Report(_fixture(matches[0]), " · ".join([matches[0].state.match, *marks]))
    else:
        report = Report(teams[0].name, " · ".join([f"{len(matches)} matches", *marks]))
        report.table(("Match", "Result"), [(m.state.match, _fixture(m)) for m in matches])
    if model is None:
        report.text("No model was given, so no attack has a tactic. Add --model.", notice=True)

    game = Game.tracked(matches[0].state.sport)
    for each in teams:
        _attack(report, each, game, model)
        _defence(report, each)
        _passing(report, each, game)
    report.section("Data quality")
    for match in matches:
        facts = quality_in_words(match.quality, match.start_ms)
        report.table((match.state.match, ""), facts.items(), width="half")
    return report


def _teams(matches: list[Played], wanted: str | None) -> list[_Team]:
    played = defaultdict(list)
    for match in matches:
        for team in match.state.teams:
            played[team.id].append(match)
    everyone = [_Team(team, its) for team, its in played.items()]
    known = ", ".join(repr(team.name) for team in everyone)
    if wanted is not None:
        key = spelling_key(wanted)
        if chosen := [t for t in everyone if key in (spelling_key(t.id), spelling_key(t.name))]:
            return chosen
        raise InputError(f"no team is called {wanted!r} in these matches: they have {known}")
    regulars = [team for team in everyone if len(team.matches) == len(matches)]
    if len(regulars) != 1 and (len(matches) > 1 or not regulars):
        raise InputError(f"say with --team whom the report is on: {known}")
    return regulars


def _fixture(match: Played) -> str:
    names = [team.name for team in match.state.teams]
    if len(names) == 2 and any(attack.shot.outcome for attack in match.attacks):
        goals = ":".join(str(match.state.score[team.id]) for team in match.state.teams)
        return f"{names[0]} {goals} {names[1]}"
    return " against ".join(names)


def _rate(attacks: Iterable[Attack], lost: int = 0) -> GoalRate | None:
    known = [attack.shot.outcome for attack in attacks if attack.shot.outcome]
    return goal_rate(known.count("goal"), len(known) + lost)


def _grouped(attacks: list[Attack], key: Callable[[Attack], str]) -> dict[str, list[Attack]]:
    groups = defaultdict(list)
    for attack in attacks:
        groups[key(attack)].append(attack)
    return dict(sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])))


def _in_words(rate: GoalRate | None) -> tuple[object, ...]:
    if rate is None:
        return (None,) * len(RATE_COLUMNS)
    return rate.goals, f"{rate.rate:.0%}", f"{rate.low:.0%} to {rate.high:.0%}"


def _returns(heading: str, attacks: list[Attack], key: Callable[[Attack], str]) -> Rows:
    groups = _grouped(attacks, key).items()
    rows = [(name, len(group), *_in_words(_rate(group))) for name, group in groups]
    return Rows((heading, "Shots", *RATE_COLUMNS), rows)


def _formation(attack: Attack) -> str:
    return attack.defence.formation or NOT_SET


def _attack(report: Report, team: _Team, game: Game, model: TacticModel | None) -> None:
    attacks, messages = team.attacks(own=True), team.messages()
    possessions = [m for m in messages if isinstance(m, Possession) and m.team == team.id]
    endings = Counter(each.ended for each in possessions)
    lost = Counter(each.name for each in possessions if each.name and each.ended == "turnover")
    rate = _rate(attacks)
    report.section(
        f"{team.name} in attack",
        "Rates are goals per shot whose outcome is known. A ball that was lost during a known "
        "tactic counts against it as a miss does. With few shots the interval is wide, and the "
        "rate says little.",
    )
    report.facts(
        {
            "Shots": len(attacks),
            "Goals": rate and rate.goals,
            "Goal rate": rate and f"{rate.rate:.0%}",
            "Turnovers": endings["turnover"],
            "Seven-metres won": endings["seven-metre won"],
            "From known tactics": sum(attack.offence.tactic is not None for attack in attacks),
        }
    )
    if not attacks and not lost:
        return
    plays = _grouped(attacks, lambda attack: attack.play)
    plays |= {play: [] for play in lost if play not in plays}
    # Where no outcome is known, lost balls alone would make a play look hopeless.
    rates = {
        play: its
        for play, group in plays.items()
        if (_rate(group) or not group) and (its := _rate(group, lost[play]))
    }
    # Only a tactic is called before its shot, so only a tactic can be known to have lost the ball.
    unnamed = {attack.play for attack in attacks if not attack.offence.tactic}
    rows = [
        (play, len(group), None if play in unnamed else lost[play], *_in_words(rates.get(play)))
        for play, group in plays.items()
    ]
    report.table(("Play", "Shots", "Lost", *RATE_COLUMNS), rows, width="half")
    if rates:
        report.figure(returns_figure(rates), height=50 + 30 * len(rates), width="half")
    if model is not None:
        entries = {entry.name: entry for entry in playbook(model, "offence")}
        for play in [play for play in plays if play in entries][:DRAWN_PLAYS]:
            move = unpack_move(model.moves[entries[play].representative])
            figure = move_figure(game, move, model.sport.outfield)
            report.figure(figure, caption=play, height=260, width="quarter")
    if not attacks:
        return

    report.section(f"{team.name}: shots")
    report.figure(shot_map(game, attacks), height=460, width="half")
    met = _returns("Situation", attacks, lambda attack: attack.shot.situation.capitalize())
    against = _returns("", attacks, lambda attack: f"Against {_formation(attack)}")
    report.table(met.columns, [*met.rows, *against.rows], width="half")
    report.section(
        f"{team.name}: finishers",
        "An index above 1 means that a player finishes from plays that yield more than the "
        "average. His surplus is the goals beyond what those plays predict.",
    )
    add_index(report, tactic_index(messages, team.id))


def _defence(report: Report, team: _Team) -> None:
    if faced := team.attacks(own=False):
        report.section(f"{team.name} in defence", "The shots and goals are the opponents'.")
        report.table(
            *_returns("Formation", faced, lambda a: _formation(a).capitalize()), width="half"
        )
        if any(attack.defence.name for attack in faced):
            patterns = _returns("Pattern", faced, lambda a: a.defence.name or "No known pattern")
            report.table(*patterns, width="half")


def _passing(report: Report, team: _Team, game: Game) -> None:
    network = PassNetwork()
    for m in team.messages():
        if isinstance(m, Pass) and m.team == team.id:
            network.add(m.passer, m.receiver, m.value, *m.canonical)
    if not (nodes := network.nodes()):
        return
    roster = {p.id: name_of(p) for m in team.matches for p in m.state.players if p.team == team.id}
    names = {node.player: roster.get(node.player, node.player) for node in nodes}
    report.section(f"{team.name}: passing", "The team attacks to the right.")
    figure = network_figure(game, nodes, network.edges(), names, WEAKEST_LINK)
    report.figure(figure, height=390, width="two-thirds")
    groups = [group for size in network.groups((2, 3), top=4).values() for group in size]
    rows = [(", ".join(names[player] for player in group.players), group.score) for group in groups]
    report.table(("Strongest groups", "Value"), rows, digits=1, width="third")
