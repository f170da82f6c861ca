"""What tests need from the machine."""

import os

import pytest

TIMEOUT = float(os.environ.get("BACKCOURT_TEST_TIMEOUT", "120"))
"""The one limit, in seconds, on everything that a test waits for."""


def unavailable(reason):
    """Skip for want of a program, except in CI, where nothing may be missing."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
