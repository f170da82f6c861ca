"""The report of `backcourt analyze`: a match's plays and shots, and each team's counts."""

from collections import Counter
from collections.abc import Iterable

from backcourt_models.match_attacks import Attack
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import Message, Network, Pass, Play, Recognition, Shot
from backcourt_models.records import MatchStart, ScoutEvent
from backcourt_models.statistics import count, count_by
from backcourt_offline.reports.cells import Rows
from backcourt_offline.reports.document import Document
from backcourt_stream.sources.positions.balls import NO_BALL

TOP_TACTICS = 3


def match_summary(
    start: MatchStart, messages: Iterable[Message], *, has_ball: bool = True
) -> Document:
    """The match's plays, its shots or without a ball its attacks, and each team's counts."""
    match = _Match(start, MatchLog(messages))
    report = Document(match.title())
    if match.plays:
        report.table(*match.play_table())
    table = match.shot_table() if has_ball else match.attack_table()
    if table.rows:
        report.table(*table)
    else:
        report.text("No shots." if has_ball else "No attacks.")
    if not has_ball:
        report.text(NO_BALL)
    elif (unmatched := match.unmatched_table()).rows:
        report.section("Scouted, but no shot in the tracking")
        report.table(*unmatched)
    for team in start.teams:
        report.section(team.name)
        report.facts(match.team_facts(team.id))
    if match.state is None or match.state.model is None:
        report.text("No tactics are named without a model: pass --model.")
    elif match.state.model.simulated:
        report.text("The model was trained on simulated play.")
    return report


class _Match:
    def __init__(self, start: MatchStart, log: MatchLog) -> None:
        self.start, self.log, self.state = start, log, log.state
        messages = log.messages()
        self.shots = [m for m in messages if isinstance(m, Shot)]
        self.plays = [m for m in messages if isinstance(m, Play)]
        self.attacks = log.attacks()
        self.passes = Counter(m.team for m in messages if isinstance(m, Pass))
        self.groups = {m.team: m.groups for m in messages if isinstance(m, Network)}
        self.recognitions = {(m.shot, m.side): m for m in messages if isinstance(m, Recognition)}
        self.teams = {team.id: team.name for team in start.teams}
        self.names = {(player.team, player.id): player.name for player in start.roster}

    def title(self) -> str:
        title = f"{self.start.match}: {' – '.join(self.teams.values())}"
        if score := self.log.score:
            title += "  " + ":".join(str(score.get(team, 0)) for team in self.teams)
        return title + (" (simulated)" if self.start.simulated else "")

    def play_table(self) -> Rows:
        rows = []
        for play in self.plays:
            carriers = ", ".join(self._name(play.team, player) for player in play.carriers)
            named = f"{play.name}, {play.flank}"
            confidence = min(play.confidence, 0.99)  # never rounded up to certainty
            rows.append(self._row(play, named, _length(play), carriers or None, confidence))
        return Rows(("Time", "Team", "Play", "Length", "Carriers", "Confidence"), rows)

    def attack_table(self) -> Rows:
        rows = [self._row(a, _length(a), a.situation, a.formation) for a in self.attacks]
        return Rows(("Time", "Team", "Length", "Numbers", "Formation"), rows)

    def shot_table(self) -> Rows:
        rows = [
            self._row(
                shot,
                self._name(shot.team, shot.player),
                shot.situation,
                _verdict(self.recognitions.get((shot.id, "offence"))),
                _verdict(self.recognitions.get((shot.id, "defence"))),
                shot.outcome or ("missed" if shot.missed else None),
            )
            for shot in self.shots
        ]
        return Rows(("Time", "Team", "Shooter", "Situation", "Tactic", "Defence", "Outcome"), rows)

    def unmatched_table(self) -> Rows:
        """The scout's shots that the tracking does not show, but for those before it began."""
        rows = [
            self._row(
                event,
                event.player and self._name(event.team or "", event.player),
                event.outcome or ("missed" if event.missed else None),
            )
            for event in (self.state.unmatched_events if self.state else ())
            if event.t_ms >= self.start.t_ms
        ]
        return Rows(("Logged", "Team", "Shooter", "Outcome"), rows)

    def team_facts(self, team: str) -> dict[str, object]:
        attacks = [attack for attack in self.attacks if attack.team == team]
        total = count(attacks, coverage=self.log.coverage(team))
        tactics = count_by(attacks, lambda action: action.name, lambda action: action.tactic)
        outcomes = Counter[str](missed=total.other_misses, **total.outcomes)
        if tally := _tally((+outcomes).most_common()):
            unknown = total.unknown_outcomes
            tally = f" ({tally}" + f", {unknown} not known" * bool(unknown) + ")"
        facts = {
            "Attacks": total.attacks,
            "Shots": None if total.shots is None else f"{total.shots}{tally}",
            "Goals": total.goals,
            "Turnovers": total.turnovers,
            "Passes": None if total.shots is None else self.passes[team],
            "Tactics": _tally([(n, its.actions) for n, its in tactics.items()][:TOP_TACTICS]),
        }
        for size, groups in self.groups.get(team, {}).items():
            for best in groups[:1]:
                players = ", ".join(self._name(team, player) for player in best.players)
                facts[f"Strongest {size}"] = f"{players} ({best.score:.1f})"
        return {label: value for label, value in facts.items() if value not in (None, "")}

    def _row(
        self, message: Attack | Play | Shot | ScoutEvent, *cells: object
    ) -> tuple[object, ...]:
        """A row that begins with a message's time and team."""
        minutes, tenths = divmod((_start_ms(message) - self.start.t_ms) // 100, 600)
        team = self.teams.get(message.team or "", message.team)
        return f"{minutes:2}:{tenths / 10:04.1f}", team, *cells

    def _name(self, team: str, player: str) -> str:
        return self.names.get((team, player)) or player


def _start_ms(message: Attack | Play | Shot | ScoutEvent) -> int:
    return message.start_ms if isinstance(message, Attack) else message.t_ms


def _length(message: Attack | Play) -> str:
    return f"{(message.end_ms - _start_ms(message)) / 1000:.0f} s"


def _verdict(found: Recognition | None) -> str:
    if found is None:
        return "–"
    if found.tactic:
        return (found.name or found.tactic) + (f", {found.flank}" if found.flank else "")
    if found.reason == "no_model":
        return (found.side == "defence" and found.formation) or "–"
    return f"noise: {(found.reason or 'unknown').replace('_', ' ')}"


def _tally(counts: Iterable[tuple[object, int]]) -> str:
    return ", ".join(f"{count} × {name}" for name, count in counts)
