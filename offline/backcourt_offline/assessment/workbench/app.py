"""The workbench's pages, and how all of them show an error."""

import streamlit as st

from backcourt_models.errors import BackcourtError
from backcourt_offline.assessment.workbench import duels, profiles, teamwork
from backcourt_offline.assessment.workbench.controls import naming_controls
from backcourt_offline.assessment.workbench.files import show_uploaders
from backcourt_offline.reports.app import STYLE, as_written

PAGES = {
    "Profiles": (profiles.show_profiles, profiles.UPLOADERS),
    "Duels": (duels.show_duels, duels.UPLOADERS),
    "Teamwork": (teamwork.show_teamwork, teamwork.UPLOADERS),
}


def show_workbench() -> None:
    """Draw the current page. Streamlit calls this again after every change."""
    st.set_page_config(page_title="Backcourt workbench", layout="wide")
    st.html(STYLE)
    pages = [st.Page(show, title=name, url_path=name.lower()) for name, (show, _) in PAGES.items()]
    page = st.navigation(pages, position="top")
    others = [each for name, (_, own) in PAGES.items() if name != page.title for each in own]
    show_uploaders(PAGES[page.title][1], hidden=others)
    try:
        page.run()
    except BackcourtError as error:
        st.error(as_written(naming_controls(str(error))))
