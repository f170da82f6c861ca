"""`video`: the file that shows a match of the library."""

from pathlib import Path
from typing import Annotated

import typer

from backcourt.cli import options
from backcourt.cli.options import option

commands = typer.Typer()


@commands.command()
def video(
    match: Annotated[str | None, typer.Argument(help="A match's id in the library.")] = None,
    file: Annotated[Path | None, typer.Argument(help="Its video, which is not copied.")] = None,
    data: options.Data = None,
    detach: Annotated[bool, option("detach", "Forget the match's video and its marks.")] = False,
) -> None:
    """Attach a video to a match. Without a file, list the videos and what is wrong with any."""
    from backcourt_stream.library import video as videos
    from backcourt_stream.library.library import Library

    library = Library(data)
    if detach and (file or not match):
        raise typer.BadParameter("--detach takes a match, and no file")
    if match and detach:
        videos.detach(library, match)
    elif match and file:
        videos.attach(library, match, file)
    ids = [match] if match else sorted(videos.videos(library))
    lines = [f"{id}: {videos.describe(library, id)}" for id in ids]
    typer.echo("\n".join(lines) or "No match has a video.")
