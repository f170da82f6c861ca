"""The controls that the pages share, and errors that name them in place of command-line options."""

import re
from typing import Any

import streamlit as st

from backcourt_models.sport import SPORTS
from backcourt_offline.assessment.seasons.results import NAMING
from backcourt_stream.sources.matches import ReadOptions

ENCODINGS = ("utf-8", "windows-1252", "utf-16")
READING_OPTIONS = "Reading options"
MATCH_NAME = "Name of the match"
LABELS = {
    "--encoding": "Encoding of CSV files",
    "--sport": "Sport",
    "--units": "Unit of positions",
    "--origin": "Origin",
    "--y-axis": "The y axis points down",
    "--swap-axes": "The y axis runs along the court",
    "--vendor": "Vendor of the feeds",
    "--weight": "Weights of passes",
}
"""The control that stands for each option. All of them are under READING_OPTIONS."""
REWORDINGS = {
    NAMING: f"Type the match's id under “{MATCH_NAME}”",
    r"choose (one )?with --\w+": "remove all but one",
    r"events go after --events": "upload the positions too",
    r"\bpass --": "choose --",
    r"in this folder": "among the files",
    r"'[^' ]+=([\w-]+)'$": r"\1",
}
"""Advice that makes sense only on a command line, with what to do on a page."""


def kept(*key: object) -> dict[str, Any]:
    """Return the keywords with which a control keeps its value, even while it is not shown."""
    return {"key": " ".join(map(str, key)), "persist_state": "session"}


def reading_options(page: str) -> ReadOptions:
    """Ask for what files cannot say for themselves."""

    def choice(option: str, *choices: str, automatic: bool = False) -> Any:
        index = None if automatic else 0
        return st.selectbox(
            LABELS[option], choices, index, placeholder="Automatic", **kept(page, option)
        )

    def tick(option: str) -> bool:
        return st.checkbox(LABELS[option], **kept(page, option))

    sports = (*SPORTS, "football") if page == "teamwork" else tuple(SPORTS)
    options = ReadOptions(encoding=choice("--encoding", *ENCODINGS))
    if sport := choice("--sport", *sports, automatic=True):
        options["sport"] = sport
    return options | ReadOptions(
        units=choice("--units", "m", "ft", "cm", "mm"),
        origin=choice("--origin", "corner", "centre", automatic=True),
        y_axis="down" if tick("--y-axis") else "up",
        swap_axes=tick("--swap-axes"),
    )


def naming_controls(message: str) -> str:
    """Reword an error of the commands for someone who has only the page."""
    for pattern, words in REWORDINGS.items():
        message = re.sub(pattern, words, message)
    message, named = re.subn("|".join(LABELS), lambda option: f"“{LABELS[option[0]]}”", message)
    return f"{message} (see {READING_OPTIONS})" if named else message
