"""How a sender learns what `serve` made of its records."""

from msgspec import Struct

INGEST_PATH = "/ingest"
SYNC = "sync"
"""The text that asks for a receipt. None comes unasked, so a sender need never read."""


class Receipt(Struct, tag="receipt", tag_field="type"):
    """All that one connection has sent so far has been analyzed or skipped."""

    records: int = 0
    skipped: int = 0
    reason: str | None = None
    """Why the first skipped record was skipped."""


class MatchReceipt(Receipt, tag="receipt"):
    """The receipt of a connection that has named a match in its address."""

    run: str | None = None
    """Identifies the server's run of the analyzer over the match, if it has the match."""
    ended: bool = False
