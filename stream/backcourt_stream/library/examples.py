"""The stretches of attacks that a coach has marked as plays, for the next `train` to teach."""

from backcourt_models.attack import AttackTracks
from backcourt_models.errors import InputError
from backcourt_models.move_archive import decode_entry
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.naming import checked_name
from backcourt_stream.library.checksums import verified
from backcourt_stream.library.library import Library

SHORTEST_MS, LONGEST_MS = 2500, 20_000
"""Real runs last 3.7 to 14.4 s, and a coach may cut one a little short or wide."""


def length_fault(example: Example) -> str | None:
    """Say why an example is too short or too long for a play, if it is."""
    if SHORTEST_MS <= (length_ms := example.end_ms - example.start_ms) <= LONGEST_MS:
        return None
    return (
        f"it lasts {length_ms / 1000:g} s, which is too "
        f"{'short' if length_ms < SHORTEST_MS else 'long'} "
        f"for a play: an example lasts {SHORTEST_MS / 1000:g} to {LONGEST_MS / 1000:g} s"
    )


def shows(attack: AttackTracks, example: Example) -> bool:
    """Whether an attack holds enough of an example to teach it."""
    shared_ms = min(attack.end_ms, example.end_ms) - max(attack.t_ms, example.start_ms)
    enough_ms = max(SHORTEST_MS, (example.end_ms - example.start_ms) / 2)
    return attack.match == example.match and shared_ms >= enough_ms


def marked_examples(library: Library) -> list[Example]:
    with library.reading() as db:
        rows = db.execute("SELECT match, start_ms, end_ms, name FROM examples")
        return sorted(Example(*row) for row in rows)


def mark_example(library: Library, example: Example) -> None:
    """Keep an example in place of those that it overlaps. One without a name only deletes them.

    Raises InputError if it could not be taught.
    """
    row = example.match, example.start_ms, example.end_ms, checked_name(example.name)
    if row[-1] and (fault := length_fault(example) or _tracking_fault(library, example)):
        raise InputError(fault)
    with library.writing() as db:
        db.execute("DELETE FROM examples WHERE match = ? AND end_ms > ? AND start_ms < ?", row[:3])
        if row[-1]:
            db.execute("INSERT INTO examples VALUES (?, ?, ?, ?)", row)


def _tracking_fault(library: Library, example: Example) -> str | None:
    query = """
        SELECT data FROM archive JOIN playings ON playing = archive.match
        WHERE playings.match = ? AND kind = 'attack' AND t_ms < ? ORDER BY t_ms DESC LIMIT 4
    """
    with library.reading() as db:
        for (data,) in db.execute(query, (example.match, example.end_ms)):
            attack = decode_entry(verified(data), "an attack of the archive").attack
            if attack and shows(attack, example):
                return None
    return "no team is seen to attack in most of that time"
