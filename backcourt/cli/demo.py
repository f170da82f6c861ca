"""`demo`: the whole product on simulated play."""

import typer

from backcourt.cli.live import DEFAULT_PORT, Speed
from backcourt.cli.options import Port

commands = typer.Typer()


@commands.command()
def demo(port: Port = DEFAULT_PORT, speed: Speed = 1.0) -> None:
    """Train on a simulated match, then play others live on a web page."""
    from backcourt_offline.demo import demonstrating
    from backcourt_stream.runtime.lifetime import run_until_signalled

    run_until_signalled(
        demonstrating(port=port, speed=speed, report=typer.echo),
        lambda url: typer.echo(f"Open {url} in a browser. Ctrl-C stops the demo."),
    )
