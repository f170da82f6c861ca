"""`train` and `name`: from recorded matches to a model file, and the coach's words in it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from backcourt.cli import options
from backcourt.cli.options import option

commands = typer.Typer()


@commands.command()
@options.reads_matches
def train(
    matches: options.Matches,
    out: Annotated[Path, option("out", "The model file to write.")],
    reading: options.Reading,
    method: Annotated[str, option("method", "default, or paper: as published.")] = "default",
    previous: Annotated[
        Path | None, option("previous", "A model whose ids and names are to be kept.")
    ] = None,
    team: Annotated[str | None, option("team", "Train on this team's play alone.")] = None,
    aliases: Annotated[
        Path | None, option("aliases", "A table of alias and name, for clubs and players.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Find the tactics in recorded matches, and write them as one model file."""
    from backcourt_models.model_file import check_writable, load_model, save_model
    from backcourt_models.sport import sport_named
    from backcourt_offline import training
    from backcourt_offline.training.inheritance import check_previous, lost_names
    from backcourt_offline.training.matches import read_moves
    from backcourt_offline.training.progress import progress_on_stderr
    from backcourt_offline.training.summary import summary, training_report
    from backcourt_offline.training.teams import read_aliases

    played = sport_named(reading["sport"])
    training.check_method(method)
    check_writable(out)
    old = load_model(previous) if previous else None
    if old:
        check_previous(old, played)
    other_ids = read_aliases(aliases) if aliases else None
    with progress_on_stderr() as progress:
        model = training.train(
            read_moves(matches, progress, **reading),
            sport=played,
            method=method,
            team=team,
            aliases=other_ids,
            previous=old,
            progress=progress,
        )
    save_model(model, out)

    lost = lost_names(model, old) if old else []
    origin = ", trained on simulated play" if model.simulated else ""
    notes = [f"These matches do not show {name!r} often enough to keep it." for name in lost]
    notes.append(f"Wrote {out} (model {model.hash}{origin}).")
    _print({**summary(model), "lost_names": lost} if json else None, training_report(model), notes)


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
    from backcourt_offline.training.summary import summary, tactic_list

    if (tactic is None) != ((name, public, dismiss) == (None, None, None)):
        raise InputError(
            "give a tactic's id together with a name, --public, --dismiss or --restore"
        )
    named, notes = load_model(model), []
    if tactic is not None:
        if name is not None:
            named = naming.rename(named, tactic, name)
        if public is not None:
            named = naming.set_public_name(named, tactic, public)
        if dismiss is not None:
            named = naming.dismiss(named, tactic, dismiss)
        save_model(named, model)
        notes.append(f"Wrote {model} (model {named.hash}).")
    _print(summary(named) if json else None, tactic_list(named), notes)


def _print(data: dict[str, Any] | None, report: Iterable[object], notes: list[str]) -> None:
    from rich.console import Console

    console = Console(markup=False, highlight=False, emoji=False)
    if data is not None:
        console.print_json(data=data, indent=None, highlight=False)
        return
    for part in (*report, *notes):
        console.print(part, soft_wrap=isinstance(part, str))
