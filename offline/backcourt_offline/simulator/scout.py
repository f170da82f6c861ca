"""The scout: logs the right things, late, to the second and not always in order."""

from random import Random

from backcourt_models.records import EventKind, Period, ScoutEvent
from backcourt_offline.simulator.log import Incident
from backcourt_offline.simulator.settings import Settings

JITTER_S = 0.8
AFTERTHOUGHT = 0.04
"""The share of events that are entered several seconds later than the rest."""
PERIOD_TYPES = ("period_start", "break_start", "match_ended")
KINDS: dict[str, EventKind] = {
    "technical_ball_fault": "turnover",
    "7m_awarded": "seven_metre_won",
    "suspension": "suspension",
    "timeout": "timeout",
    "timeout_over": "timeout_over",
}


def observe(incidents: list[Incident], settings: Settings, rng: Random) -> tuple[Incident, ...]:
    """Give each incident the time at which the scout logged it."""
    first = rng.uniform(2, 7) if rng.random() < 0.9 else rng.uniform(7, 15)
    if settings.scout_lag_s is not None:
        first = settings.scout_lag_s
    lags = first, first if settings.second_half_lag_s is None else settings.second_half_lag_s
    logged = []
    for incident in incidents:
        lag = lags[incident.period - 1] + rng.gauss(0, JITTER_S)
        if incident.type not in PERIOD_TYPES and rng.random() < AFTERTHOUGHT:
            lag += rng.uniform(2, 6)
        logged.append(incident._replace(t_ms=1000 * round(incident.t_ms / 1000 + lag)))
    return tuple(logged)


def as_record(incident: Incident, match: str) -> Period | ScoutEvent:
    """What a reader makes of a logged incident."""
    if incident.type in PERIOD_TYPES:
        return Period(
            match=match,
            t_ms=incident.t_ms,
            number=incident.period,
            phase="start" if incident.type == "period_start" else "end",
            by_scout=True,
        )
    return ScoutEvent(
        match=match,
        id=str(incident.id),
        t_ms=incident.t_ms,
        kind="shot" if incident.outcome else KINDS.get(incident.type, "other"),
        team=incident.team,
        player=incident.player,
        # The timeline does not say whether a missed seven-metre was saved or went wide.
        outcome=None if incident.type == "seven_m_missed" else incident.outcome,
        missed=incident.type == "seven_m_missed",
        seven_metre=incident.seven_metre,
        clock_ms=1000 * incident.clock_s,
    )
