"""How well suspensions, time-outs, keepers, defences and waves agree with the simulator's truth."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from backcourt_models.match_log import MatchLog
from backcourt_models.messages import DefenceChange, Suspension, TimeOut
from backcourt_models.recording import Recording
from backcourt_offline.analysis import analyze_to_log
from backcourt_offline.simulator import Settings, SimulatedMatch, simulate_match
from benchmarks.figures import Figure
from benchmarks.rig import Rig

FIRST_SEED, MATCHES = 7000, 12
"""No threshold was chosen on these."""
SAME_SHOT_MS, SAME_EVENT_MS = 600, 30_000
"""The second allows for the scout's lag, since only his entries tell the true events."""


def circumstances(rig: Rig) -> Iterator[Figure]:
    tallies = defaultdict[str, tuple[list[bool], list[bool]]](lambda: ([], []))
    for seed in range(FIRST_SEED, FIRST_SEED + rig.sized(MATCHES)):
        match = simulate_match(seed, Settings(time_outs=3))
        whole = match.recording
        alone = Recording(replace(whole.start, has_periods=False), whole.frames)
        for column, recording in enumerate((whole, alone)):
            for check, is_right in checks(match, analyze_to_log(recording)[0]):
                tallies[check][column].append(is_right)
    for check, columns in tallies.items():
        scouted, tracked = (f"{sum(each)} of {len(each)}" for each in columns)
        yield Figure(check, scouted, f"Tracking alone: {tracked}")


def checks(match: SimulatedMatch, log: MatchLog) -> Iterator[tuple[str, bool]]:
    """Yield each thing that can be right or wrong about a match, and whether it is right."""
    messages = log.messages()
    for kind, name in (Suspension, "suspension"), (TimeOut, "timeout"):
        true = [(each.team, each.t_ms) for each in match.scouted if each.type == name]
        told = [(each.team, each.t_ms) for each in messages if isinstance(each, kind)]
        for check, some, others in ("found", true, told), ("true", told, true):
            for team, t_ms in some:
                near = (abs(t_ms - ms) < SAME_EVENT_MS for its, ms in others if its == team)
                yield f"Each {name} {check}", any(near)
    defences = [each for each in messages if isinstance(each, DefenceChange)]
    pairs = [(attack, a) for attack in log.attacks() for a in attack.actions if a.shot]
    for shot in match.truth.shots:
        found = next((p for p in pairs if abs(p[1].t_ms - shot.t_ms) < SAME_SHOT_MS), None)
        if found is None:
            continue
        attack, action = found
        yield "Keeper at a shot", action.keeper == shot.keeper
        if action is attack.actions[0]:
            is_first = attack.wave == "first"
            is_break = shot.situation == "fast break"
            yield "First wave found" if is_break else "No false first wave", is_first == is_break
        if shot.formation and shot.situation.endswith("v6"):
            met = [e.formation for e in defences if e.team != shot.team and e.t_ms < shot.t_ms]
            yield "Formation at a shot", met[-1:] == [shot.formation]
        attackers, _, defenders = shot.situation.partition("v")
        if attackers.isdecimal() and action is attack.actions[-1]:
            is_empty = attackers == "7"
            check = "Empty goal found" if is_empty else "No false empty goal"
            yield check, attack.empty_goal is is_empty
            out = max(6 - int(attackers), 0), 6 - int(defenders)
            check = "Players out found" if any(out) else "No false players out"
            yield check, (attack.suspended_for, attack.suspended_against) == out
