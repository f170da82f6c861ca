"""Uploads and downloads. A file is on disk only while it is being read or written."""

import os
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple, cast

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from backcourt_models.errors import BackcourtError, InputError

MAX_NAME_BYTES = 200
"""The limit for an uploaded file's name. File systems allow 255."""
MAX_DEPTH = 4
"""The most parts of an uploaded path that are kept, counted from the file's name upwards."""
FOLDERS = "Or folders, one for each match"
UNNAMED = "match"


class Uploader(NamedTuple):
    """A control that takes any number of files, or of folders."""

    key: str
    label: str
    takes_folders: bool = False

    @property
    def files(self) -> list[UploadedFile]:
        """What has been uploaded to it, oldest first."""
        return list(st.session_state.get(self.key) or ())


def show_uploaders(shown: Sequence[Uploader], *, hidden: Sequence[Uploader]) -> None:
    """Draw a page's uploaders.

    Streamlit forgets the files of an uploader that is not drawn, so the other pages' uploaders
    are drawn too, out of sight.
    """
    st.html("<style>div:has(> .st-key-hidden), .st-key-hidden { display: none }</style>")
    for name, uploaders in (("shown", shown), ("hidden", hidden)):
        place = st.sidebar.container(key=name)
        for key, label, takes_folders in uploaders:
            if takes_folders:
                place.file_uploader(label, accept_multiple_files="directory", key=key)
            else:
                place.file_uploader(label, accept_multiple_files=True, key=key)


def cached[Result](name: str, key: Hashable, work: Callable[[], Result]) -> Result:
    """Keep a result until its key changes, for this browser tab only."""
    if name not in st.session_state or st.session_state[name][0] != key:
        with st.spinner("Working…"):
            st.session_state[name] = (key, work())
    return cast(Result, st.session_state[name][1])


def upload_key(uploads: Sequence[UploadedFile], *settings: object) -> str:
    """Return a key that changes whenever the files or the settings do."""
    return repr(([upload.file_id for upload in uploads], settings))


def read_uploads[Result](
    uploads: Sequence[UploadedFile], read: Callable[[list[Path]], Result], match: str = ""
) -> Result:
    """Save the uploads, and hand `read` the paths that a command would be given.

    Those are the uploaded folders, and one more with the single files, which is named `match`.
    One single file without a `match` is handed over as it is.
    """
    with TemporaryDirectory(prefix="backcourt-") as scratch:
        loose = Path(scratch, "files", _safe(match) or UNNAMED)
        folders = Path(scratch, "folders")
        for upload in uploads:
            parts = [_safe(part) or "upload" for part in upload.name.split("/")[-MAX_DEPTH:]]
            if any(part.startswith((".", "~$")) for part in upload.name.split("/")[1:]):
                continue  # a folder's hidden files
            path = (folders if len(parts) > 1 else loose).joinpath(*parts)
            if path.exists():
                raise InputError(
                    f"two files are named {'/'.join(parts)}: remove one or, if they are of "
                    f"different matches, upload them under “{FOLDERS}”"
                )
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(upload.getbuffer())
        single = list(loose.glob("*"))
        paths = [loose] if len(single) > 1 or (single and match) else single
        try:
            return read([*sorted(folders.glob("*")), *paths])
        except BackcourtError as error:  # the user knows the files by their names alone
            cause = str(error)
            for folder in (loose, loose.parent, folders):
                cause = cause.replace(f"{folder}{os.sep}", "")
            raise InputError(cause) from None


def _safe(name: str) -> str:
    """Make a name usable as one part of a path."""
    plain = name.translate(dict.fromkeys(map(ord, "/\\:"), "-") | {0: ""}).strip().lstrip(".")
    return plain.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").lstrip(".")


def download_button(label: str, name: str, write: Callable[[Path], object]) -> None:
    """Show a button that downloads what `write` writes, which runs only on a click."""

    def content() -> bytes:
        with TemporaryDirectory(prefix="backcourt-") as scratch:
            write(Path(scratch, name))
            return Path(scratch, name).read_bytes()

    st.download_button(label, content, name, on_click="ignore")
