"""Follows files while they are written, and gives their new rows."""

import codecs
import logging
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import polars as pl

from backcourt_models.errors import InputError
from backcourt_stream.sources.ingest.json_lines import KEY, JsonLines
from backcourt_stream.sources.options import ReadOptions
from backcourt_stream.sources.positions.instants import RATE_FRAMES
from backcourt_stream.sources.positions.tables import (
    POSITIONS,
    sightings,
    tells_time_unit,
    time_unit,
)
from backcourt_stream.sources.tables.content import GZIP, UTF8, codec_of
from backcourt_stream.sources.tables.table import (
    HEAD_BYTES,
    PARQUET,
    TITLE_LINES,
    ZIP,
    Header,
    find_header,
    require_header,
)

PIECE_BYTES = 4 << 20
"""How much is read at once, which is also the longest line. It holds about a minute of play."""
MARK_BYTES = 4096
"""A file counts as the same while this much of its beginning, and of what was read last, is."""
HOPELESS_LINES = 20
"""If this many lines below the header are all unreadable, the fault is the file's."""
RATE_LINES, RATE_BYTES = 2000, 500_000
"""Times that have shown no rate within this many lines, or bytes of long lines, will show none."""

log = logging.getLogger(__name__)


class Tail:
    """One path, which may not exist yet, and may be rewritten or replaced at any time."""

    def __init__(self, path: Path, options: ReadOptions) -> None:
        self.path, self._options = path, options
        self._encoding = options.get("encoding", UTF8)
        self._file: BinaryIO | None = None
        self._begin()

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    @property
    def written_s(self) -> float:
        """When the file that has given rows was last written to, in Unix time."""
        assert self._file
        return os.fstat(self._file.fileno()).st_mtime

    def read(self, *, final: bool = False) -> pl.DataFrame | None:
        """Return the sightings in the next whole lines, in the file's order, or None for no news.

        With `final`, a last line needs no line ending. Unreadable lines are logged and passed
        over. Raises InputError if the file is not a table of positions.
        """
        # A replaced file is read to its end first, through the handle that is still open.
        rows = self._next_rows(final)
        if rows is None and self._reopen():
            return self._next_rows(final)
        return rows

    def _begin(self) -> None:
        self._header: Header | JsonLines | None = None
        self._head = self._last = b""
        self._unparsed = b""
        """What has been read since the last line that was parsed, as UTF-8."""
        self._decoder: codecs.IncrementalDecoder | None = None
        self._offset = self._line = self._bad_lines = 0
        self._readable = self._timed = False
        self._unit_ms: float | None = None

    def _reopen(self) -> bool:
        try:
            if self._file and os.path.samestat(os.fstat(self._file.fileno()), self.path.stat()):
                return False
            file = self.path.open("rb", buffering=0)
        except FileNotFoundError:
            return False
        self.close()
        self._file = file
        return True

    def _at(self, offset: int, size: int) -> bytes:
        assert self._file
        self._file.seek(offset)
        return self._file.read(size)

    def _next_rows(self, final: bool) -> pl.DataFrame | None:
        if self._file is None:
            return None
        # A file that is being written again, with the same content so far, is only waited for.
        if not (
            self._head.startswith(self._at(0, len(self._head)))
            and self._last.startswith(self._at(self._offset - len(self._last), len(self._last)))
        ):
            self._begin()
        header = self._header or self._find_header(final)
        if header is None:
            return None
        piece = self._unparsed = self._unparsed + self._read_on()
        newline = header.newline.encode()
        lines = piece[: piece.rfind(newline) + 1]
        if not lines and len(piece) >= PIECE_BYTES:
            raise InputError(f"{self.path}, line {self._line}: over {PIECE_BYTES >> 20} MB long")
        if not lines and final and piece.strip():
            if isinstance(header, JsonLines) or _is_whole(header, piece):
                lines = piece
            else:
                log.warning("%s: the last row is cut off, and left out", self.path)
        if not lines:
            return None
        if not self._timed:
            last_chance = final or lines.count(newline) >= RATE_LINES or len(lines) >= RATE_BYTES
            self._timed = (
                self._time(header, lines, 1 if last_chance else RATE_FRAMES) or last_chance
            )
            if not self._timed:
                return None
        parts = list(self._parse(header, lines, self._line))
        self._unparsed = piece[len(lines) :]
        self._line += lines.count(newline)
        return pl.concat(parts, how="diagonal") if parts else pl.DataFrame()

    def _read_on(self) -> bytes:
        """Read the next piece of the file, as UTF-8."""
        if not (data := self._at(self._offset, PIECE_BYTES)):
            return b""
        self._offset += len(data)
        self._last = (self._last + data[-MARK_BYTES:])[-MARK_BYTES:]
        if len(self._head) < MARK_BYTES:
            self._head = self._at(0, min(self._offset, MARK_BYTES))
        return self._decoder.decode(data).encode() if self._decoder else data

    def _find_header(self, final: bool) -> Header | JsonLines | None:
        head = self._at(0, HEAD_BYTES)
        if head.startswith((PARQUET, ZIP, GZIP)):
            raise InputError(f"{self.path}: only plain CSV can be followed; `replay` plays this")
        if not head or self._reopen():
            return None
        header: Header | JsonLines | None = find_header(
            self.path, POSITIONS, encoding=self._encoding
        )
        codec = codec_of(self.path, self._encoding)
        if header is None and KEY.search(text := head.decode(codec, "replace")):
            header = JsonLines(self.path, codec, "\r" if "}\r{" in text else "\n")
        elif header is None and (
            final or len(head) == HEAD_BYTES or len(head.splitlines()) > TITLE_LINES
        ):
            header = require_header(self.path, POSITIONS, encoding=self._encoding)
        # Until something follows it, the header itself may be half written.
        if header is None or header.offset >= len(head):
            return None
        self._header, self._offset, self._line = header, header.offset, header.line + 1
        self._head = head[: header.offset]
        if header.codec != UTF8:
            self._decoder = codecs.getincrementaldecoder(header.codec)("replace")
            self._decoder.decode(self._head)  # It may begin with a byte-order mark.
        return header

    def _time(self, header: Header | JsonLines, lines: bytes, fewest_waits: int) -> bool:
        """Settle the unit of the times, if the lines that are readable show it."""
        try:
            table = header.parse(lines, self._line)
            self._unit_ms = time_unit(table, fewest_waits)
        except InputError:
            cut = _middle(lines, header.newline.encode())
            halves = (lines[:cut], lines[cut:]) if cut else ()
            return any(self._time(header, half, fewest_waits) for half in halves)
        return self._unit_ms is not None or tells_time_unit(table)

    def _parse(
        self, header: Header | JsonLines, lines: bytes, first_line: int
    ) -> Iterator[pl.DataFrame]:
        """Parse lines. If that fails, halve them until the unreadable ones can be left out."""
        try:
            rows = sightings(header.parse(lines, first_line), self._unit_ms, **self._options)
        except InputError as error:
            newline = header.newline.encode()
            if cut := _middle(lines, newline):
                yield from self._parse(header, lines[:cut], first_line)
                yield from self._parse(
                    header, lines[cut:], first_line + lines.count(newline, 0, cut)
                )
                return
            self._bad_lines += 1
            if self._bad_lines >= HOPELESS_LINES and not self._readable:
                raise
            if self._bad_lines <= HOPELESS_LINES or self._bad_lines.bit_count() == 1:
                log.warning("%s; the row is left out (%d so far)", error, self._bad_lines)
        else:
            self._readable |= not rows.is_empty()
            yield rows.drop("line")


def _is_whole(header: Header, line: bytes) -> bool:
    return line.count(str(header.separator).encode()) + 1 >= len(header.cells)


def _middle(lines: bytes, newline: bytes) -> int:
    """Return where a line near the middle begins, or 0 if there is only one."""
    cut = lines.rfind(newline, 0, len(lines) // 2) + 1 or lines.find(newline) + 1
    return cut if cut < len(lines) else 0
