"""The page for teamwork: matches or event tables in, the report of `passes` or `teamwork` out."""

import streamlit as st

from backcourt_offline.teamwork.coach import Wishes
from backcourt_offline.teamwork.passes import study_passes
from backcourt_offline.teamwork.passes_report import passes_report
from backcourt_offline.teamwork.season import Season
from backcourt_offline.teamwork.sources import read_season
from backcourt_offline.teamwork.study import study_teamwork
from backcourt_offline.teamwork.study_report import teamwork_report
from backcourt_offline.workbench import files
from backcourt_offline.workbench.screen import show_report


def show_teamwork() -> None:
    """Draw the page."""
    st.title("Teamwork")
    uploads = st.sidebar.file_uploader("Events or tracked match", accept_multiple_files=True)
    reading = files.reading_options()
    if not uploads:
        st.write(
            "See who plays well together, what goes with results, and the best line-up.\n\n"
            "Upload the files of a tracked match, or a season's tables of events and results."
        )
        return
    source = files.upload_key(uploads, reading)
    season = files.remembered(
        "season",
        source,
        lambda: files.read_uploads(uploads, lambda path: read_season([path], **reading)),
    )
    team = st.sidebar.selectbox("Team", season.teams)
    played = season.events.filter(team=team)["match"].unique(maintain_order=True).to_list()
    matches = st.sidebar.multiselect("Matches", played, placeholder="All")
    season, key = season.of_matches(matches), repr((source, team, matches))

    views = {"Pass network": _passes, "Line-up and results": _line_up}
    page = views[st.sidebar.radio("Show", list(views))](season, team, key)
    files.offer(
        "Download report (HTML)", "teamwork.html", lambda path: path.write_text(page, "utf-8")
    )
    show_report(page)


def _passes(season: Season, team: str, key: str) -> str:
    threshold = st.sidebar.slider("Draw links from this share of the strongest", 0.0, 1.0, 0.15)
    return files.remembered(
        "passes report",
        (key, threshold),
        lambda: passes_report(season, study_passes(season, [team]), threshold).render(),
    )


def _line_up(season: Season, team: str, key: str) -> str:
    players = season.events.filter(team=team)["player"].drop_nulls().unique().sort().to_list()
    with st.sidebar:
        formation = st.text_input("Formation", placeholder="Such as 3-3, or 4-4-2") or None
        pins, without = (
            st.multiselect(label, players, format_func=lambda player: season.name(team, player))
            for label in ("Must play", "Cannot play")
        )
    wishes = Wishes(formation, pins=tuple(pins), without=tuple(without))
    return files.remembered(
        "teamwork report",
        (key, wishes),
        lambda: teamwork_report(season.game, study_teamwork(season, team, wishes)).render(),
    )
