"""One run of `train`: from matches and archives to a model file, which it replaces with care."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from backcourt_models.errors import ModelError
from backcourt_models.model import TacticModel
from backcourt_models.model_file import check_writable, is_model, load_model, save_model
from backcourt_models.naming import is_named
from backcourt_models.sport import Sport, sport_named
from backcourt_offline.moves_archive import is_archive, is_kafka, read_active_model
from backcourt_offline.readers.matches import ReadOptions
from backcourt_offline.training.contest import Contest, retrain
from backcourt_offline.training.inheritance import check_previous, lost_names
from backcourt_offline.training.matches import read_moves
from backcourt_offline.training.sweep import Progress
from backcourt_offline.training.teams import read_aliases
from backcourt_offline.training.trainer import check_method, train

if TYPE_CHECKING:
    from backcourt_stream.topics import KafkaSettings


class Job(NamedTuple):
    """What is asked for."""

    sources: Sequence[Path]
    out: Path
    method: str = "default"
    previous: Path | None = None
    team: str | None = None
    aliases: Path | None = None
    force: bool = False
    kafka: "KafkaSettings | None" = None


class Trained(NamedTuple):
    """What came of it."""

    model: TacticModel
    """The current one, if the new one lost the contest."""
    written: bool
    lost_names: list[str]
    contest: Contest | None


def _current(job: Job, sport: Sport, *, archived: bool) -> TacticModel | None:
    """The model whose names are to be kept. In Kafka it has the names given on the pages."""
    in_place = job.previous is None or job.previous.resolve() == job.out.resolve()
    for source in filter(is_kafka, job.sources) if in_place else ():
        if active := read_active_model(source, kafka=job.kafka):
            return active
    if job.previous is not None or (archived and is_model(job.out)):
        return load_model(job.previous or job.out)
    with suppress(ModelError):  # a missing or damaged file has no names to lose
        old = load_model(job.out)
        tactics = (*old.offence.tactics, *old.defence.tactics)
        if old.sport == sport and any(is_named(each) or each.dismissed for each in tactics):
            return old
    return None


def run(job: Job, progress: Progress, **reading: Unpack[ReadOptions]) -> Trained:
    """Train, and write the model unless it would replace a better one that is in use.

    A model counts as in use if moves come from an archive, or if `out` is also `previous`.
    """
    sport = sport_named(reading.get("sport", "handball"))
    check_method(job.method)
    check_writable(job.out)
    archived = any(map(is_archive, job.sources))
    if (current := _current(job, sport, archived=archived)) is not None:
        check_previous(current, sport)
    encoding = reading.get("encoding", "utf-8")
    aliases = read_aliases(job.aliases, encoding) if job.aliases else None
    moves = read_moves(job.sources, progress, kafka=job.kafka, **reading)
    if archived and not all(move.simulated for move in moves):
        # A demo leaves its moves and its model behind. Neither says anything about real play.
        moves = [move for move in moves if not move.simulated]
        current = None if current is not None and current.simulated else current

    fit = partial(
        train,
        sport=sport,
        method=job.method,
        team=job.team or (current.team if current is not None and archived else None),
        aliases=aliases,
        previous=current,
        progress=progress,
    )
    in_place = job.previous is not None and job.previous.resolve() == job.out.resolve()
    if current is not None and (archived or in_place) and not job.force:
        model, contest = retrain(moves, current, fit)
    else:
        model, contest = fit(moves), None
    if written := contest is None or contest.replaces:
        save_model(model, job.out)
    return Trained(model, written, [] if current is None else lost_names(model, current), contest)
