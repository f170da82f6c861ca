"""The report of `backcourt inspect`."""

from datetime import UTC, datetime

from backcourt_models.recording import Recording
from backcourt_models.records import BALL, UNIX_MS, position_of
from backcourt_offline.inspection.figures import lags_figure, places_figure, presence_figure
from backcourt_offline.inspection.quality import DataQuality
from backcourt_offline.inspection.summary import Inspection
from backcourt_offline.reports.document import Document

LISTED = 5
"""The report lists this many gaps or events. `--json` has them all."""
TRACK_COLUMNS = (
    *("Team", "Id", "Name", "No.", "Position"),
    *("Seen, %", "Gaps", "Longest, s", "Impossible steps"),
)


def inspection_report(found: Inspection, recording: Recording) -> Document:
    """One section on a match: what was understood, how good it is, and each track."""
    report = Document()
    report.section(found.match + " (simulated)" * found.simulated)
    report.text(*found.warnings, notice=True)
    report.table(("Understood", ""), _understood(found).items(), width="half")
    quality = _quality(found.quality, found.start_ms)
    report.table(("Quality", ""), quality.items(), width="half")
    for team in (*found.teams, BALL):
        caption = "Where the balls were" if team == BALL else f"Where {team} was"
        report.chart(places_figure, recording, team, caption=caption, height=220, width="third")
    height = 80 + 15 * len(recording.frames.tracks)
    report.chart(presence_figure, recording, found, caption="Who was seen when", height=height)
    if scout := found.quality.scout:
        caption = "How late the scout was"
        report.chart(lags_figure, scout, found.start_ms, caption=caption, height=260)
    report.table(TRACK_COLUMNS, _track_rows(found), digits=1)
    return report


def _understood(found: Inspection) -> dict[str, str]:
    """What the files were taken to say, by label."""
    sizes = {team: sum(player.team == team for player in found.players) for team in found.teams}
    length = f"{_elapsed(found.end_ms, found.start_ms)}, {found.frames:,} frames"
    if found.start_ms in UNIX_MS:
        length += f", from {datetime.fromtimestamp(found.start_ms / 1000, UTC):%Y-%m-%d %H:%M} UTC"
    periods = (
        f"{_elapsed(period.start_ms, found.start_ms)} to {_elapsed(period.end_ms, found.start_ms)}"
        for period in found.periods
    )
    facts = {
        "Files": ", ".join(f"{n} ({kind})" for kind, names in found.files.items() for n in names),
        "Length": length,
        "Rate": f"{found.rate_hz:g} Hz" if found.rate_hz else "",
        "Court": f"{found.sport}, counted from the {found.origin}, y pointing {found.y_axis}",
        "Teams": ", ".join(f"{team} ({size} players)" for team, size in sizes.items()),
        "Balls": ", ".join(found.balls) or "none",
        "Ignored": ", ".join(f"{group} ({size})" for group, size in found.ignored.items()),
        "Line-up": f"{len(found.lineup)} positions" if found.lineup else "none: roles are inferred",
        "Periods": ", ".join(periods) or "none: play is told from breaks by the tracking",
    }
    if found.balls:
        facts["Found"] = (
            f"shots: {found.shots}, passes: {found.passes}, turnovers: {found.turnovers}"
        )
    return {label: fact for label, fact in facts.items() if fact}


def _quality(quality: DataQuality, start_ms: int) -> dict[str, str]:
    """The figures by label, with times counted from `start_ms`."""
    gaps = sorted(quality.gaps, key=lambda gap: -gap.length_ms)
    facts = {
        "Ball seen": f"{quality.ball_seen:.1%} of frames",
        "Gaps in the recording": _some(
            [f"{gap.length_ms / 1000:.1f} s at {_elapsed(gap.t_ms, start_ms)}" for gap in gaps]
        ),
        "Gaps of single tracks": f"{sum(track.gaps for track in quality.tracks)}",
        "Impossible steps": f"{sum(track.impossible_steps for track in quality.tracks)}",
        "Samples discarded": f"{quality.discarded_samples}",
    }
    if (scout := quality.scout) is None:
        return facts | {"Scout": "no shot events, so no outcomes or score"}
    offset = "unknown" if scout.offset_ms is None else f"{scout.offset_ms / 1000:+.1f} s at the end"
    if lags := [lag / 1000 for _, lag in scout.lags_ms]:
        offset += f"; single events from {min(lags):+.1f} to {max(lags):+.1f} s"
    if lost := scout.turnovers:
        facts["Turnovers"] = (
            f"{lost.tracked} tracked, {lost.logged} logged, {lost.matched} alike: F1 {lost.f1:.2f}"
        )
    return facts | {
        "Scout's offset": offset,
        "Shot events": f"{scout.events}, {scout.unknown_shooters} of them by no tracked player",
        "Events without a shot": _some(
            [_elapsed(event.t_ms, start_ms) for event in scout.unmatched_events]
        ),
        "Shots without an event": f"{scout.shots_without_event}",
    }


def _track_rows(found: Inspection) -> list[tuple[object, ...]]:
    """A row under TRACK_COLUMNS for each player and ball."""
    people = {(player.team, player.id): (player.name, player.number) for player in found.players}
    order = {team: rank for rank, team in enumerate(found.teams)}
    return [
        (
            *(track.team, track.player, *people.get((track.team, track.player), (None, None))),
            position_of(found.lineup, track.team, track.player),
            *(100 * track.seen, track.gaps, track.longest_gap_ms / 1000, track.impossible_steps),
        )
        for track in sorted(found.quality.tracks, key=lambda t: order.get(t.team, len(order)))
    ]


def _some(items: list[str]) -> str:
    more = ", …" if len(items) > LISTED else ""
    return f"{len(items)} ({', '.join(items[:LISTED])}{more})" if items else "0"


def _elapsed(t_ms: int | None, start_ms: int) -> str:
    if t_ms is None:
        return "?"
    minutes, seconds = divmod(abs(t_ms - start_ms) // 1000, 60)
    return f"{'−' * (t_ms < start_ms)}{minutes}:{seconds:02}"
