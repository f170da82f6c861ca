"""`backcourt analyze`."""

import sys
from itertools import chain

import typer

from backcourt.cli import options
from backcourt.cli.output import show

commands = typer.Typer()


@commands.command()
@options.reads_matches
def analyze(
    match: options.Match,
    reading: options.Reading,
    model: options.Model = None,
    json: options.Json = False,
) -> None:
    """Find the shots, tactics and passing groups of a recorded match."""
    from concurrent.futures import ThreadPoolExecutor

    from backcourt_models.records import BALL
    from backcourt_stream.sources.matches import iter_matches

    recordings = iter_matches(match, **reading)
    with ThreadPoolExecutor(1) as reader:  # loading the kernels takes as long as reading a match
        first = reader.submit(next, recordings, None)
        from backcourt_models.tactics.model_file import load_model
        from backcourt_offline import analysis
        from backcourt_offline.review.summary import match_summary

        tactics = load_model(model) if model else None
    for recording in chain(filter(None, [first.result()]), recordings):
        messages = analysis.analyze(recording, tactics)
        if json:
            analysis.write_json_lines(messages, sys.stdout.buffer)
        else:
            has_ball = any(track.team == BALL for track in recording.frames.tracks)
            show(match_summary(recording.start, messages, has_ball=has_ball))
