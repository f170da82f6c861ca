"""A whole match from a seed."""

from dataclasses import dataclass
from random import Random

import numpy as np

from backcourt_models.move import FRAME_MS
from backcourt_models.recording import Recording
from backcourt_models.records import BALL, Frames, Lineup, MatchStart, Team, Track
from backcourt_offline.simulator.court import CENTRE, End
from backcourt_offline.simulator.game import Game
from backcourt_offline.simulator.intervals import SPARE_SPOT, warm_up
from backcourt_offline.simulator.log import Incident, Log
from backcourt_offline.simulator.playbook import playbook
from backcourt_offline.simulator.referee import Referee
from backcourt_offline.simulator.scout import as_record, observe
from backcourt_offline.simulator.settings import Settings
from backcourt_offline.simulator.squad import SQUAD, Squad
from backcourt_offline.simulator.stage import Stage
from backcourt_offline.simulator.tracking import track
from backcourt_offline.truth import TruePass, Truth

FIRST_EVENING_MS = 1_725_213_600_000
"""1 September 2024, 18:00 UTC. Each seed plays on a later day."""
DAY_MS = 86_400_000
WARM_UP_S = 20.0
BREAK_S = 45.0
AFTER_MATCH_S = 10.0


@dataclass(frozen=True)
class SimulatedMatch:
    """A recording, and what really happened in it."""

    recording: Recording
    truth: Truth
    scouted: tuple[Incident, ...]
    """The scout's entries in the order of entry, with more detail than the recording keeps."""


def simulate_match(seed: int, settings: Settings = Settings()) -> SimulatedMatch:  # noqa: B008
    """Play one match. The same seed and settings always give the same match."""
    rng, match = Random(f"match {seed}"), f"match-{seed:03d}"
    end = End(rng.choice((-1, 1)))
    hosts, guests = rng.sample(range(settings.clubs), 2)
    home = Squad(hosts, 0, end, playbook(settings, hosts), settings.playbook_seed)
    away = Squad(
        guests, len(SQUAD), end.opposite, playbook(settings, guests), settings.playbook_seed
    )
    seats = [squad.seat(player) for squad in (home, away) for player in squad.players]
    stage = Stage(rng, seats, [CENTRE, end.place(SPARE_SPOT), end.opposite.place(SPARE_SPOT)])
    log = Log(FIRST_EVENING_MS + seed % 1000 * DAY_MS)
    _play(stage, log, home, away, settings)

    scouted = observe(log.incidents, settings, Random(f"scout {seed}"))
    roster = (*home.players.values(), *away.players.values())
    start = MatchStart(
        match=match,
        t_ms=log.epoch_ms,
        teams=(Team(home.id, home.id), Team(away.id, away.id)),
        roster=roster,
        origin="centre" if seed % 2 == 0 else "corner",
        has_periods=True,
        simulated=True,
    )
    xy = track(stage, np.random.default_rng(rng.getrandbits(64)), settings.noise)
    if start.origin == "centre":
        xy -= np.array([CENTRE.real, CENTRE.imag], np.float32)
    tracks = [Track(player.team, player.id) for player in roster]
    tracks += [Track(BALL, f"Ball{ball + 1}") for ball in range(len(stage.knots))]
    t_ms = log.epoch_ms + FRAME_MS * np.arange(len(xy), dtype=np.int64)
    positions = {player.id: position for player, position in zip(roster, SQUAD * 2, strict=True)}
    recording = Recording(
        start,
        Frames(match, tuple(tracks), t_ms, xy.round(3)),
        (
            Lineup(match=match, t_ms=log.epoch_ms, positions=positions),
            *(as_record(incident, match) for incident in scouted),
        ),
    )
    passes = tuple(
        TruePass(
            t_ms=log.ms(t),
            team=roster[passer].team,
            passer=roster[passer].id,
            receiver=roster[receiver].id,
            style=style,
        )
        for t, passer, receiver, style in stage.throws
        if any(period.start_ms <= log.ms(t) <= period.end_ms for period in log.periods)
    )
    truth = Truth(
        format="backcourt-truth",
        version=1,
        match=match,
        periods=tuple(log.periods),
        shots=tuple(log.shots),
        passes=passes,
        possessions=tuple(log.possessions),
        plays=tuple(log.plays),
    )
    return SimulatedMatch(recording, truth, scouted)


def _play(stage: Stage, log: Log, home: Squad, away: Squad, settings: Settings) -> None:
    referee = Referee(stage, log, settings.minutes * 30)
    for squad in home, away:
        shares = sorted(stage.rng.uniform(0.1, 0.95) for _ in range(settings.time_outs or 0))
        squad.time_outs_s = [60 * settings.minutes * share for share in shares]
    for squads, interval_s in ((home, away), WARM_UP_S), ((away, home), BREAK_S):
        warm_up(stage, squads, interval_s)
        Game(stage, referee, squads, settings).play_half()
        for squad in squads:
            squad.change(stage, {})
        stage.wait(AFTER_MATCH_S)
        home.end, away.end = away.end, home.end
