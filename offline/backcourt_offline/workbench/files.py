"""Uploads and downloads. A file is on disk only while it is being read or written."""

import os
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import TypeVar, cast

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from backcourt_models.errors import BackcourtError, InputError
from backcourt_models.sport import SPORTS
from backcourt_offline.readers import ReadOptions

Result = TypeVar("Result")

ENCODINGS = ("utf-8", "windows-1252", "utf-16")
MAX_NAME_BYTES = 200
"""Of an uploaded file's name. File systems allow 255."""


def reading_options() -> ReadOptions:
    """Ask for what files cannot say for themselves."""
    with st.sidebar.expander("Reading options"):
        return ReadOptions(
            encoding=st.selectbox("Encoding of CSV files", ENCODINGS),
            sport=st.selectbox("Sport of tracked matches", list(SPORTS)),
            units=st.selectbox("Unit of positions", ("m", "ft", "cm", "mm")),
            origin=st.selectbox("Origin", ("corner", "centre"), None, placeholder="Automatic"),
            y_axis="down" if st.checkbox("The y axis points down") else "up",
            swap_axes=st.checkbox("The y axis runs along the court"),
        )


def remembered(name: str, key: Hashable, work: Callable[[], Result]) -> Result:
    """Keep a result until its key changes, for this browser tab only."""
    if name not in st.session_state or st.session_state[name][0] != key:
        with st.spinner("Working…"):
            st.session_state[name] = (key, work())
    return cast(Result, st.session_state[name][1])


def upload_key(uploads: Sequence[UploadedFile], *settings: object) -> str:
    """What changes whenever the files or the settings do."""
    return repr(([upload.file_id for upload in uploads], settings))


def read_uploads(uploads: Sequence[UploadedFile], read: Callable[[Path], Result]) -> Result:
    """Hand a reader the one uploaded file, or a folder with all of them."""
    with TemporaryDirectory(prefix="backcourt-") as scratch:
        folder = Path(scratch, "uploads")
        folder.mkdir()
        for upload in uploads:
            name = PurePath(upload.name).name.lstrip(".").replace("\0", "") or "upload"
            path = folder / name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore")
            if path.exists():
                raise InputError(f"two files are named {name}: remove or rename one")
            path.write_bytes(upload.getbuffer())
        try:
            return read(path if len(uploads) == 1 else folder)
        except BackcourtError as error:  # the user knows the files by their names alone
            cause = str(error).replace(f"{folder}{os.sep}", "").replace(f"{scratch}{os.sep}", "")
            raise InputError(cause) from None


def offer(label: str, name: str, write: Callable[[Path], object]) -> None:
    """Show a button that downloads what `write` writes, which runs only on a click."""

    def content() -> bytes:
        with TemporaryDirectory(prefix="backcourt-") as scratch:
            write(Path(scratch, name))
            return Path(scratch, name).read_bytes()

    st.download_button(label, content, name, on_click="ignore")
