"""The club's library: `add`, `matches`, `attacks`, `remove` and `backup`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option
from backcourt.cli.output import show

if TYPE_CHECKING:
    from backcourt_stream.library.search import Filters

commands = typer.Typer()


@commands.command()
@options.reads_matches
def add(
    reading: options.Reading,
    matches: options.MatchesOrLibrary = None,
    model: options.ModelOrLibrary = None,
    data: options.Data = None,
    aliases: Annotated[
        Path | None, option("aliases", "A table of alias and name, for clubs and players.")
    ] = None,
) -> None:
    """Put matches into the library. Without any, analyze its own matches again."""
    from backcourt_models.errors import InputError
    from backcourt_models.tactics.model_file import load_model
    from backcourt_offline import adding
    from backcourt_offline.names import listed
    from backcourt_offline.review.listing import added_in_words
    from backcourt_stream.library.library import Library

    tactics, failed = load_model(model) if model else None, []
    for done, total, added in adding.add(Library(data), matches, tactics, aliases, **reading):
        typer.echo(f"[{done}/{total}] {added_in_words(added)}", err=added.match is None)
        failed += [added.source] * (added.match is None)
    if failed:
        raise InputError(f"not added: {listed(failed)}")


@commands.command()
@options.takes_filters
def matches(filters: Filters, data: options.Data = None, json: options.Json = False) -> None:
    """List the library's matches, oldest first."""
    from backcourt_stream.library.library import Library

    library = Library(data)
    found = library.matches(filters)
    if filters.on_attacks:
        with_one = {attack.match for attack in library.attacks(filters)}
        found = [match for match in found if match.id in with_one]
    if json:
        _print_lines(found)
    else:
        from backcourt_offline.review.listing import match_list

        show(match_list(found))


@commands.command()
@options.takes_filters
def attacks(
    filters: Filters,
    data: options.Data = None,
    like: Annotated[
        str | None, option("like", "An attack's id: list the 20 that are most like it.")
    ] = None,
    json: options.Json = False,
) -> None:
    """List the library's attacks, or those most like one."""
    from backcourt_stream.library.library import Library

    library = Library(data)
    found = library.attacks(filters) if like is None else library.like(like, filters)
    if json:
        _print_lines(found)
    else:
        from backcourt_offline.review.listing import attack_list

        show(attack_list(found))


@commands.command()
def remove(
    match: Annotated[str, typer.Argument(help="A match's id, as `matches` lists it.")],
    data: options.Data = None,
) -> None:
    """Delete a match from the library, with its tracks and corrections."""
    from backcourt_stream.library.library import Library

    Library(data).remove(match)
    typer.echo(f"Removed {match}.")


@commands.command()
def backup(
    out: Annotated[Path, option("out", "The file to write, which must be new.")],
    data: options.Data = None,
) -> None:
    """Copy the library to one file. This is safe while `serve` or `add` runs."""
    from backcourt_stream.library.library import Library

    Library(data).back_up(out)
    typer.echo(f"Wrote {out}. To restore it, put it into an empty folder as library.db.")


def _print_lines(items: Sequence[object]) -> None:
    import msgspec

    typer.echo(msgspec.json.Encoder().encode_lines(items), nl=False)
