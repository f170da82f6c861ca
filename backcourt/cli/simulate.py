"""`simulate`: seeded matches and drills, written as the vendors would deliver them."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli.options import Json, option

commands = typer.Typer()


@commands.command()
def simulate(
    out: Annotated[Path, typer.Argument(help="Where to put one folder for each match.")],
    matches: Annotated[int, option("matches", "How many matches.", min=1, max=1000)] = 1,
    seed: Annotated[int, option("seed", "The first match's seed; the rest count up.", min=0)] = 1,
    minutes: Annotated[float, option("minutes", "Playing time of a match.")] = 60,
    random_plays: Annotated[int, option("random-plays", "Each club's own drawn plays.")] = 0,
    named_plays: Annotated[
        bool, option("named-plays/--no-named-plays", "Give each club some named plays.")
    ] = True,
    free_play: Annotated[float, option("free-play", "The share of improvised openings.")] = 0.4,
    playbook_seed: Annotated[int, option("playbook-seed", "Draws the playbooks.")] = 0,
    clubs: Annotated[int, option("clubs", "How many clubs the pairings are drawn from.")] = 6,
    tight: Annotated[
        bool, option("tight", "Run plays almost as written, always up to their shot.")
    ] = False,
    scout_lag: Annotated[
        float | None, option("scout-lag", "The scout's lag in seconds; drawn if not given.")
    ] = None,
    second_half_lag: Annotated[
        float | None, option("second-half-lag", "The scout's lag after the break, if it changes.")
    ] = None,
    noise: Annotated[float, option("noise", "Scales position error and dropouts.")] = 1.0,
    drills: Annotated[
        int | None, option("drills", "Write sessions of this many one-against-one drills instead.")
    ] = None,
    json: Json = False,
) -> None:
    """Write simulated matches: positions, the scout's events, line-ups and the truth."""
    import msgspec

    from backcourt_offline.simulator import Settings, simulate_match, write_match

    if drills is not None:
        _write_sessions(out, range(seed, seed + matches), drills, noise, json=json)
        return
    settings = Settings(
        minutes=minutes,
        random_plays=random_plays,
        named_plays=named_plays,
        free_play=free_play,
        playbook_seed=playbook_seed,
        scout_lag_s=scout_lag,
        second_half_lag_s=second_half_lag,
        noise=noise,
        clubs=clubs,
        tight=tight,
    )
    for match_seed in range(seed, seed + matches):
        match = simulate_match(match_seed, settings)
        folder = out / match.truth.match
        write_match(match, folder)
        shots, passes = len(match.truth.shots), len(match.truth.passes)
        if json:
            typer.echo(
                msgspec.json.encode({"folder": str(folder), "shots": shots, "passes": passes})
            )
        else:
            typer.echo(f"{folder}: {shots} shots, {passes} passes")


def _write_sessions(out: Path, seeds: range, drills: int, noise: float, *, json: bool) -> None:
    import msgspec

    from backcourt_offline.simulator.drills import simulate_drills, write_drills

    for seed in seeds:
        session = simulate_drills(seed, drills, noise)
        folder = out / session.name
        write_drills(session, folder)
        data = msgspec.json.encode({"folder": str(folder), "drills": drills})
        typer.echo(data if json else f"{folder}: {drills} drills")
