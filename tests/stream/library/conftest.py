import pytest

from backcourt_stream.runtime import serve
from tests.needs import TIMEOUT


@pytest.fixture(autouse=True)
def _verified_before_ready(monkeypatch):
    monkeypatch.setattr(serve, "VERIFY_AT_START_S", TIMEOUT)
