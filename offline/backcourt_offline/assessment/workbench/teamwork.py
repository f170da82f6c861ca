"""The page for teamwork: matches or event tables in, the report of `passes` or `teamwork` out."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from backcourt_offline.assessment.passes.report import passes_report
from backcourt_offline.assessment.passes.study import study_passes
from backcourt_offline.assessment.seasons.reading import read_season
from backcourt_offline.assessment.seasons.results import only_match
from backcourt_offline.assessment.seasons.season import Season
from backcourt_offline.assessment.seasons.vendors import VENDORS
from backcourt_offline.assessment.teamwork.constraints import Constraints
from backcourt_offline.assessment.teamwork.position_scores import matches_played
from backcourt_offline.assessment.teamwork.report import teamwork_report
from backcourt_offline.assessment.teamwork.study import study_teamwork
from backcourt_offline.assessment.workbench import controls, files
from backcourt_offline.assessment.workbench.controls import LABELS, kept
from backcourt_offline.reports.app import show_document
from backcourt_offline.reports.document import Document
from backcourt_offline.reports.html import write_html

FILES = files.Uploader("teamwork files", "Events or tracked match")
FOLDERS = files.Uploader("teamwork folders", files.FOLDERS, takes_folders=True)
UPLOADERS = (FILES, FOLDERS)


def show_teamwork() -> None:
    """Draw the page."""
    st.title("Teamwork")
    season, source = _read([*FILES.files, *FOLDERS.files])
    if season is None:
        st.write(
            "See who plays well together, what goes with results, and the best line-up.\n\n"
            "Upload the files of a tracked match, the folders of several, or a season's tables "
            "of events and results."
        )
        return
    with st.sidebar:
        team = st.selectbox("Team", season.teams, **kept("team"))
        played = season.events.filter(team=team)["match"].unique(maintain_order=True).to_list()
        matches = st.multiselect("Matches", played, placeholder="All", **kept("matches of", team))
        views = {"Pass network": _passes, "Line-up and results": _line_up}
        view = views[st.radio("Show", list(views), **kept("teamwork view"))]
    report = view(season, team, matches, repr((source, team, matches)))
    files.download_button(
        "Download report (HTML)", "teamwork.html", lambda path: write_html(path, report)
    )
    show_document(report, key="teamwork")


def _read(uploads: Sequence[UploadedFile]) -> tuple[Season | None, str]:
    """Return the uploaded season, and a key that changes with it."""
    with st.sidebar.expander(controls.READING_OPTIONS):
        name = st.text_input(
            controls.MATCH_NAME, placeholder="As in its results", **kept("match name")
        )
        reading = controls.reading_options("teamwork")
        vendor = st.selectbox(
            LABELS["--vendor"], list(VENDORS), None, placeholder="None", **kept("vendor")
        )
        typed = st.text_area(LABELS["--weight"], placeholder="through ball=1.8", **kept("weights"))
    weights = [line for line in typed.splitlines() if line.strip()]

    def named_in_results(paths: list[Path]) -> str:
        tables = (table for path in paths for table in path.glob("*"))
        return next(filter(None, (only_match(table, reading["encoding"]) for table in tables)), "")

    def read() -> Season:
        # Single files have no folder to name their match, so a lone result is taken to be theirs.
        match = name or files.read_uploads(FILES.files, named_in_results)
        return files.read_uploads(
            uploads, lambda p: read_season(p, vendor=vendor, weights=weights, **reading), match
        )

    source = files.upload_key(uploads, reading, name, vendor, weights)
    return files.cached("season", source, read) if uploads else None, source


def _passes(season: Season, team: str, matches: list[str], key: str) -> Document:
    label = "Draw links from this share of the strongest"
    threshold = st.sidebar.slider(label, 0.0, 1.0, 0.15, **kept("threshold"))
    chosen = season.of_matches(matches)
    return files.cached(
        "passes report",
        (key, threshold),
        lambda: passes_report(chosen, study_passes(chosen, [team]), threshold),
    )


def _line_up(season: Season, team: str, matches: list[str], key: str) -> Document:
    # The choices are those of all matches, so that choosing other matches drops none of them.
    names = {player: season.name(team, player) for player in sorted(matches_played(season, team))}
    example = "4-4-2, or such as 4-3-3" if season.sport.name == "football" else "3-3, or 2-4"
    with st.sidebar:
        formation = st.text_input(
            "Formation", placeholder=example, **kept("formation", season.sport.name)
        )
        pins, without = (
            st.multiselect(label, list(names), format_func=names.__getitem__, **kept(label, team))
            for label in ("Must play", "Cannot play")
        )
    constraints = Constraints(formation or None, pins=tuple(pins), without=tuple(without))
    return files.cached(
        "teamwork report",
        (key, constraints),
        lambda: teamwork_report(
            season.sport, study_teamwork(season, team, constraints, only=matches)
        ),
    )
