"""What can be told from a tactic's name alone. It imports no kernel, so a search may use it."""

import re
import unicodedata


def name_key(name: str) -> str:
    """What two spellings of one name share."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def is_automatic(name: str) -> bool:
    """Whether a name is of the kind that training gives, in this model or in an old one."""
    return bool(re.fullmatch(r"(offence|defence) \d+( \(old, \w+\))?", name_key(name)))


def marked_old(name: str, mark: str) -> str:
    """Tell an earlier model's automatic name from the same one in the model that is in use."""
    return f"{name} (old, {mark})" if is_automatic(name) else name


def unmarked(name: str) -> str:
    """Undo `marked_old`."""
    return name.partition(" (")[0] if is_automatic(name) else name
