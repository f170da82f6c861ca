"""The page for duels: drills or a match in, the report of `duels` out."""

from functools import partial

import streamlit as st

from backcourt_offline.duels import Assessment, assess, read_duels, read_marks, tables
from backcourt_offline.duels.report import duel_report
from backcourt_offline.reports.spreadsheet import write_csv
from backcourt_offline.workbench import files
from backcourt_offline.workbench.screen import show_report


def show_duels() -> None:
    """Draw the page."""
    st.title("One against one")
    uploads = st.sidebar.file_uploader("Drills or tracked match", accept_multiple_files=True)
    reading = files.reading_options()
    if not uploads:
        st.write(
            "See how players take on a defender, and what their choices are worth.\n\n"
            "Upload a session's positions and drill sheet, or the files of a tracked match."
        )
        return
    marked = st.sidebar.file_uploader("Marked moments, to fit thresholds to")
    sheets = [marked] if marked else []
    patterns = st.sidebar.slider("Patterns", 2, 8, 3)
    source = files.upload_key(uploads, reading)
    found = files.remembered(
        "duels",
        source,
        lambda: files.read_uploads(uploads, lambda path: read_duels([path], **reading)),
    )

    def work() -> tuple[Assessment, str]:
        read = partial(read_marks, duels=found.duels, encoding=reading["encoding"])
        marks = files.read_uploads(sheets, read) if sheets else ()
        assessment = assess(found.duels, marks=marks, patterns=patterns, left_out=found.left_out)
        return assessment, duel_report(assessment).render()

    assessment, page = files.remembered(
        "duel report", files.upload_key(sheets, source, patterns), work
    )
    with st.container(horizontal=True):
        files.offer(
            "Download duels (CSV)",
            "duels.csv",
            lambda path: write_csv(path, *tables.duel_table(assessment)),
        )
        files.offer(
            "Download report (HTML)", "duels.html", lambda path: path.write_text(page, "utf-8")
        )
    show_report(page)
