"""Names from users' files: finding the one that is meant, and putting them in a sentence."""

from collections.abc import Iterable, Mapping

from backcourt_models.errors import InputError
from backcourt_models.records import Player
from backcourt_stream.sources.tables.spellings import folded

IN_A_SENTENCE = 8
IN_AN_ERROR = 40
"""How many names are listed. An error lists more, since the user must choose among them."""


def name_of(player: Player) -> str:
    """His name if it is known, else his id."""
    return player.name or player.id


def choose(what: str, typed: str, labels: Mapping[str, str] | Iterable[str]) -> str:
    """The id that a user means by an id or its label, however typed. Raises InputError."""
    labels = labels if isinstance(labels, Mapping) else {name: name for name in labels}
    if typed in labels:
        return typed
    wanted = folded(typed)
    found = [key for key, label in labels.items() if wanted in (folded(key), folded(label))]
    if len(found) > 1:
        raise InputError(f"{typed!r} could be more than one {what}: say {quoted(found)}")
    if not found:
        raise InputError(f"unknown {what} {typed!r}: choose from {quoted(labels.values())}")
    return found[0]


def listed(names: Iterable[str], most: int = IN_A_SENTENCE) -> str:
    """The first few names, and how many more there are."""
    names = list(names)
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def quoted(names: Iterable[str]) -> str:
    """Names for an error message."""
    return listed((repr(name[:60]) for name in names), IN_AN_ERROR)


def counted(count: int, noun: str) -> str:
    """As in 1 match, 2 matches and 3,000 shots."""
    ending = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{count:,} {noun}{ending * (count != 1)}"
