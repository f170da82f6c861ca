"""The data folder of a `serve`: its input, its checkpoint, its models and what it archives."""

import base64
import fcntl
import logging
import os
import struct
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec

from backcourt_models import move_archive
from backcourt_models.errors import InputError
from backcourt_models.files import write_whole
from backcourt_models.model import TacticModel
from backcourt_models.model_file import load_model, save_model
from backcourt_models.move_archive import ArchivedMove

MAGIC = b"Backcourt input 1\n"
SEGMENT_BYTES = 2**26
"""About one match."""
KEPT_SEGMENTS = 64
DEAD_LETTER_BYTES = 2**24
"""Past this the file is set aside, in place of the one that was set aside before."""
EXCERPT_BYTES = 4096

_ENTRY = struct.Struct("<?II")
"""Whether it is a decision, its length and its CRC-32."""
_LENGTH_BYTES = 4
"""Before each piece of a checkpoint."""

Bookmark = tuple[int, int]
"""A segment of the input, and a byte in it."""

log = logging.getLogger(__name__)


def usual_folder(port: int) -> Path | None:
    """Return where the server on a port keeps its data. One on any free port keeps none."""
    return state_folder(str(port)) if port else None


def state_folder(name: str) -> Path:
    """Return a folder for what a command keeps between its runs."""
    home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state"
    return Path(home, "backcourt", name)


@contextmanager
def holding(path: Path) -> Iterator["Folder"]:
    """Create a data folder or open it. Raises InputError if another process has it."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    for part in ("input", "models", move_archive.FOLDER):
        (path / part).mkdir(exist_ok=True)
    with (path / "lock").open("wb") as lock, ExitStack() as files:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another `serve` is using {path}: give another --data") from None
        for draft in path.rglob(f".{'[0-9a-f]' * 16}.part"):  # a crash leaves the one being written
            draft.unlink()
        yield Folder(path, files)


class Folder:
    """Call `entries` to its end before `append`."""

    def __init__(self, path: Path, files: ExitStack) -> None:
        self.path = path
        self._files = files

    def checkpoint(self) -> Iterator[bytes]:
        """Yield the checkpoint's pieces, if there is one."""
        if (path := self.path / "checkpoint").exists():
            with path.open("rb") as file:
                while length := file.read(_LENGTH_BYTES):
                    yield file.read(int.from_bytes(length, "little"))

    def entries(self, bookmark: Bookmark) -> Iterator[tuple[bool, bytes]]:
        """Yield the input from a bookmark on, and cut off an entry that a crash left unfinished."""
        segment, start = bookmark
        self._open(segment)
        with self._segment_path(segment).open("rb") as file:
            file.seek(end := max(start, len(MAGIC)))
            while len(header := file.read(_ENTRY.size)) == _ENTRY.size:
                decision, length, check = _ENTRY.unpack(header)
                if _crc(data := file.read(length)) != check:
                    break
                yield decision, data
                end = file.tell()
        if (excess := self._input.tell() - end) > 0:
            log.warning("dropped %d bytes from the unfinished end of %s", excess, file.name)
            self._input.truncate(end)
            self._input.seek(end)

    def append(self, data: bytes, *, decision: bool = False) -> None:
        """Hand an entry to the operating system, where it outlives this process."""
        self._input.write(_ENTRY.pack(decision, len(data), _crc(data)) + data)
        self._input.flush()

    def sync(self) -> None:
        """Make the input so far outlive the machine."""
        os.fsync(self._input.fileno())

    def bookmark(self) -> Bookmark:
        """Return where the next entry goes. A checkpoint with it must be saved before that one."""
        if self._input.tell() >= SEGMENT_BYTES:
            self._open(self._segment + 1)
        return self._segment, self._input.tell()

    def save_checkpoint(self, pieces: Iterable[bytes], models: Collection[str]) -> None:
        """Replace the checkpoint, then delete the oldest input and all models but these."""
        framed = (len(piece).to_bytes(_LENGTH_BYTES, "little") + piece for piece in pieces)
        write_whole(self.path / "checkpoint", framed)
        self._segment_path(self._segment - KEPT_SEGMENTS).unlink(missing_ok=True)
        for file in (self.path / "models").glob("*.model"):
            if file.stem not in models:
                file.unlink()

    def keep_model(self, model: TacticModel) -> None:
        save_model(model, self.path / "models" / f"{model.hash}.model")

    def model(self, hash: str) -> TacticModel:
        return load_model(self.path / "models" / f"{hash}.model")

    def archive(self, move: ArchivedMove) -> None:
        file = self.path / move_archive.FOLDER / move.path
        file.parent.mkdir(parents=True, exist_ok=True)
        write_whole(file, move_archive.encode_move(move))

    def bury(self, data: bytes, number: int, reason: str) -> None:
        """Note a skipped record as a line of JSON."""
        excerpt = base64.b64encode(data[:EXCERPT_BYTES]).decode()
        letter = {"v": 1, "record": number, "reason": reason, "bytes": len(data), "base64": excerpt}
        path = self.path / "dead-letters.jsonl"
        with path.open("ab") as file:
            file.write(msgspec.json.encode(letter) + b"\n")
            if file.tell() > DEAD_LETTER_BYTES:
                path.replace(path.with_stem("dead-letters.old"))

    def _segment_path(self, segment: int) -> Path:
        return self.path / "input" / f"{segment:08}.records"

    def _open(self, segment: int) -> None:
        self._files.close()
        self._segment = segment
        self._input = self._files.enter_context(self._segment_path(segment).open("ab"))
        if not self._input.tell():
            self._input.write(MAGIC)
            self._input.flush()


def _crc(data: bytes) -> int:
    return zlib.crc32(data, 1)  # not from 0, or the zeros that a power cut leaves would pass
