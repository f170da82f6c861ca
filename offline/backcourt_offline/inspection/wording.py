"""An inspection in words, for the terminal and the page alike."""

from datetime import UTC, datetime

from backcourt_offline.inspection.quality import DataQuality
from backcourt_offline.inspection.summary import Inspection
from backcourt_offline.readers.cells import UNIX_MS
from backcourt_offline.reports.terminal import Terminal

LISTED = 5
"""Of gaps or events, before the rest is left to `--json`."""
TRACK_COLUMNS = (
    *("Team", "Id", "Name", "No.", "Position"),
    *("Seen, %", "Gaps", "Longest, s", "Impossible steps"),
)


def print_inspection(found: Inspection) -> None:
    """Print what was understood, how good it is, and each track."""
    terminal = Terminal()
    terminal.line(found.match + " (simulated)" * found.simulated, "bold")
    terminal.table(("Understood", ""), understood(found).items())
    terminal.table(("Quality", ""), quality_in_words(found.quality, found.start_ms).items())
    terminal.table(TRACK_COLUMNS, track_rows(found), digits=1)
    for warning in found.warnings:
        terminal.line(warning, "yellow")


def understood(found: Inspection) -> dict[str, str]:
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
        "Periods": ", ".join(periods) or "none: everything counts as play, a warm-up too",
        "Found": f"shots: {found.shots}, passes: {found.passes}",
    }
    return {label: fact for label, fact in facts.items() if fact}


def quality_in_words(quality: DataQuality, start_ms: int) -> dict[str, str]:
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
    return facts | {
        "Scout's offset": offset,
        "Shot events": f"{scout.events}, {scout.unknown_shooters} of them by no tracked player",
        "Events without a shot": _some(
            [_elapsed(event.t_ms, start_ms) for event in scout.unmatched_events]
        ),
        "Shots without an event": f"{scout.shots_without_event}",
    }


def track_rows(found: Inspection) -> list[tuple[object, ...]]:
    """A row under TRACK_COLUMNS for each player and ball."""
    people = {(player.team, player.id): (player.name, player.number) for player in found.players}
    order = {team: rank for rank, team in enumerate(found.teams)}
    return [
        (
            *(track.team, track.player, *people.get((track.team, track.player), (None, None))),
            found.lineup.get(track.player),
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
