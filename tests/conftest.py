import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.broker import Broker, BrokerError
from tests.needs import unavailable

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def pytest_configure(config):
    # Importing kafka-python makes one deprecated call for each of its protocol schemas.
    config.addinivalue_line("filterwarnings", "ignore:(read|open)_text is deprecated")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which may not be redistributed with the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("BACKCOURT_TEST_DATA", default))
    if not folder.is_dir():
        pytest.skip(f"no real data at {folder}")
    return folder


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    """The address of a real broker: BACKCOURT_TEST_KAFKA, or a node started for this run."""
    if address := os.environ.get("BACKCOURT_TEST_KAFKA"):
        yield address
        return
    try:
        broker = Broker(tmp_path_factory.mktemp("kafka"))
    except BrokerError as error:
        unavailable(str(error))
    with broker:
        yield broker.address
