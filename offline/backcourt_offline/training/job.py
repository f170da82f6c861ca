"""One run of `train`: from matches and archives to a model file, which it replaces with care."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Unpack

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import InputError, ModelError
from backcourt_models.sport import Sport, sport_named
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.model_file import check_writable, is_model, load_model, save_model
from backcourt_models.tactics.naming import is_named, rename
from backcourt_models.tactics.play_update import known_plays, with_update
from backcourt_models.tactics.spelling import name_key
from backcourt_offline.analysis import Cut
from backcourt_offline.review.analyzed_match import analyze_matches
from backcourt_offline.review.selection import FromLibrary
from backcourt_offline.review.timeline import parse_offsets
from backcourt_offline.training import sportscode
from backcourt_offline.training.archives import is_archive, is_kafka, read_active_model
from backcourt_offline.training.challenger import Challenge, retrain
from backcourt_offline.training.examples import Examples, read_examples
from backcourt_offline.training.label_matching import check_previous, lost_names, match_labels
from backcourt_offline.training.marked import keep_examples, marked_in, without_examples
from backcourt_offline.training.matches import kept_cuts, read_cuts
from backcourt_offline.training.play_trainer import PlayTrainer
from backcourt_offline.training.rejections import with_rejections
from backcourt_offline.training.sweep import Progress
from backcourt_offline.training.teams import Aliases, cuts_of, read_aliases, with_aliases
from backcourt_offline.training.trainer import check_method, train
from backcourt_stream.library.backlog import own_model
from backcourt_stream.library.examples import Marked, shows
from backcourt_stream.library.library import Library
from backcourt_stream.library.schema import DATABASE
from backcourt_stream.library.search import Filters
from backcourt_stream.sources.matches import ReadOptions
from backcourt_stream.sources.tables.cells import spelling_key

if TYPE_CHECKING:
    from backcourt_stream.kafka.topics import KafkaSettings


class Job(NamedTuple):
    """The options of one run of `train`."""

    sources: Sequence[Path]
    out: Path
    method: str = "default"
    previous: Path | None = None
    team: str | None = None
    aliases: Path | None = None
    force: bool = False
    kafka: KafkaSettings | None = None
    examples: Path | None = None
    filters: Filters | None = None
    """If given, the one source is a library, and these choose from it."""
    codes: Sequence[str] = ()
    """If the examples are Sportscode timelines, the codes that are plays."""
    offsets: Sequence[str] = ()
    """And the time of each throw-off in the video, as PERIOD=TIME."""


class Trained(NamedTuple):
    """The outcome of one run of `train`."""

    model: TacticModel
    """This is the current model if the new one scored worse."""
    written: bool
    lost_names: list[str]
    challenge: Challenge | None


def _current(job: Job, sport: Sport, *, archived: bool) -> TacticModel | None:
    """The model whose names are to be kept. In Kafka it has the names given on the pages."""
    in_place = job.previous is None or job.previous.resolve() == job.out.resolve()
    for source in filter(is_kafka, job.sources) if in_place else ():
        if active := read_active_model(source, kafka=job.kafka):
            return active
    if job.previous is not None or (archived and is_model(job.out)):
        return load_model(job.previous or job.out)
    if own := _librarys_own(job, sport):
        return own
    with suppress(ModelError):  # a missing or damaged file has no names to lose
        old = load_model(job.out)
        tactics = (*old.offence.tactics, *old.defence.tactics)
        if old.sport == sport and any(is_named(each) or each.dismissed for each in tactics):
            return old
    return None


def _library(job: Job) -> Library | None:
    return next((Library(each) for each in job.sources if (each / DATABASE).is_file()), None)


def _librarys_own(job: Job, sport: Sport) -> TacticModel | None:
    """A new file from a whole library goes on from the library's model, which has the names."""
    if job.previous or job.filters or job.team or is_model(job.out):
        return None
    own = (library := _library(job)) and own_model(library)
    return own if own and (own.sport, own.method, own.team) == (sport, job.method, None) else None


def _attacks_of(team: str | None, cuts: Sequence[Cut], aliases: Aliases) -> list[AttackTracks]:
    if team is not None:
        team = aliases.get((None, spelling_key(team)), team)
        team, cuts = cuts_of(team, with_aliases(cuts, aliases))
    return [cut for cut in cuts if isinstance(cut, AttackTracks) and team in (None, cut.team)]


def _with_marked(
    given: Examples | None, marked: Sequence[Example], cuts: Sequence[Cut]
) -> Examples | None:
    """Add the library's examples, as far as the cuts show them and no table has their runs."""
    own = given.places if given else {}
    attacks = [cut for cut in cuts if isinstance(cut, AttackTracks)]
    places = {
        example: f"the example of {example.name!r} that was marked in {example.match}"
        for example in marked
        if not any(map(example.is_same_run, own)) and any(shows(a, example) for a in attacks)
    }
    return Examples(places | own) if places else given


