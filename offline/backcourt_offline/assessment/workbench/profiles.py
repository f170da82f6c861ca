"""The page for athlete profiles: upload, prepare, compare, place an athlete, download."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from backcourt_models.errors import InputError
from backcourt_offline.assessment.profiles import (
    Assignment,
    Athletes,
    Comparison,
    Profile,
    compare,
    read_athletes,
    report,
    tables,
)
from backcourt_offline.assessment.profiles.comparison import MAX_ASKED_K
from backcourt_offline.assessment.profiles.export import profile_json
from backcourt_offline.assessment.profiles.profile import format_value
from backcourt_offline.assessment.workbench import controls, files
from backcourt_offline.assessment.workbench.controls import kept
from backcourt_offline.reports.app import as_written, show_document
from backcourt_offline.reports.document import Document
from backcourt_offline.reports.html import write_html
from backcourt_offline.reports.spreadsheet import write_csv
from backcourt_stream.sources.matches import ReadOptions
from backcourt_stream.sources.positions.tables import POSITIONS
from backcourt_stream.sources.tables.table import find_header

METHODS = {"Compare 18 ways": "compare", "Real players as centres": "guards"}
INPUTS_PER_ROW = 4
FILES = files.Uploader("profile files", "Table or tracked match")
FOLDERS = files.Uploader("profile folders", files.FOLDERS, takes_folders=True)
UPLOADERS = (FILES, FOLDERS)


def show_profiles() -> None:
    """Draw the page."""
    st.title("Athlete profiles")
    with st.sidebar.expander(controls.READING_OPTIONS):
        reading = controls.reading_options("profiles")
    uploads = [*FILES.files, *FOLDERS.files]
    if not uploads:
        st.write(
            "Find the types in a group of athletes, and see where a new one belongs.\n\n"
            "Upload a table with one row for each athlete (CSV, Excel or Parquet), the files of "
            "a tracked match, or the folders of several. Nothing leaves this computer."
        )
        return
    source = files.upload_key(uploads, reading)
    table = files.cached("athletes", source, lambda: _read(reading))
    if len(uploads) > 1:
        st.caption(as_written(f"From {table.source}"))
    comparison = _compared(table, source)
    if comparison is None:
        st.info("Choose at least one feature.")
        return
    profile = _chosen(comparison)
    _show(report.add_overview, profile)

    types, compared, own, everyone = st.tabs(["Types", "Comparison", "Your values", "Download"])
    with own:
        assignment = _entered(profile, source)
        if assignment:
            _show(report.add_assignment, profile, assignment)
    with types:
        _show(report.add_types, profile, assignment)
    with compared:
        _show(report.add_comparison, profile)
    with everyone:
        _show_data(profile, assignment)


def _read(reading: ReadOptions) -> Athletes:
    """Read the tracked matches or, if there is none, the table that was uploaded last."""

    def is_tracking(paths: list[Path]) -> bool:
        try:
            return find_header(paths[0], POSITIONS, encoding=reading["encoding"]) is not None
        except InputError:  # if it is the latest upload, reading it will name the fault
            return False

    tracked = FOLDERS.files or any(files.read_uploads([one], is_tracking) for one in FILES.files)
    uploads = [*FILES.files, *FOLDERS.files] if tracked else FILES.files[-1:]
    return files.read_uploads(uploads, lambda paths: read_athletes(*paths, **reading))


def _show[*Arguments](add: Callable[[Document, *Arguments], None], *arguments: *Arguments) -> None:
    """Draw one part of the report."""
    part = Document()
    add(part, *arguments)
    show_document(part, key=add.__name__)


def _compared(table: Athletes, source: str) -> Comparison | None:
    with st.sidebar:
        features = st.multiselect(
            "Features", table.features, table.usual_features, **kept("features", source)
        )
        missing = st.radio("Missing values", ("Fill them", "Leave the athlete out"), **kept("gaps"))
        with_zeros = [name for name in table.features if 0 in table.values[:, table.column(name)]]
        zeros = st.multiselect("A zero means missing in", with_zeros, **kept("zeros", source))
        method = METHODS[st.selectbox("Method", list(METHODS), **kept("method"))]
        k = st.number_input("Clusters", 1, MAX_ASKED_K, None, placeholder="Automatic", **kept("k"))
    if table.features and not features:
        return None

    def work() -> Comparison:
        drop = missing != "Fill them"
        athletes = table.select(features, zero_is_missing=zeros, drop_incomplete=drop)
        return compare(athletes, method=method, k=k)

    return files.cached("comparison", repr((source, features, missing, zeros, method, k)), work)


def _chosen(comparison: Comparison) -> Profile:
    candidates = {f"{c.algorithm} after {c.preparation}": c for c in comparison.candidates}
    name = st.sidebar.selectbox(
        "Clustering shown", ["Recommended", *candidates], **kept("clustering")
    )
    return Profile(comparison, candidates.get(name))


def _entered(profile: Profile, source: str) -> Assignment | None:
    """Ask for a new athlete's values, and place him once there are any."""
    values = {}
    with st.form("athlete"):
        st.write("Enter what you know, in the table's units. The grey figures are its means.")
        for at, feature in enumerate(profile.athletes.features):
            if at % INPUTS_PER_ROW == 0:
                row = st.columns(INPUTS_PER_ROW)
            value = row[at % INPUTS_PER_ROW].number_input(
                as_written(feature),
                value=None,
                format="%g",
                placeholder=format_value(profile.mean[at]),
                **kept("value", source, feature),
            )
            if value is not None:
                values[feature] = value
        st.form_submit_button("Find the cluster", type="primary")
    return profile.assign(values) if values else None


def _show_data(profile: Profile, assignment: Assignment | None) -> None:
    grid = tables.athlete_table(profile)
    with st.container(horizontal=True):
        files.download_button(
            "Download clusters (CSV)", "profiles.csv", lambda path: write_csv(path, *grid)
        )
        files.download_button(
            "Download report (HTML)",
            "profiles.html",
            lambda path: write_html(path, report.profile_report(profile, assignment)),
        )
        files.download_button(
            "Download everything (JSON)",
            "profiles.json",
            lambda path: path.write_bytes(profile_json(profile, assignment)),
        )
    st.dataframe(dict(zip(grid.columns, zip(*grid.rows, strict=True), strict=True)), height=480)
