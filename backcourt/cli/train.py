"""`train` and `name`: from recorded matches to a model file, and the coach's words in it."""

from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backcourt.cli import options
from backcourt.cli.connection import reaches_kafka
from backcourt.cli.options import option
from backcourt.cli.output import show

if TYPE_CHECKING:
    from backcourt_offline.reports.document import Document
    from backcourt_stream.kafka.topics import KafkaSettings
    from backcourt_stream.library.search import Filters

commands = typer.Typer()


@commands.command()
@options.reads_matches
@reaches_kafka
@options.takes_filters
def train(
    out: Annotated[Path, option("out", "The model file to write.")],
    reading: options.Reading,
    settings: KafkaSettings,
    filters: Filters,
    matches: Annotated[
        list[Path] | None,
        typer.Argument(
            help="Matches, a data folder, kafka://ADDRESS, or model files. Default: the library."
        ),
    ] = None,
    data: options.Data = None,
    method: Annotated[str, option("method", "default, or paper: as published.")] = "default",
    previous: Annotated[
        Path | None, option("previous", "A model whose ids and names are to be kept.")
    ] = None,
    aliases: Annotated[
        Path | None, option("aliases", "A table of alias and name, for clubs and players.")
    ] = None,
    examples: Annotated[
        Path | None,
        option(
            "examples",
            "Plays to teach: a table of match, start_ms, end_ms and name, a Sportscode XML "
            "timeline, or a folder of timelines.",
        ),
    ] = None,
    code: Annotated[
        list[str] | None, option("code", "A code of the timelines that is a play. Repeat it.")
    ] = None,
    offset: Annotated[
        list[str] | None,
        option("offset", "PERIOD=TIME: that throw-off's time in the timeline's video. Repeat it."),
    ] = None,
    force: Annotated[
        bool, option("force", "Replace the model in use, even by a worse one.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Find the tactics in recorded matches, and write them as one model file."""
    import msgspec

    from backcourt_offline.reports.document import Document
    from backcourt_offline.reports.overwriting import check_outputs
    from backcourt_offline.training.job import Job, run
    from backcourt_offline.training.progress import progress_on_stderr
    from backcourt_offline.training.summary import summary, training_report
    from backcourt_stream.library.library import Library

    job = Job(
        matches or [], out, method, previous, filters.team, aliases, force, settings, examples
    )._replace(codes=code or (), offsets=offset or ())
    if matches:
        options.refuse_filters(filters, "team")
    else:
        filters = filters.resolved((library := Library(data)).matches())
        check_outputs([library.path], out)
        chosen = filters if str(filters) else None  # all of it includes the matches still running
        job = job._replace(sources=[library.folder], team=filters.team, filters=chosen)
    with progress_on_stderr() as progress:
        model, written, lost, challenge = run(job, progress, **reading)

    notes = [f"These matches do not show {name!r} often enough to keep it." for name in lost]
    origin = ", trained on simulated play" if model.simulated else ""
    why = f": {challenge.reason}" if challenge else ""
    if written:
        notes.append(f"Wrote {out} (model {model.hash}{origin}){why}.")
    else:
        notes.append(f"Kept model {model.hash} and did not write {out}{why}. --force overrides.")
    outcome = {"written": written, "lost_names": lost, "contest": msgspec.to_builtins(challenge)}
    report = training_report(model) if written else Document()
    report.text(*notes)
    _show(report, summary(model) | outcome if json else None)
    if written and not matches:
        from backcourt_offline.adding import catch_up

        with progress_on_stderr() as progress:
            is_for_all = job.filters is None and method == "default"
            if not (is_for_all and catch_up(library, model, progress)):
                advice = f"`backcourt add --model {out}` gives this model to every match."
                typer.echo(advice, err=True)


@commands.command()
def name(
    model: Annotated[Path, typer.Argument(help="The model file, which is changed in place.")],
    tactic: Annotated[str | None, typer.Argument(help="A tactic's id, such as O3.")] = None,
    name: Annotated[
        str | None, typer.Argument(help="The club's name. Tactics with one name count as one.")
    ] = None,
    public: Annotated[str | None, option("public", "The name that a broadcast shows.")] = None,
    dismiss: Annotated[
        bool | None,
        typer.Option(
            "--dismiss/--restore", help="Call the tactic's moves noise, or stop doing so."
        ),
    ] = None,
    data: options.Data = None,
    json: options.Json = False,
) -> None:
    """List a model's tactics, or name or dismiss one."""
    from backcourt_models.errors import InputError
    from backcourt_models.tactics import naming
    from backcourt_models.tactics.model_file import load_model, save_model
    from backcourt_offline.adding import pass_on_names
    from backcourt_offline.training.progress import progress_on_stderr
    from backcourt_offline.training.summary import changed_tactics, summary, tactic_list
    from backcourt_stream.library.library import Library

    if (tactic is None) != ((name, public, dismiss) == (None, None, None)):
        raise InputError(
            "give a tactic's id together with a name, --public, --dismiss or --restore"
        )
    named = before = load_model(model)
    if tactic is None:
        _show(tactic_list(named), summary(named) if json else None)
        return
    if name is not None:
        named = naming.rename(named, tactic, name)
    if public is not None:
        named = naming.set_public_name(named, tactic, public)
    if dismiss is not None:
        named = naming.dismiss(named, tactic, dismiss)
    note = f"Nothing changed in {model} (model {named.hash})."
    if named.hash != before.hash:
        save_model(named, model)
        note = f"Wrote {model} (model {named.hash})."
    if name is not None and (others := naming.merged_with(named, tactic)):
        note = f"By this name it counts as one with {', '.join(others)}. {note}"
    report = changed_tactics(named, before)
    report.text(note)
    _show(report, summary(named) if json else None)
    with progress_on_stderr() as progress:
        pass_on_names(Library(data), named, progress)


def _show(report: Document, data: dict[str, Any] | None) -> None:
    show(report, json=None if data is None else dumps(data, ensure_ascii=False).encode())
