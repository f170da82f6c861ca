"""Measure Backcourt beside its baselines, and print one Markdown table: `make bench`."""

import argparse
import os
import signal
import sys
import tempfile
import time
import traceback
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from benchmarks.figures import Figure, table
from benchmarks.rig import ROOT, Rig

ROWS = {
    "distance": "paper_method",
    "sweep": "paper_method",
    "reading": "files",
    "analyze": "files",
    "alignment": "default_method",
    "analyzer": "analyzer",
    "long-match": "analyzer",
    "worker": "backlog",
    "catch-up": "backlog",
    "live": "live",
    "clients": "live",
    "start": "live",
    "first-run": "first_run",
    "training": "default_method",
}
"""Each row is the function of its name in that module. The longest come last."""
ON_REQUEST = {
    "circumstances": "circumstances",
    "commands": "commands",
    "league": "default_method",
    "findings": "findings",
    "library": "library",
    "tests": "first_run",
}
"""These take minutes each."""


def main() -> None:
    known = ROWS | ON_REQUEST
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"some of: {', '.join(known)}")
    parser.add_argument("--live-seconds", type=float, default=25, help="600 is the full run")
    parser.add_argument("--scale", type=float, default=1, help="a share of the inputs' size")
    options = parser.parse_args()
    if unknown := set(options.rows) - known.keys():
        parser.error(f"no such row: {', '.join(unknown)}")
    # Timed processes keep their bytecode, as an installed program does.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(ROOT / ".venv-bench/bytecode"))

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the broker is stopped
    figures, failed = [], False
    with tempfile.TemporaryDirectory(prefix="backcourt-bench-") as folder, ExitStack() as stack:
        rig = Rig(Path(folder), stack, options.scale, options.live_seconds)
        for name in options.rows or ROWS:
            began = time.monotonic()
            try:
                row = getattr(import_module(f"benchmarks.{known[name]}"), name.replace("-", "_"))
                for figure in row(rig):
                    print(figure, file=sys.stderr)
                    figures.append(figure)
            except KeyboardInterrupt:
                failed = True
                break
            except Exception:  # the other rows are still worth having
                traceback.print_exc()
                figures.append(Figure(name, "failed", met=False))
                failed = True
            print(f"{name}: {time.monotonic() - began:.0f} s", file=sys.stderr)
    print(table(figures))
    sys.exit(failed)


if __name__ == "__main__":
    main()
