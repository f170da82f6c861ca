"""Reads a file within limits: its bytes, gzipped or not, a workbook's cells, or Parquet."""

import codecs
import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import fastexcel
import polars as pl

from backcourt_models.errors import InputError

HEAD_BYTES = 1 << 16
"""This much of a file's beginning is read to tell what it holds."""
MAX_WORKBOOK_BYTES = 1 << 30
"""The largest workbook, unpacked. A full sheet of a 23-column export is about 0.9 GB."""
MAX_CELLS = 30_000_000
"""The most cells of a sheet. Empty ones count, because each takes memory."""
MAX_ROWS = 40_000_000
"""About as many rows as the largest CSV file holds. A match has one million."""
MAX_PACKING = 100
"""A gzipped file may unpack to this many times its size. For an export it is about nine."""
CHUNK_BYTES = 8 << 20
"""This much is read at once, which keeps every core busy and lets the memory be reused."""
UTF8 = "utf-8"
GZIP = b"\x1f\x8b"
DAMAGE = (
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
    fastexcel.FastExcelError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
)


def codec_of(path: Path, encoding: str) -> str:
    """Return what `--encoding` says of this file: `NAME`, `FILE=NAME`, or a list of those."""
    entries = (entry.rpartition("=") for entry in encoding.split(","))
    names = {Path(file.strip()).name: name.strip() for file, _, name in entries}
    name = names.get(path.name) or names.get("") or UTF8
    try:
        "".encode(name)
    except LookupError:
        raise InputError(f"--encoding {name!r} is unknown: try windows-1252 or utf-16") from None
    return codecs.lookup(name).name.removesuffix("-sig")


def as_utf8(path: Path, chunks: Iterable[bytes], codec: str) -> Iterator[bytes]:
    """Yield text as polars takes it. Raises InputError if it is not in that encoding."""
    try:
        yield from (text.encode() for text in codecs.iterdecode(chunks, codec))
    except UnicodeError:
        raise wrong_encoding(path, codec) from None


def wrong_encoding(path: Path, codec: str = UTF8, likely: str = "windows-1252") -> InputError:
    """Describe text that is in another encoding than the one given."""
    return InputError(
        f"{path}: the text is not {codec.upper()}: save it as 'CSV UTF-8', or name its "
        f"encoding, as in --encoding '{path.name}={likely}'"
    )


def read_head(path: Path) -> bytes:
    """Return the beginning of a file, unpacked."""
    with _opened(path) as file:
        return file.read(HEAD_BYTES)


def read_chunks(path: Path, limit: int, offset: int = 0) -> Iterator[bytes]:
    """Yield a file from `offset` on, unpacked. Raises InputError past `limit` bytes."""
    with _opened(path) as file:
        size = path.stat().st_size
        file.seek(offset)
        while size <= limit and (chunk := file.read(CHUNK_BYTES)):
            size, stored = file.tell(), os.lseek(file.fileno(), 0, os.SEEK_CUR)
            if size > max(MAX_PACKING * stored, 1 << 20):
                raise InputError(
                    f"{path}: it unpacks to over {MAX_PACKING} times its size, the limit"
                )
            if size <= limit:
                yield chunk
    if size > limit:
        raise InputError(f"{path}: larger than the limit of {limit >> 20} MB")


def read_bytes(path: Path, limit: int) -> bytes:
    """Return a whole file, unpacked. Raises InputError past `limit` bytes."""
    return b"".join(read_chunks(path, limit))


def scan_parquet(path: Path) -> pl.LazyFrame:
    """Open a Parquet file. Raises InputError if it is damaged or has too many rows."""
    with naming_faults(path):
        rows = pl.scan_parquet(path, glob=False)
        if (count := rows.select(pl.len()).collect().item()) > MAX_ROWS:
            raise InputError(f"{path}: {count:,} rows; the limit is {MAX_ROWS:,}")
    return rows


def read_sheets(path: Path) -> dict[str, pl.DataFrame]:
    """Return an Excel workbook's visible sheets as text, row 1 first. Another zip file has none."""
    with naming_faults(path):
        with zipfile.ZipFile(path) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                return {}
            _check_size(path, archive)
        book = fastexcel.read_excel(path.read_bytes())
        sheets = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in book.sheet_names
        )
        return {sheet.name: sheet.to_polars() for sheet in sheets if sheet.visible == "visible"}


@contextmanager
def naming_faults(path: Path) -> Iterator[None]:
    """Turn what the libraries raise about a file into an InputError that names it."""
    try:
        yield
    except DAMAGE as error:
        cause = str(error).partition("\n")[0][:200]
        if "utf-8" in cause.lower():
            raise wrong_encoding(path) from None
        raise InputError(f"{path}: damaged, cut off or with a stray quote ({cause})") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


@contextmanager
def blaming(place: Path | str) -> Iterator[None]:
    """Put the name of a file, or of a place in it, before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None


def _check_size(path: Path, archive: zipfile.ZipFile) -> None:
    if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_WORKBOOK_BYTES >> 20} MB unpacked")
    for name in archive.namelist():
        with archive.open(name) as part:
            extent = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', part.read(4096))
        if extent:
            columns = sum((letter - 64) * 26**i for i, letter in enumerate(extent[1][::-1]))
            if columns * int(extent[2]) > MAX_CELLS:
                corner = (extent[1] + extent[2]).decode()
                raise InputError(
                    f"{path}: a sheet reaches {corner}; the limit is {MAX_CELLS:,} cells"
                )


@contextmanager
def _opened(path: Path) -> Iterator[io.BufferedIOBase]:
    with naming_faults(path), path.open("rb") as file:
        yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(GZIP) else file
