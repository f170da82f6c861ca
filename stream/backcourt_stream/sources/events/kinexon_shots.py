"""The shots that Kinexon's own system detects, as JSON or a table."""

from collections import defaultdict
from pathlib import Path

from backcourt_models.records import ScoutEvent
from backcourt_models.sport import HANDBALL
from backcourt_stream.sources.events.match_clock import clock_ms, with_plain_clocks
from backcourt_stream.sources.events.scout_log import ScoutLog, flag
from backcourt_stream.sources.positions.squads import Mention
from backcourt_stream.sources.tables.cells import Table, spelling_key
from backcourt_stream.sources.tables.table import Layout

FIELDS = "timestamp_ms success event_type id league_id shot_category game_clock"
KINEXON_SHOTS = Layout(
    "Kinexon shots",
    {name: (name,) for name in FIELDS.split()} | {"match": ("match", "session_id")},
    required=("timestamp_ms", "success", "league_id"),
)
SHOT = "detectedshothandball"
STOPPAGE_MS = 120_000
"""How long the clock may stand between a half's last shot and its end: a time-out and more."""
CLEAR_MS = 5000
"""A shot outside play is kept this far from it, since the two detections differ in time."""


def read_kinexon_shots(table: Table) -> dict[str | None, ScoutLog]:
    """Read the shots of play, by session. If there is only one, its key is None."""
    sessions: dict[str | None, list[tuple[ScoutEvent, Mention]]] = defaultdict(list)
    table = with_plain_clocks(table, "game_clock")
    for t_ms, (line, row) in zip(table.times("timestamp_ms"), table.texts(), strict=True):
        if spelling_key(row.get("event_type", SHOT)) != SHOT:
            continue
        with table.blaming(line):
            event = ScoutEvent(
                match="",
                id=row.get("id") or f"{t_ms}:{row.get('league_id')}",
                t_ms=t_ms,
                kind="shot",
                outcome="goal" if flag(row, "success") else None,
                missed="success" in row and not flag(row, "success"),
                seven_metre=spelling_key(row.get("shot_category", "")) == "penalty",
                clock_ms=clock_ms(row.get("game_clock")),
            )
        sessions[row.get("match")].append((event, Mention(None, row.get("league_id"))))
    return {
        session if len(sessions) > 1 else None: _log(table.path, shots)
        for session, shots in sessions.items()
    }


def _log(path: Path, shots: list[tuple[ScoutEvent, Mention]]) -> ScoutLog:
    """Only shots in play have a clock. A session without any, a training say, is all play."""
    shots.sort(key=lambda shot: shot[0].t_ms)
    played = [shot for shot in shots if shot[0].clock_ms is not None]
    idle = [event.t_ms for event, _ in shots if event.clock_ms is None]
    timed = [(event.t_ms, event.clock_ms or 0) for event, _ in played]
    return ScoutLog(path, events=played or shots, whistles=_whistles(timed, idle))


def _whistles(timed: list[tuple[int, int]], idle: list[int]) -> list[tuple[int, bool, int | None]]:
    """Work the halves out from the times and clocks of the shots. Extra time joins the second."""
    half_ms = HANDBALL.period_ms
    halves: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for t_ms, shown_ms in timed:
        again = 1 in halves and shown_ms < halves[1][-1][1] - half_ms // 2
        halves[2 if 2 in halves or again or shown_ms > half_ms else 1].append((t_ms, shown_ms))
    starts = {}
    for number, ((t_ms, shown_ms), *_) in halves.items():
        before = [t + CLEAR_MS for t in idle if t < t_ms] + [t + 1 for t, _ in timed if t < t_ms]
        run_ms = shown_ms - half_ms * (shown_ms > half_ms)
        starts[number] = min(max([t_ms - run_ms, *before]), t_ms)
    whistles: list[tuple[int, bool, int | None]] = [(t, True, n) for n, t in starts.items()]
    for number, (*_, (t_ms, shown_ms)) in halves.items():
        after = [t - CLEAR_MS for t in idle if t > t_ms] + [t for t in starts.values() if t > t_ms]
        if after:  # otherwise the file may simply stop before the match does
            due_ms = t_ms + -shown_ms % half_ms + STOPPAGE_MS
            whistles.append((max(min(due_ms, *after), t_ms), False, number))
    return whistles
