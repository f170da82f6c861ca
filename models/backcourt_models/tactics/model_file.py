"""The model as one file: a fixed header, then MessagePack. See docs/reference/model-file.md."""

import hashlib
import os
import struct
import tempfile
from pathlib import Path

import msgspec

from backcourt_models.errors import InputError, ModelError
from backcourt_models.files import write_whole
from backcourt_models.tactics.migration import migrate_model
from backcourt_models.tactics.model import HASH_DIGITS, TacticModel

MAGIC = b"Backcourt model\n"
VERSION = 2
MAX_BYTES = 2**30
"""Over two league seasons of 30,000 attacks, at 13 kB for an attack and its move."""

_HEADER = struct.Struct("<16sIQ32s")
"""MAGIC, the version, and the content's length and SHA-256."""


def encode_model(model: TacticModel) -> bytes:
    """The bytes of a model's file. Equal models give equal bytes."""
    content = msgspec.msgpack.encode(model)
    _check_size(_HEADER.size + len(content), "the model")
    return _HEADER.pack(MAGIC, VERSION, len(content), hashlib.sha256(content).digest()) + content


def decode_model(data: bytes, source: str = "the model", *, warm: bool = True) -> TacticModel:
    """Read a model. Raises ModelError, naming `source`, if it is not whole.

    A `warm` one is ready to recognise at once, which one that is only looked at need not be.
    """
    _check_size(len(data), source)
    if not data or not MAGIC.startswith(data[: len(MAGIC)]):
        raise ModelError(f"{source} is not a Backcourt model: `backcourt train` makes one")
    if len(data) < _HEADER.size:
        raise ModelError(f"{source} is truncated: it ends within its header")
    _, version, length, digest = _HEADER.unpack_from(data)
    if version > VERSION:
        raise ModelError(
            f"{source} has format {version}, and this Backcourt reads format {VERSION}: "
            "install a newer Backcourt, or train again"
        )
    content = memoryview(data)[_HEADER.size :]
    if len(content) < length:
        whole = _HEADER.size + length
        raise ModelError(f"{source} is truncated: it has {len(data):,} of its {whole:,} bytes")
    if not version or (length, digest) != (len(content), hashlib.sha256(content).digest()):
        raise ModelError(f"{source} is damaged: its content does not match its header")
    try:
        if version == 1:
            model = migrate_model(content, digest.hex()[:HASH_DIGITS])
        else:
            model = msgspec.msgpack.decode(content, type=TacticModel)
    except (ValueError, RecursionError) as error:
        raise ModelError(f"{source} is damaged: {error}") from None
    if warm:
        model.warm_up()
    return model


def is_model(path: Path) -> bool:
    """Whether a file begins as a model does."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def load_model(path: str | os.PathLike[str]) -> TacticModel:
    """Read a model file. Raises ModelError if it is missing, foreign, damaged or too new."""
    path = Path(path).expanduser()
    try:
        size = path.stat().st_size
        _check_size(size, str(path))
        with path.open("rb") as file:
            data = file.read(size or MAX_BYTES + 1)  # a pipe has no size
    except OSError as error:
        raise ModelError(f"cannot read the model {path}: {error.strerror}") from None
    return decode_model(data, str(path))


def save_model(model: TacticModel, path: str | os.PathLike[str]) -> None:
    """Write a model file, whole or not at all. Raises ModelError if that is not possible."""
    data, path = encode_model(model), Path(path).expanduser()
    check_writable(path)
    try:
        write_whole(path, data)
    except InputError as error:
        raise ModelError(str(error)) from None


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise the ModelError that `save_model` would, before there is any work to lose."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not _replaceable(target):
            raise ModelError(f"cannot write the model {path}: it exists and is not a model")
        tempfile.TemporaryFile(dir=target.parent).close()
    except OSError as error:
        raise ModelError(f"cannot write the model {path}: {error.strerror}") from None


def _replaceable(path: Path) -> bool:
    """Whether this is a model or empty: a slip of the hand must not overwrite a recording."""
    if not path.is_file():
        return False
    with path.open("r+b") as file:  # for writing, so that a read-only model is refused
        return MAGIC.startswith(file.read(len(MAGIC)))


def _check_size(size: int, source: str) -> None:
    if size > MAX_BYTES:
        raise ModelError(f"{source} is too large: {size:,} bytes, and the limit is {MAX_BYTES:,}")
