"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterable
from pathlib import Path

from backcourt_models.errors import InputError


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Replace a file in one step. Raises InputError, leaving the old one, if that fails."""
    pieces = [content] if isinstance(content, bytes) else content
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(b"".join(pieces))
            return
        file = draft.open("xb")
        try:
            with file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.writelines(pieces)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
