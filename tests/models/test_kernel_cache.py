import os
import subprocess
import sys

import pytest

from tests.needs import TIMEOUT

PROGRAM = """
from backcourt_models.arrays import kernel

@kernel()
def double(number):
    return 2 * number

print(double(21), "loaded" if double.stats.cache_hits else "compiled")
"""


@pytest.fixture
def run(tmp_path):
    """Run an installation that cannot be written. A file in the cache's place stops root too."""
    (tmp_path / "program.py").write_text(PROGRAM)
    (tmp_path / "__pycache__").touch()
    unset = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    environment = {name: value for name, value in os.environ.items() if name not in unset}

    def run(home, stderr=subprocess.PIPE):
        return subprocess.run(
            [sys.executable, tmp_path / "program.py"],
            env=environment | {"HOME": str(tmp_path / home)},
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
            timeout=TIMEOUT,
        )

    return run


def test_a_read_only_installation_keeps_its_kernels_in_the_users_home(run):
    assert [run("home").stdout for _ in range(2)] == ["42 compiled\n", "42 loaded\n"]


def test_a_terminal_is_told_of_the_first_compilation_only(run):
    screen, terminal = os.openpty()
    for _ in range(2):
        run("home", terminal)
    assert os.read(screen, 1000).count(b"Compiling") == 1
    os.close(screen)
    os.close(terminal)


def test_with_nowhere_to_keep_them_kernels_still_run(run):
    done = run("program.py/home")

    assert done.stdout == "42 compiled\n"
    assert "NUMBA_CACHE_DIR" in done.stderr
