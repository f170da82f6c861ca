"""Events that have only the match clock: a score sheet, or times that were filled in afterwards."""

import json
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from random import Random

import numpy as np
import pytest
from msgspec import structs

from backcourt_models.errors import InputError
from backcourt_models.messages import MatchState, Shot
from backcourt_models.recording import Recording
from backcourt_models.records import Period
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_stream.sources.files import read_events
from backcourt_stream.sources.matches import with_events
from tests.stream.analyzer.drill import Drill, run, standing

HALF_S = 600
REASONS = {"saved": "SAVE", "blocked": "SHOT_BLOCKED", "wide": "BAR"}


@cache
def played(seed=211):
    """A match whose clock also stands for 10 to 60 s before four shots in ten, and a long break."""
    match = simulate_match(seed, Settings(minutes=2 * HALF_S / 60, clubs=2))
    rng, frames, shots = Random(seed), match.recording.frames, match.truth.shots
    pauses = {s.t_ms - 7000: rng.randrange(10, 60) * 1000 for s in shots if rng.random() < 0.4}
    pauses[match.truth.periods[0].end_ms + 9000] = 900_000

    def paused(t_ms):
        return t_ms + sum(pause_ms * (t_ms > at_ms) for at_ms, pause_ms in pauses.items())

    start = structs.replace(match.recording.start, has_periods=False)
    recording = Recording(start, replace(frames, t_ms=paused(frames.t_ms)))
    logged = [entry for entry in match.scouted if entry.outcome or entry.type == "timeout"]
    return recording, logged, {paused(shot.t_ms): shot.outcome for shot in shots}


def sheet(logged, header="period,clock", *, restarts=True):
    rows, rng = [f"{header},kind,team,player"], Random(0)
    for entry in logged:
        second = entry.clock_s - restarts * HALF_S * (entry.period - 1) + rng.randrange(4)
        period = f"{entry.period}," * ("," in header)
        kind = entry.outcome or entry.type
        rows.append(
            f"{period}{second // 60}:{second % 60:02},{kind},{entry.team},{entry.player or ''}"
        )
    return "\n".join(rows)


def back_filled(logged):
    person = {"class": "setup", "eventType": "person", "eventTime": "2024-09-01T18:00:00"}
    rows = [
        {"data": person | {"entityId": p.team, "personId": f"u{p.id}", "name": p.name}}
        for p in played()[0].start.roster
    ]
    for entry in logged:
        second = entry.clock_s - HALF_S * (entry.period - 1)
        moment = datetime.fromtimestamp(1_725_213_600 + entry.clock_s, UTC)
        row = {
            "eventId": entry.id,
            "eventTime": moment.isoformat(),
            "eventType": "goal" if entry.outcome else "timeOut",
            "periodId": entry.period,
            "clock": f"PT{second // 60}M{second % 60}S",
            "entityId": entry.team,
            "personId": f"u{entry.player}",
            "success": entry.outcome == "goal",
            "options": {"failureReason": REASONS.get(entry.outcome)},
        }
        rows.append({"data": row})
    return json.dumps(rows)


@pytest.fixture
def fitted(tmp_path):
    def fitted(recording, text):
        (path := tmp_path / "sheet.txt").write_text(text)
        return with_events(recording, read_events(path)[None])

    return fitted


def share_right(recording, outcomes):
    shots = standing(run(recording), Shot)
    return np.mean(
        [
            any(abs(shot.t_ms - t_ms) < 500 and shot.outcome == outcome for shot in shots)
            for t_ms, outcome in outcomes.items()
        ]
    )


