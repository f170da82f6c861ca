"""A card for each play: how it is run, when, against what, and what comes of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched, zip_longest

from backcourt_models.actions import Action
from backcourt_models.circumstances import CIRCUMSTANCES
from backcourt_models.findings.questions import LATE, NUMBERS, openings
from backcourt_models.messages import Flank
from backcourt_models.shot_features import place_of
from backcourt_models.shot_quality import Rating, differ
from backcourt_models.sketch import sketch_of
from backcourt_models.statistics import Counts, count_by, count_by_formation, grouped
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.playbook import PlaybookEntry, playbook
from backcourt_models.tactics.spelling import is_automatic
from backcourt_models.zones import zone_of
from backcourt_offline.dossier.drawings import play_drawing, replay
from backcourt_offline.dossier.shooting import Expectations, verdict
from backcourt_offline.dossier.team import Team, shots_of
from backcourt_offline.dossier.words import fraction, known_columns
from backcourt_offline.names import counted
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.document import Document

CARD_ROWS = 5
"""Of each table on a card, so that three cards fit on a page."""
CARD_RUNS = 3
"""A play that was run less often is no habit, and has only its row in the table of plays."""


def add_plays(
    report: Document, team: Team, model: TacticModel | None, expectations: Expectations
) -> None:
    """Add a card for each play that the team ran, the commonest first."""
    plays = count_by(team.own, lambda action: action.name, lambda action: action.tactic)
    if not (plays := {name: its for name, its in plays.items() if its.actions >= CARD_RUNS}):
        return
    report.section(
        f"{team.name}: plays",
        "Each is drawn as they usually run it. Solid arrows are runs, and dashed ones passes. "
        "They may run it on either side, so a shot is “near” if it comes from the side that the "
        "play goes to, and “far” if from the other."
        if model is None or model.has_plays("offence")
        else "Each is drawn as its most central move, which a tap plays.",
    )
    entries = {entry.name: entry for entry in playbook(model, "offence")} if model else {}
    opened, shots = _openings(team), grouped(shots_of(team.own), lambda action: action.name)
    ratings = {name: expectations.of_shooters(shots.get(name, ())) for name in plays}
    # Among many plays one is often outside its interval, so they must differ as a whole too.
    are_apart = differ(list(filter(None, ratings.values())))
    for name, its in plays.items():
        runs = [
            (attack, action, after)
            for attack in team.own
            for action, after in zip_longest(attack.actions, attack.actions[1:])
            if action.tactic and action.name == name
        ]
        flanks, entry = Counter(action.flank for _, action, _ in runs), entries.get(name)
        heading = f"{name} · {entry.public_name}" if entry and is_automatic(name) else name
        card = report.card(heading, " ".join(_in_words(its, flanks, ratings[name], are_apart)))
        if model and entry:
            _draw(card, model, entry, len(report.sections), mirror=flanks["right"] > flanks["left"])
        when = [(label, f"{names[name]} of {names.total()}") for label, names in opened.items()]
        tables = [Rows(("When", "Played first"), when), _against(team, name)]
        if its.shots is not None:
            tables += [
                _continuations(team, [run[1:] for run in runs if run[0].coverage.shots]),
                _finishers(team, name),
            ]
        for pair in batched(tables, 2, strict=True):
            column = card.card("", width="quarter")
            for table in (table for table in pair if table.rows):
                column.table(*known_columns(*table))


def _openings(team: Team) -> dict[str, Counter[str]]:
    """Count what the set attacks were opened with, in all and under each circumstance."""
    opened = defaultdict[str, Counter[str]](Counter)
    for attack, action in openings(team.own):
        names = [name for name in (*NUMBERS, *LATE) if CIRCUMSTANCES[name](attack)]
        for name in "any set attack", *names, *["after time-out"] * bool(action.after_timeout):
            opened[name.capitalize()][action.name] += 1
    return opened


def _in_words(
    its: Counts, flanks: Counter[Flank | None], rating: Rating | None, are_apart: bool
) -> Iterator[str]:
    sides = [f"{times} on the {flank}" for flank, times in flanks.most_common() if flank]
    sides += [f"{flanks[None]} broken off"] * bool(sides and flanks[None])
    yield f"Run {counted(its.actions, 'time')}{': ' * bool(sides)}{', '.join(sides)}."
    if rate := its.per_chance:
        goals, chances = counted(rate.goals, "goal"), counted(rate.shots, "chance")
        yield f"{goals} from {chances} ({rate.rate:.0%})."
    if rating:
        yield f"An average shooter would have scored {rating.expected:.0f} ± {rating.margin:.0f}."
        if are_apart and (finishing := verdict(rating.excess, rating)):
            yield f"The finishing was {finishing}."


def _draw(
    card: Document, model: TacticModel, entry: PlaybookEntry, section: int, *, mirror: bool
) -> None:
    if entry.diagram:
        svg, steps = play_drawing(model.sport, entry.diagram, mirror=mirror)
    else:
        move = sketch_of(model.move_of("offence", entry.representative))
        svg, steps = replay(model.sport, move, f"move{section}m{entry.representative}"), ""
    card.drawing(svg, note=steps, width="half")


def _against(team: Team, play: str) -> Rows:
    met = count_by_formation(team.own, lambda action: action.tactic and action.name == play)
    rows = [(name, each.actions, fraction(each.per_chance)) for name, each in met.items()]
    return Rows(("Against", "Runs", "Goals"), rows[:CARD_ROWS])


def _continuations(team: Team, runs: Sequence[tuple[Action, Action | None]]) -> Rows:
    def continuation(action: Action, after: Action | None) -> str:
        if action.shot and (place := place_of(action.shot, team.sport)):
            zone = zone_of(*place, team.sport)
            if action.flank:
                zone = zone.replace(action.flank, "near")
                zone = zone.replace("left", "far").replace("right", "far")
            return f"Shot: {zone}"
        if action.ended:
            return "Ball lost" if action.ended == "turnover" else action.ended.capitalize()
        return "No shot" if after is None else after.name if after.tactic else "Free play"

    groups = grouped(runs, lambda run: continuation(*run))
    rows = [(name, len(some), _scored([a for a, _ in some])) for name, some in groups.items()]
    return Rows(("Then", "Runs", "Goals"), rows[:CARD_ROWS])


def _finishers(team: Team, play: str) -> Rows:
    shooters = count_by(
        team.own,
        lambda action: action.shot.player if action.shot else "",
        lambda action: action.shot and action.tactic and action.name == play,
    )
    rows = [(name, its.shots, fraction(its.per_shot)) for name, its in shooters.items()]
    return Rows(("Finisher", "Shots", "Goals"), rows[:CARD_ROWS])


def _scored(actions: Sequence[Action]) -> str | None:
    results = [action.result for action in actions if action.shot and action.outcome]
    return f"{results.count('goal')}/{len(results)}" if results else None
