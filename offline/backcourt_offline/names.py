"""Names from users' files: finding the one that is meant, and putting them in a sentence."""

import unicodedata
from collections.abc import Iterable, Mapping

from backcourt_models.errors import InputError
from backcourt_models.records import Player

IN_A_SENTENCE = 8
IN_AN_ERROR = 40
"""Names that are listed. An error's are there to choose from, so it has more."""


def name_of(player: Player) -> str:
    """His name if it is known, else his id."""
    return player.name or player.id


def folded(name: str) -> str:
    """A name without its letter case, width and stray spaces. 1-11 is still not 11-1."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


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
