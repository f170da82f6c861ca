"""Checksums for stored bytes, which SQLite does not have. They also correct one flipped bit."""

import logging
import zlib

from backcourt_models.errors import InputError

_CRC_OF_BYTE = [zlib.crc32(bytes([byte])) ^ zlib.crc32(b"\0") for byte in range(256)]
_BYTE_OF_CRC = {crc >> 24: byte for byte, crc in enumerate(_CRC_OF_BYTE)}

log = logging.getLogger(__name__)


class DamageError(InputError):
    """Stored bytes are not those that were written, and cannot be corrected."""


def with_checksums(data: bytes) -> bytes:
    """Append a CRC-32 that locates a flipped bit, and an Adler-32 that confirms its correction."""
    data += zlib.adler32(data).to_bytes(4)
    return data + zlib.crc32(data).to_bytes(4)


def is_intact(stored: bytes) -> bool:
    """Return whether the result of `with_checksums` is unchanged."""
    return len(stored) >= 8 and zlib.crc32(memoryview(stored)[:-4]) == int.from_bytes(stored[-4:])


def verified(stored: bytes) -> bytes:
    """Undo `with_checksums`. Raises DamageError if more than one bit has changed."""
    if is_intact(stored):
        return stored[:-8]
    data = corrected(stored[:-4], int.from_bytes(stored[-4:]))
    if data is None or data[-4:] != zlib.adler32(data[:-4]).to_bytes(4):
        raise DamageError("its checksum does not match")
    log.warning("corrected a flipped bit in the data folder: check the disk")
    return data[:-4]


def corrected(data: bytes, crc: int, initial: int = 0) -> bytes | None:
    """Return the bytes that have this CRC-32 and differ from `data` in at most one bit, if any.

    A CRC is linear, so the difference between the two sums is the CRC of the error alone. Running
    the CRC backwards from that difference leaves a single bit at the byte where the error entered.
    """
    difference = zlib.crc32(data, initial) ^ crc
    if difference.bit_count() <= 1:  # the flipped bit, if there is one, is in the CRC itself
        return data
    for index in reversed(range(len(data))):
        byte = _BYTE_OF_CRC[difference >> 24]
        difference = (difference ^ _CRC_OF_BYTE[byte]) << 8 | byte
        if difference < 256 and difference.bit_count() == 1:
            return data[:index] + bytes([data[index] ^ difference]) + data[index + 1 :]
    return None
