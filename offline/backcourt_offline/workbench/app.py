"""The workbench's pages, and what all of them do about an error."""

import streamlit as st

from backcourt_models.errors import BackcourtError
from backcourt_offline.workbench.duels import show_duels
from backcourt_offline.workbench.profiles import show_profiles
from backcourt_offline.workbench.screen import STYLE, as_written
from backcourt_offline.workbench.teamwork import show_teamwork


def show_workbench() -> None:
    """Draw the current page. Streamlit calls this again after every change."""
    st.set_page_config(page_title="Backcourt workbench", layout="wide")
    st.html(STYLE)
    pages = [
        st.Page(show_profiles, title="Profiles", url_path="profiles"),
        st.Page(show_duels, title="Duels", url_path="duels"),
        st.Page(show_teamwork, title="Teamwork", url_path="teamwork"),
    ]
    try:
        st.navigation(pages, position="top").run()
    except BackcourtError as error:
        st.error(as_written(str(error)))
