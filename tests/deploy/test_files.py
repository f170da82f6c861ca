"""What can be told of the deployment without running it."""

import re
import subprocess

import pytest

from tests.deploy.compose import PROMETHEUS, ROOT, alerts, configure, new_secrets, services, tool


@pytest.fixture
def secrets(tmp_path):
    return new_secrets(tmp_path)


def test_secrets_are_new_private_and_never_replaced(secrets, tmp_path):
    assert len(set(secrets.values())) == 4
    assert min(map(len, secrets.values())) >= 32
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0
    with pytest.raises(subprocess.CalledProcessError):
        new_secrets(tmp_path)
    assert secrets["GRAFANA_PASSWORD"] in (tmp_path / ".env").read_text()


def test_no_secret_has_a_default(secrets):
    uses = re.findall(r"\${(\w+)(..)", (ROOT / "docker-compose.yml").read_text())
    assert {use for use in uses if use[0] in secrets} == {(name, ":?") for name in secrets}
    done = configure({})
    assert done.returncode
    assert "deploy/tokens.sh" in done.stderr


def test_only_loopback_is_published_and_only_the_feed_has_the_clubs_tokens(secrets):
    for name, service in services(secrets).items():
        for port in service.get("ports", []):
            assert (port["host_ip"] if isinstance(port, dict) else port).startswith("127.0.0.1")
        for token in ("BACKCOURT_BENCH_TOKEN", "BACKCOURT_WRITE_TOKEN"):
            assert (secrets[token] in str(service)) == (name == "feed")


def test_the_image_has_no_root_user_and_the_broker_is_the_tested_one():
    assert re.findall(r"^USER (.*)", (ROOT / "deploy/Dockerfile").read_text(), re.M) == ["10001"]
    tested = re.search(
        r"kafka_2.13</artifactId>\s*<version>(.*)<", (ROOT / "tests/pom.xml").read_text()
    )
    assert f"image: apache/kafka:{tested[1]}\n" in (ROOT / "docker-compose.yml").read_text()


@pytest.mark.parametrize(
    "check",
    [
        "check config --syntax-only prometheus.yml",
        "check rules alerts.yml",
        "test rules alerts.test.yml",
    ],
)
def test_promtool_agrees(check):
    done = tool("promtool", *check.split(), cwd=PROMETHEUS)
    assert done.returncode == 0, done.stdout + done.stderr


def test_every_alert_is_tested_and_documented():
    for file in (PROMETHEUS / "alerts.test.yml", ROOT / "docs/how-to/deployment.md"):
        assert [name for name in alerts() if name not in file.read_text()] == []
