"""The timeline of a match's actions, as Sportscode XML and as CSV."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from backcourt_models.actions import Action
from backcourt_models.errors import InputError
from backcourt_models.match_attacks import Attack
from backcourt_models.messages import Suspension, TimeOut
from backcourt_models.shot_features import aim_of, features_of
from backcourt_models.sport import Sport, sport_named
from backcourt_offline.dossier.shooting import Expectations, is_on_target
from backcourt_offline.names import name_of
from backcourt_offline.reports.cells import clock_text
from backcourt_offline.reports.markup import write_xml
from backcourt_offline.reports.spreadsheet import write_csv
from backcourt_offline.review.analyzed_match import AnalyzedMatch

LEAD_S = 8.0
"""A clip starts this long before the release: the whole move, and a moment to find the ball."""
TAIL_S = 3.0
"""And ends this long after it, when the outcome is plain."""

_OFFSET = re.compile(r"\s*(\d{1,2})\s*=\s*(-?)((?:\d{1,5}:){0,2}\d{1,6}(?:[.,]\d*)?)\s*")


class Row(NamedTuple):
    """One action, or else an attack without any, a time-out or a suspension. None is not known."""

    match: str
    period: int
    t_ms: int
    video_s: float
    action: str
    """`shot`, `turnover`, `seven-metre won`, `goal` (one that only the scout saw) or `play`,
    or else `attack`, `timeout` or `suspension`.

    No column is called `event`, `x` or `y`, or else the table would be taken for an input.
    """
    team: str
    play: str | None = None
    player: str | None = None
    outcome: str | None = None
    situation: str | None = None
    tactic: str | None = None
    flank: str | None = None
    confidence: float | None = None
    formation: str | None = None
    defence: str | None = None
    shot_x: float | None = None
    shot_y: float | None = None
    speed: float | None = None
    clock_ms: int | None = None
    attack: str | None = None
    play_start_ms: int | None = None
    """When its play began, if that was run to its end."""
    date: str | None = None
    after_timeout: bool | None = None
    keeper: str | None = None
    zone: str | None = None
    aim: float | None = None
    expected_goals: float | None = None
    expected_on_target: float | None = None
    opponent: str | None = None
    """This column and the rest are about its attack."""
    attack_clock_ms: int | None = None
    attack_duration_ms: int | None = None
    attack_ended: str | None = None
    attack_situation: str | None = None
    attack_formation: str | None = None
    attack_after_timeout: bool | None = None
    wave: str | None = None
    empty_goal: bool | None = None
    suspended_for: int | None = None
    suspended_against: int | None = None
    goals_for: int | None = None
    goals_against: int | None = None
    attack_counted: bool | None = None
    """These three are false where the data cannot show all of a kind, as in a gap in tracking."""
    shots_counted: bool | None = None
    turnovers_counted: bool | None = None


CLIPPED = ("shot", "goal", "turnover", "seven-metre won")
"""A clip is cut around an ending."""
LABELS = (
    "team",
    "action",
    "player",
    "outcome",
    "situation",
    "flank",
    "formation",
    "defence",
    "period",
)


def parse_offsets(texts: Iterable[str]) -> dict[int, float]:
    """Read `PERIOD=TIME`, with the time in seconds or as [H:]MM:SS. Raises InputError otherwise."""
    offsets: dict[int, float] = {}
    for text in texts:
        if not (found := _OFFSET.fullmatch(text)):
            raise InputError(f"--offset {text!r} is not PERIOD=TIME, such as 2=41:07.5")
        if int(found[1]) in offsets:
            raise InputError(f"--offset names period {int(found[1])} twice")
        parts = reversed(found[3].replace(",", ".").split(":"))
        seconds = sum(float(part) * 60**place for place, part in enumerate(parts))
        offsets[int(found[1])] = -seconds if found[2] else seconds
    return offsets


def video_zeros(match: AnalyzedMatch, offsets: Mapping[int, float]) -> dict[int, float]:
    """When the video would have begun by each period. `offsets` has its time at their throw-offs.

    A period without one follows the period before it without a cut, and a video without any starts
    with the recording. Raises InputError for a period that the match does not have.
    """
    if unknown := offsets.keys() - match.throw_offs.keys():
        known = ", ".join(map(str, sorted(match.throw_offs)))
        raise InputError(
            f"--offset names period {min(unknown)}, and {match.state.match} has {known}"
        )
    zeros, zero_ms = {}, float(match.start_ms)
    for period, start_ms in sorted(match.throw_offs.items()):
        zeros[period] = zero_ms = (
            start_ms - 1000 * offsets[period] if period in offsets else zero_ms
        )
    return zeros


def rows_of(
    match: AnalyzedMatch, offsets: Mapping[int, float], expectations: Expectations | None = None
) -> list[Row]:
    """The match's timeline, with its times in a video that has these offsets."""
    zeros, sport = video_zeros(match, offsets), sport_named(match.state.sport)

    def name(team: str | None, player: str | None) -> str | None:
        return name_of(match.player(team, player)) if team and player else None

    def bare(kind: str, team: str, t_ms: int, clock_ms: int | None) -> Row:
        period = match.period_at(t_ms)
        return Row(
            match=match.state.match,
            period=period,
            t_ms=t_ms,
            video_s=round((t_ms - zeros[period]) / 1000, 3),
            action=kind,
            team=match.team_name(team),
            clock_ms=clock_ms,
            date=match.date.isoformat() if match.date else None,
        )

    def of_action(attack: Attack, action: Action) -> Row:
        by = action.shot or action.event
        row = bare(_kind(action), action.team, action.t_ms, action.clock_ms)._replace(
            play=action.name,
            player=name(action.team, by.player if by else None),
            outcome=action.outcome,
            situation=action.situation,
            tactic=action.tactic,
            flank=action.flank,
            confidence=action.confidence,
            formation=action.formation,
            defence=action.defence.name if action.defence else None,
            play_start_ms=action.play.t_ms if action.play else None,
            after_timeout=action.after_timeout,
            keeper=name(attack.opponent, action.keeper),
        )
        return _with_shot(row, action, sport, expectations)

    rows = []
    for attack in match.log.attacks():
        own = [of_action(attack, action) for action in attack.actions]
        own = own or [bare("attack", attack.team, attack.start_ms, attack.clock_ms)]
        opponent = attack.opponent and match.team_name(attack.opponent)
        rows += [_with_attack(row, attack)._replace(opponent=opponent) for row in own]
    for m in match.messages:
        if isinstance(m, TimeOut):
            rows.append(bare("timeout", m.team, m.t_ms, m.clock_ms))
        elif isinstance(m, Suspension):
            row = bare("suspension", m.team, m.t_ms, m.clock_ms)
            rows.append(row._replace(player=name(m.team, m.player)))
    return sorted(rows, key=lambda each: each.t_ms)


