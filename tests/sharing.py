"""Share costly results between the processes of one test run."""

import fcntl
import hashlib
import os
import pickle
from functools import cache, wraps
from pathlib import Path

FOLDER = "BACKCOURT_TEST_SHARED"
"""The variable in which conftest.py names the run's folder."""


def once_a_run(make):
    """Like `functools.cache`, for a result that can be pickled. One process makes it for all."""

    @cache
    @wraps(make)
    def shared(*arguments, **options):
        if FOLDER not in os.environ:  # it is called by a script, and not by a test
            return make(*arguments, **options)
        call = make.__module__, make.__qualname__, arguments, sorted(options.items())
        path = Path(os.environ[FOLDER], hashlib.sha256(repr(call).encode()).hexdigest())
        with path.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if not path.stat().st_size:
                file.write(pickle.dumps(make(*arguments, **options)))
        return pickle.loads(path.read_bytes())

    return shared
