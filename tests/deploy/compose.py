"""The deployment's files, as the tools that use them read them."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import NamedTemporaryFile

import yaml

from tests.needs import TIMEOUT, unavailable

ROOT = Path(__file__).parents[2]
PROMETHEUS = ROOT / "deploy" / "prometheus"


def need(program):
    return shutil.which(program) or unavailable(f"there is no `{program}`")


def tool(program, *arguments, **options):
    command = [need(program), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT, **options)


def new_secrets(folder):
    subprocess.run([ROOT / "deploy" / "tokens.sh"], cwd=folder, check=True, timeout=TIMEOUT)
    return dict(line.split("=") for line in (folder / ".env").read_text().splitlines())


def configure(variables):
    """Run `docker-compose config` with these variables and no others."""
    with NamedTemporaryFile() as empty:
        files = ["--file", ROOT / "docker-compose.yml", "--env-file", empty.name]
        environment = {"PATH": os.environ["PATH"], **variables}
        return tool("docker-compose", *files, "--profile", "demo", "config", env=environment)


def services(variables):
    done = configure(variables)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


def alerts():
    (group,) = yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"]
    return {rule["alert"]: rule["expr"] for rule in group["rules"]}


def dashboard_queries():
    dashboard = json.loads((ROOT / "deploy/grafana/dashboards/backcourt.json").read_text())
    return [target["expr"] for panel in dashboard["panels"] for target in panel["targets"]]
