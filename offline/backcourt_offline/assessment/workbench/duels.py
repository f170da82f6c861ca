"""The page for duels: drills or matches in, the report of `duels` out."""

import streamlit as st

from backcourt_offline.assessment.duels import Assessment, assess, read_duels, read_marks, tables
from backcourt_offline.assessment.duels.fitting import Mark
from backcourt_offline.assessment.duels.report import duel_report
from backcourt_offline.assessment.workbench import controls, files
from backcourt_offline.reports.app import show_document
from backcourt_offline.reports.html import write_html
from backcourt_offline.reports.spreadsheet import write_csv

FILES = files.Uploader("duel files", "Drills or tracked match")
MARKS = files.Uploader("duel marks", "Marked moments, to fit thresholds to")
FOLDERS = files.Uploader("duel folders", files.FOLDERS, takes_folders=True)
UPLOADERS = (FILES, FOLDERS, MARKS)


def show_duels() -> None:
    """Draw the page."""
    st.title("One against one")
    with st.sidebar.expander(controls.READING_OPTIONS):
        reading = controls.reading_options("duels")
    uploads = [*FILES.files, *FOLDERS.files]
    if not uploads:
        st.write(
            "See how players take on a defender, and what their choices are worth.\n\n"
            "Upload a session's positions and drill sheet, the files of a tracked match, or the "
            "folders of several."
        )
        return
    patterns = st.sidebar.slider("Patterns", 2, 8, 3, **controls.kept("patterns"))
    source = files.upload_key(uploads, reading)
    found = files.cached(
        "duels", source, lambda: files.read_uploads(uploads, lambda p: read_duels(p, **reading))
    )

    def marks() -> list[Mark]:
        """Read the latest file of marks, so that a corrected one replaces a refused one."""
        return files.read_uploads(
            MARKS.files[-1:], lambda paths: read_marks(paths[0], found.duels, reading["encoding"])
        )

    def assessed() -> Assessment:
        marked = marks() if MARKS.files else ()
        return assess(found.duels, marks=marked, patterns=patterns, left_out=found.left_out)

    key = files.upload_key(MARKS.files, source, patterns)
    assessment = files.cached("duel assessment", key, assessed)
    report = duel_report(assessment, with_list=True)
    with st.container(horizontal=True):
        files.download_button(
            "Download duels (CSV)",
            "duels.csv",
            lambda path: write_csv(path, *tables.duel_table(assessment)),
        )
        files.download_button(
            "Download report (HTML)", "duels.html", lambda path: write_html(path, report)
        )
    show_document(report, key="duels")
