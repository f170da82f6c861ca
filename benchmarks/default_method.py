"""The default method: alignment beside dtaidistance, and training on a season and a league."""

from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

import numpy as np

from backcourt_models.attack import AttackTracks
from backcourt_models.move import Move
from backcourt_models.move_archive import ArchiveEntry
from backcourt_models.move_codec import pack_move
from backcourt_models.sport import HANDBALL
from backcourt_models.tactics.alignment import scan
from backcourt_models.tactics.corpus import Corpus
from backcourt_models.tactics.model_file import load_model
from backcourt_offline.analysis import Cut, cut_match
from backcourt_offline.simulator import Settings, simulate_match
from backcourt_offline.training.teams import with_aliases
from backcourt_stream.sources.tables.table import spelling_key
from benchmarks.figures import Figure, compared, fits, within
from benchmarks.rig import Rig, baseline
from benchmarks.stopwatch import cpu_timed, process_timed
from tests.archive import write_archive as store_entries
from tests.stream.processes import BACKCOURT

CLUBS, PLAYS_A_CLUB = 18, 8
SEASON_MATCHES = 2 * (CLUBS - 1)
LEAGUE_ATTACKS = 30_000


def alignment(rig: Rig) -> Iterator[Figure]:
    """A cell is one step of a template, on one flank, at one tick. Padding is not counted."""
    catalogue = load_model(rig.model).offence
    attacks = [cut for cut in cut_match(rig.match.recording) if isinstance(cut, AttackTracks)]
    corpus = Corpus.of_attacks(attacks[: rig.sized(len(attacks))], HANDBALL)
    queries = [each.means for own in catalogue.templates for each in (own, own.mirrored())]
    series = corpus.samples[:, : 1 + corpus.parts, :4]
    vectors = [each.reshape(len(each), -1).astype(float) for each in (series, *queries)]
    np.savez(file := rig.folder / "vectors.npz", *vectors)
    _, ours = cpu_timed(lambda: scan(catalogue.table, corpus.samples, corpus.firsts), 5)
    theirs, cells = baseline("dtaidistance", file)["seconds"], len(series) * sum(map(len, queries))
    work = f"Aligning {len(catalogue.templates)} plays with {len(series):,} ticks, a cell"
    yield compared(work, ours / cells, "dtaidistance", theirs / cells, 10)


def training(rig: Rig) -> Iterator[Figure]:
    matches = rig.sized(SEASON_MATCHES)
    work = f"`train` on a club's season of {matches} matches"
    yield from _trained(rig, write_archive(rig.folder / "season", season(matches)), work, 60)


def league(rig: Rig) -> Iterator[Figure]:
    attacks, folder = 0, rig.folder / "league"
    for seed in count():
        write_archive(folder, cuts := _match(seed, seed % (CLUBS // 2)))
        attacks += sum(isinstance(cut, AttackTracks) for cut in cuts)
        if attacks >= rig.sized(LEAGUE_ATTACKS):
            break
    yield from _trained(rig, folder, f"`train` on a league's {attacks:,} attacks", 300, 4)


def season(matches: int) -> Iterator[Cut]:
    """One club's attacks in so many matches, and as many of opponents whom it meets twice each.

    A simulated match has one pair's playbooks, so the two sides are taken from different matches.
    """
    for number in range(matches):
        for seed, club in enumerate((0, 1 + number % (CLUBS - 1)), 2 * number):
            yield from (cut for cut in _match(seed, club // 2) if cut.team == f"Club {club}")


def _match(seed: int, pair: int) -> list[Cut]:
    """A match of clubs 2 * pair and 2 * pair + 1, whose plays no other club has."""
    settings = Settings(clubs=2, named_plays=False, random_plays=PLAYS_A_CLUB, playbook_seed=pair)
    cuts = cut_match(simulate_match(seed, settings).recording)
    teams = enumerate(sorted({cut.team for cut in cuts}), 2 * pair)
    return with_aliases(cuts, {(None, spelling_key(team)): f"Club {n}" for n, team in teams})


def write_archive(folder: Path, cuts: Iterable[Cut]) -> Path:
    """Write moves and attacks as `serve` archives them."""
    entries = (
        ArchiveEntry(HANDBALL.name, pack_move(cut))
        if isinstance(cut, Move)
        else ArchiveEntry(HANDBALL.name, attack=cut)
        for cut in cuts
    )
    return store_entries(folder, entries)


def _trained(
    rig: Rig, archive: Path, work: str, most_s: float, most_gb: float | None = None
) -> Iterator[Figure]:
    """Time the whole command, after a small run that leaves its kernels compiled."""
    small = write_archive(rig.folder / "warm-up", _match(0, 0))
    process_timed(BACKCOURT, "train", small, "--out", archive.with_suffix(".warm-up"))
    cost = process_timed(BACKCOURT, "train", archive, "--out", out := archive.with_suffix(".model"))
    yield within(work, cost.wall_s, most_s)
    yield Figure(f"{work}, tactics of the offence", str(len(load_model(out).offence.tactics)))
    if most_gb:
        yield fits(f"{work}, memory", cost.peak_gb, most_gb)
