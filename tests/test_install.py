import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from typer.testing import CliRunner

from backcourt.cli import app
from tests.needs import TIMEOUT

ROOT = Path(__file__).parents[1]
PACKAGES = [
    "backcourt",
    "models/backcourt_models",
    "offline/backcourt_offline",
    "stream/backcourt_stream",
]


def test_the_wheel_holds_the_four_packages_whole_and_nothing_else(tmp_path):
    command = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        ROOT,
    ]
    subprocess.run(command, check=True, timeout=TIMEOUT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        held = {name for name in wheel.namelist() if ".dist-info/" not in name}

    sources = {
        path.relative_to((ROOT / package).parent).as_posix()
        for package in PACKAGES
        for path in (ROOT / package).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }
    assert held == sources
    assert {"backcourt_stream/pages/index.html", "backcourt_stream/pages/court.js"} <= held


def test_the_version_is_the_projects():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert CliRunner().invoke(app, ["--version"]).stdout == f"backcourt {declared}\n"