FORMS = {
    "each half from 0:00": sheet,
    "a clock that runs on": lambda logged: sheet(logged, restarts=False),
    "no period": lambda logged: sheet(logged, "clock"),
    "no period, and a clock that runs on": lambda logged: sheet(logged, "clock", restarts=False),
    "a column called time": lambda logged: sheet(logged, "Halbzeit,Zeit"),
    "newest first, with no period": lambda logged: sheet(logged[::-1], "clock"),
    "beside the time of day": lambda logged: (
        sheet(logged).replace("\n", "\n19:03:22,").replace("period", "Zeit,period")
    ),
    "sorted by team": lambda logged: sheet(sorted(logged, key=lambda entry: entry.team)),
    "DataCore, back-filled": back_filled,
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_outcomes_reach_their_shots_through_stoppages(fitted, form):
    recording, logged, outcomes = played()
    recording = fitted(recording, form(logged))
    assert share_right(recording, outcomes) >= 0.95
    periods = [(e.number, e.phase) for e in recording.timeline if isinstance(e, Period)]
    assert periods == [(1, "start"), (1, "end"), (2, "start"), (2, "end")]
    messages = run(recording)
    assert len(standing(messages, Shot)) <= len(outcomes) + 1  # none from the warm-up or the break
    goals = Counter(entry.team for entry in logged if entry.outcome == "goal")
    assert standing(messages, MatchState)[0].score == goals


def test_halves_of_25_minutes_are_not_divided_at_30(fitted):
    match = simulate_match(906, Settings(minutes=50))  # with a long throw just before the break
    logged = [entry for entry in match.scouted if entry.outcome == "goal"]
    recording = Recording(match.recording.start, match.recording.frames)
    timeline = fitted(recording, sheet(logged, "clock", restarts=False)).timeline
    assert [e.period for e in timeline if not isinstance(e, Period)] == [e.period for e in logged]
    whistles = [t_ms for half in match.truth.periods for t_ms in (half.start_ms, half.end_ms)]
    assert [e.t_ms for e in timeline if isinstance(e, Period)] == pytest.approx(whistles, abs=9000)


@pytest.mark.parametrize("half", [0, 1])
def test_positions_of_one_half_only(fitted, half):
    recording, logged, outcomes = played()
    t_ms = recording.frames.t_ms
    cut = int(np.diff(t_ms).argmax()) + 1
    frames = recording.frames[cut:] if half else recording.frames[:cut]
    own = {at: outcome for at, outcome in outcomes.items() if (at > t_ms[cut]) == half}
    assert share_right(fitted(replace(recording, frames=frames), sheet(logged)), own) >= 0.9


@pytest.mark.parametrize("half", [1, 2])
def test_a_sheet_of_one_half_does_not_hide_the_other(fitted, half, caplog):
    recording, _, outcomes = played()
    t_ms = recording.frames.t_ms
    break_ms = t_ms[np.diff(t_ms).argmax()]
    start_ms, end_ms = (t_ms[0], break_ms) if half == 1 else (break_ms + 900_000, t_ms[-1])
    own = {at: outcome for at, outcome in outcomes.items() if start_ms < at < end_ms}
    rows = [f"{min(own) - 9000},period_start,{half}", f"{max(own) + 9000},period_end,{half}"]
    rows += [f"{at + 3000},{outcome}," for at, outcome in own.items()]
    recording = fitted(recording, "\n".join(["t_ms,kind,period", *rows]))
    assert f"only period {half}" in caplog.text
    assert share_right(recording, own) >= 0.9
    assert share_right(recording, dict.fromkeys(outcomes.keys() - own.keys())) >= 0.9


def test_a_clock_that_counts_down_is_refused(fitted):
    rows = (f"{half},{minute}:00,goal" for half in (1, 2) for minute in range(29, 0, -4))
    with pytest.raises(InputError, match="counts down"):
        fitted(played()[0], "\n".join(["period,clock,kind", *rows]))


def test_ids_that_begin_again_in_the_second_half_are_no_corrections(fitted):
    rows = (f"{n % 20},{n * 60_000},goal" for n in range(24))
    with pytest.raises(InputError, match="the ids begin again at '0'"):
        fitted(played()[0], "\n".join(["id,t_ms,kind", *rows]))


def test_the_sheet_of_another_match_of_the_same_teams_is_refused(fitted):
    with pytest.raises(InputError, match=r"only the match clock.*another match"):
        fitted(played()[0], sheet(played(212)[1]))


def test_two_shots_in_one_second_of_the_clock_stay_two(fitted):
    drill = Drill().hold("PV", 7).fly((39.2, 10), 22).pass_to("PV", 0.6, speed=8).shoot().rest(8)
    text = "clock,kind,team,outcome\n0:08,shot,A,saved\n0:08,shot,A,goal"
    shots = standing(run(fitted(drill.recording(), text)), Shot)
    assert [shot.outcome for shot in shots] == ["saved", "goal"]


@pytest.mark.parametrize(
    ("row", "cause"), [("1,,goal", "clock is empty"), ("extra,1:00,goal", "period is 'extra'")]
)
def test_a_row_that_cannot_be_placed_is_named(fitted, row, cause):
    with pytest.raises(InputError, match=f"line 3.*{cause}"):
        fitted(None, f"period,clock,kind\n1,0:10,goal\n{row}")


def test_a_real_datacore_match(real_data):
    log = read_events(real_data / "handball" / "datacore_match.json")[None].by_match_clock()
    events = log.standing()
    assert all(event.period in (1, 2) and event.clock_ms is not None for event, _ in events)
    assert all((e.period - 1) * 30 <= e.clock_ms / 60_000 <= e.period * 30 for e, _ in events)

    def by_team(chosen):
        counts = Counter(who.team[:8] for event, who in events if chosen(event))
        return counts["fea93a14"], counts["fe8d1885"]

    assert by_team(lambda event: event.outcome == "goal") == (27, 25)
    assert by_team(lambda event: event.kind == "shot") == (47, 44)
    assert by_team(lambda event: event.seven_metre) == (6, 4)
    assert by_team(lambda event: event.kind == "turnover") == (6, 10)
    assert by_team(lambda event: event.kind == "suspension") == (5, 5)
    assert by_team(lambda event: event.kind == "disqualification") == (0, 1)
    assert by_team(lambda event: event.kind == "timeout") == (3, 3)
    shots = [(event, who) for event, who in events if event.kind == "shot"]
    assert all(event.outcome and who.name and who.number for event, who in shots)
    faced = Counter(event.outcome for event, _ in shots if (event.keeper or "").endswith("0e"))
    assert (faced["saved"], faced["goal"]) == (14, 23)
    kinds = Counter(event.kind for event, _ in events)
    assert (kinds["clock_start"], kinds["clock_stop"]) == (76, 67)