def _with_shot(row: Row, action: Action, sport: Sport, expectations: Expectations | None) -> Row:
    if (shot := action.shot) is None:
        return row
    zone, aim = features_of(shot, sport).zone, aim_of(shot, sport)
    row = row._replace(shot_x=shot.x, shot_y=shot.y, speed=shot.speed, zone=zone)
    row = row._replace(aim=aim and round(aim, 3))
    if expectations and (rating := expectations.of_shooters([action])):
        row = row._replace(expected_goals=round(rating.expected, 4))
        if is_on_target(shot) and action.keeper:
            row = row._replace(
                expected_on_target=round(expectations.of_keeper([action]).expected, 4)
            )
    return row


def _with_attack(row: Row, attack: Attack) -> Row:
    return row._replace(
        attack=attack.id,
        attack_clock_ms=attack.clock_ms,
        attack_duration_ms=attack.duration_ms,
        attack_ended=attack.outcome,
        attack_situation=attack.situation,
        attack_formation=attack.formation,
        attack_after_timeout=attack.after_timeout,
        wave=attack.wave,
        empty_goal=attack.empty_goal,
        suspended_for=attack.suspended_for,
        suspended_against=attack.suspended_against,
        goals_for=attack.goals_for,
        goals_against=attack.goals_against,
        attack_counted=attack.coverage.attacks,
        shots_counted=attack.coverage.shots,
        turnovers_counted=attack.coverage.turnovers,
    )


def _kind(action: Action) -> str:
    if action.shot:
        return "shot"
    return "play" if action.ended in (None, "interrupted") else str(action.ended)


def write_table(path: Path, rows: Sequence[Row]) -> None:
    """Write the rows as CSV."""
    write_csv(path, Row._fields, rows)


def write_sportscode(path: Path, rows: Sequence[Row]) -> int:
    """Write a clip for each row that the video holds, and return how many that is."""

    def add(parent: ElementTree.Element, tag: str, value: object) -> None:
        ElementTree.SubElement(parent, tag).text = str(value)

    file = ElementTree.Element("file")
    instances = ElementTree.SubElement(file, "ALL_INSTANCES")
    for number, row in enumerate((row for row in rows if row.video_s >= 0), 1):
        instance = ElementTree.SubElement(instances, "instance")
        add(instance, "ID", number)
        add(instance, "start", f"{max(row.video_s - LEAD_S, 0):.2f}")
        add(instance, "end", f"{row.video_s + TAIL_S:.2f}")
        code = row.play if row.tactic or row.action == "shot" else row.action.capitalize()
        add(instance, "code", f"{row.team}: {code}")
        labels = {group.capitalize(): getattr(row, group) for group in LABELS}
        labels["Clock"] = clock_text(row.clock_ms)
        for group, value in labels.items():
            if value is not None:
                label = ElementTree.SubElement(instance, "label")
                add(label, "group", group)
                add(label, "text", value)
    write_xml(path, file)
    return len(instances)
