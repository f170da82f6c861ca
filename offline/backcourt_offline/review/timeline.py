"""The timeline of shots and turnovers, as Sportscode XML and as CSV."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from backcourt_models.errors import InputError
from backcourt_models.messages import Possession
from backcourt_offline.names import name_of
from backcourt_offline.reports.markup import write_xml
from backcourt_offline.reports.spreadsheet import write_csv
from backcourt_offline.review.played import Played

LEAD_S = 8.0
"""A clip starts this long before the release: the whole move, and a moment to find the ball."""
TAIL_S = 3.0
"""And ends this long after it, when the outcome is plain."""

_OFFSET = re.compile(r"\s*(\d{1,2})\s*=\s*(-?)((?:\d{1,5}:){0,2}\d{1,6}(?:[.,]\d*)?)\s*")


class Row(NamedTuple):
    """One shot, or one possession that ended without one."""

    match: str
    period: int
    t_ms: int
    video_s: float
    action: str
    """Not `event`, nor `x` and `y`: saved beside its match, this must not read as an input."""
    team: str
    play: str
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


LABELS = ("team", "player", "outcome", "situation", "flank", "formation", "defence", "period")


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


def rows_of(match: Played, offsets: Mapping[int, float]) -> list[Row]:
    """The match's timeline. `offsets` gives the video's time at each period's throw-off.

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

    def row(t_ms: int, action: str, team: str, play: str) -> Row:
        period = match.period_at(t_ms)
        video_s = round((t_ms - zeros[period]) / 1000, 3)
        return Row(match.state.match, period, t_ms, video_s, action, match.team_name(team), play)

    def all_rows() -> Iterator[Row]:
        for attack in match.attacks:
            shot, offence, defence = attack
            yield row(shot.t_ms, "shot", shot.team, attack.play)._replace(
                player=name_of(match.player(shot.team, shot.player)),
                outcome=shot.outcome,
                situation=shot.situation,
                tactic=offence.tactic,
                flank=offence.flank,
                confidence=offence.confidence if offence.tactic else None,
                formation=defence.formation,
                defence=defence.name,
                shot_x=shot.x,
                shot_y=shot.y,
                speed=shot.speed,
            )
        for m in match.messages:
            if isinstance(m, Possession) and m.ended in ("turnover", "seven-metre won"):
                yield row(m.t_ms, m.ended, m.team, m.ended.capitalize())

    return sorted(all_rows(), key=lambda each: each.t_ms)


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
        add(instance, "code", f"{row.team}: {row.play}")
        for group in LABELS:
            if (value := getattr(row, group)) is not None:
                label = ElementTree.SubElement(instance, "label")
                add(label, "group", group.capitalize())
                add(label, "text", value)
    write_xml(path, file)
    return len(instances)