def _examples(job: Job, path: Path, **reading: Unpack[ReadOptions]) -> Examples:
    """Read a table of examples, or timelines, whose times are those of their matches' videos."""
    if not (timelines := sportscode.timelines_at(path)):
        if job.codes or job.offsets:
            raise InputError(f"--code and --offset are for Sportscode XML, which {path} is not")
        return read_examples(path, reading.get("encoding", "utf-8"))
    if (offsets := parse_offsets(job.offsets)) and len(timelines) > 1:
        raise InputError("--offset is for one timeline: add the matches, and mark their videos")
    library = _library(job)
    filters, sport = job.filters or Filters(), reading.get("sport", "handball")

    def times_of(timeline: Path) -> sportscode.VideoTimes:
        if library is None:
            files = [each for each in job.sources if not (is_archive(each) or is_model(each))]
            return sportscode.video_times(
                timeline, analyze_matches(files, None, **reading), offsets
            )
        match = sportscode.match_of(timeline, {m.id: m.id for m in library.matches(filters)})
        if not offsets:
            return sportscode.marked_times(timeline, library, match)
        matches = FromLibrary(library, Filters(match=match), None, sport).matches()
        return sportscode.video_times(timeline, matches, offsets)

    return sportscode.read_timelines(timelines, job.codes, times_of)


def _with_later_edits(
    model: TacticModel, latest: TacticModel, news: Sequence[Example], library: Library | None
) -> TacticModel:
    """Take the names from the model that is in use now, except for plays that were just taught.

    A play that was taught on the page meanwhile is taught to this model too.
    """
    if library and model.has_plays("offence"):
        later = (each for each in latest.examples if not any(map(each.is_same_run, model.examples)))
        for name in sorted({example.name for example in later}):
            model = with_update(model, PlayTrainer(library, known_plays(model), name).update())
    taught = {name_key(example.name) for example in news}
    matched = match_labels(model, latest)
    for own, inherited in zip(model.offence.tactics, matched.offence.tactics, strict=True):
        if name_key(own.name) in taught or (is_named(own) and inherited.inherited_key is None):
            matched = rename(matched, inherited.id, own.name)
    return matched


def run(job: Job, progress: Progress, **reading: Unpack[ReadOptions]) -> Trained:
    """Train, and write the model unless it would replace a better one that is in use.

    A model counts as in use if moves come from an archive, or if `out` is also `previous`. New
    examples and rejections always replace it, since a coach wants the model to know them.
    """
    sport = sport_named(reading.get("sport", "handball"))
    check_method(job.method, with_examples=job.examples is not None)
    check_writable(job.out)
    archived = any(map(is_archive, job.sources))
    current = seen = _current(job, sport, archived=archived)
    if current is not None:
        check_previous(current, sport)
    encoding = reading.get("encoding", "utf-8")
    aliases = read_aliases(job.aliases, encoding) if job.aliases else None
    examples = _examples(job, job.examples, **reading) if job.examples else None
    if job.filters is None:
        cuts = read_cuts(job.sources, progress, kafka=job.kafka, **reading)
    else:
        cuts = kept_cuts(Library(job.sources[0]), job.filters, sport.name, both_sides=True)
    if archived and not all(cut.simulated for cut in cuts):
        # A demo leaves its moves and its model behind. Neither says anything about real play.
        cuts = [cut for cut in cuts if not cut.simulated]
        current = None if current is not None and current.simulated else current

    team = job.team or (current.team if current is not None and archived else None)
    library = _library(job) if job.method != "paper" else None
    attacks = _attacks_of(team, cuts, aliases or {}) if library else []
    marked = marked_in(library, current, attacks) if library else Marked([], [], [])
    learned = current.examples if current else ()
    news = [each for each in marked.examples if not any(map(each.is_same_run, learned))]
    news += examples.places if examples else ()
    previous = current and without_examples(current, marked)

    def fit(some: Sequence[Cut]) -> TacticModel:
        model = train(
            some,
            sport=sport,
            method=job.method,
            team=team,
            aliases=aliases,
            examples=_with_marked(examples, marked.examples, some),
            previous=previous,
            progress=progress,
        )
        return with_rejections(model, marked.rejections, attacks)

    in_place = job.previous is not None and job.previous.resolve() == job.out.resolve()
    if (
        current is not None
        and (archived or in_place)
        and not (job.force or news or _librarys_own(job, sport))
        and with_rejections(previous or current, marked.rejections, attacks) is current
    ):
        model, challenge = retrain(cuts, current, fit)
    else:
        model, challenge = fit(cuts), None
    if written := challenge is None or challenge.replaces:
        # A coach may have edited the playbook meanwhile, and may do so again while this runs.
        while (latest := _current(job, sport, archived=archived)) and not (
            seen and latest.hash == seen.hash
        ):
            if latest.simulated and not model.simulated:
                break
            model = _with_later_edits(model, latest, news, library)
            current = seen = latest
        save_model(model, job.out)
    if library and examples and job.codes:
        keep_examples(library, examples.places, model)
    return Trained(model, written, [] if current is None else lost_names(model, current), challenge)
