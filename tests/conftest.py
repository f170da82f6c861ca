import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from backcourt.cli import YOUNG_OBJECTS
from tests import sharing
from tests.broker import Broker, BrokerError
from tests.needs import unavailable

settings.register_profile("quick", max_examples=25, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

LONGEST = (
    "test_broker_loss",
    "test_failover",
    "test_as_processes",
    "test_command",
    "test_app",
    "test_default_method",
    "test_real_plays",
    "test_live_paths",
    "test_checkpoints",
    "test_feed_library",
    "test_teaching",
    "test_bench",
    "test_operations",
    "test_manual",
)
"""These files go first, so that no run ends with one process at work and the others idle."""


def pytest_configure(config):
    gc.set_threshold(YOUNG_OBJECTS)
    # Importing kafka-python makes one deprecated call for each of its protocol schemas.
    config.addinivalue_line("filterwarnings", "ignore:(read|open)_text is deprecated")
    if not hasattr(config, "workerinput"):  # xdist's workers inherit the variable
        folder = tempfile.TemporaryDirectory(prefix="backcourt-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ[sharing.FOLDER] = folder.name


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since tests with a broker or a browser often wait."""
    return os.process_cpu_count() + 1


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem not in LONGEST)


def pytest_collection_finish():
    gc.freeze()  # or each full collection would stall the servers in this process


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which may not be redistributed with the project."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("BACKCOURT_TEST_DATA", default))
    if not folder.is_dir():
        unavailable(f"no real data at {folder}")
    return folder


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    """A real Kafka node that was started for this run."""
    try:
        node = Broker(tmp_path_factory.mktemp("kafka"), secure=True)
    except BrokerError as error:
        unavailable(str(error))
    with node:
        yield node


@pytest.fixture(scope="session")
def kafka(request):
    """The address of a real broker: BACKCOURT_TEST_KAFKA, or that node's."""
    return os.environ.get("BACKCOURT_TEST_KAFKA") or request.getfixturevalue("broker").address


@pytest.fixture(scope="session", autouse=True)
def _state_folder(tmp_path_factory):
    """Keep the data of a `serve` on a fixed port out of the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield
