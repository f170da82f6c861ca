"""Ports for a server that must be told its port, or that comes back on the same one."""

import os
import socket
from contextlib import suppress
from itertools import cycle

# The system hands out ports from 32768 up, so one of those can go to any connection as soon as it
# is let go. These lie below, in a block for each process.
FIRST, BLOCKS, BLOCK = 20_000, 250, 50
_OWN = cycle(FIRST + os.getpid() % BLOCKS * BLOCK + place for place in range(BLOCK))


def spare_port():
    """Return a port of 127.0.0.1 that is free, and that no other test will take."""
    for _ in range(BLOCK):
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_OWN))):
            return port
    raise OSError("no port is free")
