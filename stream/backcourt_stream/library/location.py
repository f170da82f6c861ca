"""Where the data folder is, unless `--data` says otherwise."""

import os
from pathlib import Path


def state_folder(name: str) -> Path:
    """Return a folder for what a command keeps between its runs."""
    home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(home, "backcourt", name)


def default_folder() -> Path:
    """Return the data folder that is used without `--data`."""
    return state_folder("library")
