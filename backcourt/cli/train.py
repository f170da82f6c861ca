"""`train` and `name`: from recorded matches to a model file, and the coach's words in it."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from backcourt.cli import options
from backcourt.cli.connection import reaches_kafka
from backcourt.cli.options import option

if TYPE_CHECKING:
    from backcourt_stream.topics import KafkaSettings

commands = typer.Typer()


@commands.command()
@options.reads_matches
@reaches_kafka
def train(
    matches: Annotated[
        list[Path],
        typer.Argument(
            help="Matches, the data folder of a `serve`, kafka://ADDRESS, or model files."
        ),
    ],
    out: Annotated[Path, option("out", "The model file to write.")],
    reading: options.Reading,
    settings: "KafkaSettings",
    method: Annotated[str, option("method", "default, or paper: as published.")] = "default",
    previous: Annotated[
        Path | None, option("previous", "A model whose ids and names are to be kept.")
    ] = None,
    team: Annotated[str | None, option("team", "Train on this team's play alone.")] = None,
    aliases: Annotated[
        Path | None, option("aliases", "A table of alias and name, for clubs and players.")
    ] = None,
    force: Annotated[
        bool, option("force", "Replace the model in use, even by a worse one.")
    ] = False,
    json: options.Json = False,
) -> None:
    """Find the tactics in recorded matches, and write them as one model file."""
    import msgspec

    from backcourt_offline.training.job import Job, run
    from backcourt_offline.training.progress import progress_on_stderr
    from backcourt_offline.training.summary import summary, training_report

    job = Job(matches, out, method, previous, team, aliases, force, settings)
    with progress_on_stderr() as progress:
        model, written, lost, contest = run(job, progress, **reading)

    notes = [f"These matches do not show {name!r} often enough to keep it." for name in lost]
    origin = ", trained on simulated play" if model.simulated else ""
    why = f": {contest.reason}" if contest else ""
    if written:
        notes.append(f"Wrote {out} (model {model.hash}{origin}){why}.")
    else:
        notes.append(f"Kept model {model.hash} and did not write {out}{why}. --force overrides.")
    outcome = {"written": written, "lost_names": lost, "contest": msgspec.to_builtins(contest)}
    report = training_report(model) if written else ()
    _print(summary(model) | outcome if json else None, report, notes)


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
    json: options.Json = False,
) -> None:
    """List a model's tactics, or name or dismiss one."""
    from backcourt_models import naming
    from backcourt_models.errors import InputError
    from backcourt_models.model_file import load_model, save_model
    from backcourt_offline.training.summary import changed_tactics, summary, tactic_list

    if (tactic is None) != ((name, public, dismiss) == (None, None, None)):
        raise InputError(
            "give a tactic's id together with a name, --public, --dismiss or --restore"
        )
    named = before = load_model(model)
    if tactic is None:
        _print(summary(named) if json else None, tactic_list(named), [])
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
    _print(summary(named) if json else None, changed_tactics(named, before), [note])


def _print(data: dict[str, Any] | None, report: Iterable[object], notes: list[str]) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    if data is not None:
        console.print_json(data=data, indent=None, highlight=False)
        return
    for part in (*report, *notes):
        console.print(part, soft_wrap=isinstance(part, str))
