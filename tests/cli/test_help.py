"""`--help`, as a terminal of 80 columns shows it."""

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from backcourt.cli import JOBS, app

COMMANDS = get_command(app).commands


def shown(*command):
    result = CliRunner().invoke(app, [*command, "--help"], terminal_width=80)
    assert result.exit_code == 0
    assert max(map(len, result.stdout.splitlines())) <= 80
    return result.stdout


def test_every_command_stands_under_its_job():
    sections = dict(part.split(":\n", 1) for part in shown().split("\n\n") if ":\n" in part)
    assert list(sections) == [*JOBS, "Options"]
    assert "\n  ingest " in sections["Follow a match live"]
    listing = " ".join(shown().split())
    for name, command in COMMANDS.items():
        assert " ".join([name, *command.help.split()]) in listing


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_explained_in_whole_words(name):
    text = " ".join(shown(name).split())
    assert " ".join(COMMANDS[name].help.split()) in text
    for parameter in COMMANDS[name].params:
        assert parameter.opts[0] in text
        assert parameter.help in text
