"""The page for athlete profiles: upload, prepare, compare, place an athlete, download."""

import streamlit as st

from backcourt_offline.profiles import (
    Assignment,
    Athletes,
    Comparison,
    Profile,
    compare,
    read_athletes,
    report,
    tables,
)
from backcourt_offline.profiles.comparison import MAX_ASKED_K
from backcourt_offline.profiles.profile import figure
from backcourt_offline.profiles.summary import profile_json
from backcourt_offline.reports.spreadsheet import write_csv
from backcourt_offline.workbench import files
from backcourt_offline.workbench.screen import Screen, as_written

METHODS = {"Compare 18 ways": "compare", "Real players as centres": "guards"}
INPUTS_PER_ROW = 4


def show_profiles() -> None:
    """Draw the page."""
    st.title("Athlete profiles")
    uploads = st.sidebar.file_uploader("Table or tracked match", accept_multiple_files=True)
    reading = files.reading_options()
    if not uploads:
        st.write(
            "Find the types in a group of athletes, and see where a new one belongs.\n\n"
            "Upload a table with one row for each athlete (CSV, Excel or Parquet), or the files of "
            "a tracked match. Nothing leaves this computer."
        )
        return
    source = files.upload_key(uploads, reading)
    table = files.remembered(
        "athletes",
        source,
        lambda: files.read_uploads(uploads, lambda path: read_athletes(path, **reading)),
    )
    comparison = _compared(table, source)
    if comparison is None:
        st.info("Choose at least one feature.")
        return
    profile = _chosen(comparison)
    report.add_overview(Screen("overview"), profile)

    types, compared, own, everyone = st.tabs(["Types", "Comparison", "Your values", "Download"])
    with own:
        assignment = _entered(profile, source)
        if assignment:
            report.add_assignment(Screen("assignment"), profile, assignment)
    with types:
        report.add_types(Screen("types"), profile, assignment)
    with compared:
        report.add_comparison(Screen("comparison"), profile)
    with everyone:
        _show_data(profile, assignment)


def _compared(table: Athletes, source: str) -> Comparison | None:
    with st.sidebar:
        features = st.multiselect(
            "Features", table.features, table.usual_features, key=f"features {source}"
        )
        missing = st.radio("Missing values", ("Fill them", "Leave the athlete out"))
        with_zeros = [name for name in table.features if 0 in table.values[:, table.column(name)]]
        zeros = st.multiselect("A zero means missing in", with_zeros, key=f"zeros {source}")
        method = METHODS[st.selectbox("Method", list(METHODS))]
        k = st.number_input("Clusters", 1, MAX_ASKED_K, None, placeholder="Automatic")
    if table.features and not features:
        return None

    def work() -> Comparison:
        drop = missing != "Fill them"
        athletes = table.select(features, zero_is_missing=zeros, drop_incomplete=drop)
        return compare(athletes, method=method, k=k)

    return files.remembered("comparison", repr((source, features, missing, zeros, method, k)), work)


def _chosen(comparison: Comparison) -> Profile:
    candidates = {f"{c.algorithm} after {c.preparation}": c for c in comparison.candidates}
    name = st.sidebar.selectbox("Clustering shown", ["Recommended", *candidates])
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
                placeholder=figure(profile.mean[at]),
                key=f"value {source} {feature}",
            )
            if value is not None:
                values[feature] = value
        st.form_submit_button("Find the cluster", type="primary")
    return profile.assign(values) if values else None


def _show_data(profile: Profile, assignment: Assignment | None) -> None:
    grid = tables.athlete_table(profile)
    with st.container(horizontal=True):
        files.offer("Download clusters (CSV)", "profiles.csv", lambda path: write_csv(path, *grid))
        files.offer(
            "Download report (HTML)",
            "profiles.html",
            lambda path: report.profile_report(profile, assignment).write(path),
        )
        files.offer(
            "Download everything (JSON)",
            "profiles.json",
            lambda path: path.write_bytes(profile_json(profile, assignment)),
        )
    st.dataframe(dict(zip(grid.columns, zip(*grid.rows, strict=True), strict=True)), height=480)
