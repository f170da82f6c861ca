"""One name for each club, player and match in the library, however its sources spell them."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from backcourt_models.errors import InputError
from backcourt_models.match_log import MatchLog
from backcourt_models.messages import MatchState, Message, Recognition, Retraction, Shot
from backcourt_models.records import Team

_IDS = ("id", "shot", "play", "of")
"""The fields that hold a message's id, which begins with that of its match."""


@lru_cache(maxsize=4096)
def loose_key(name: str) -> str:
    """Reduce a name to what its spellings share: Füchse, FUECHSE and fuchse are one."""
    letters = re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())
    return re.sub(r"(?<=[aou])e", "", letters.replace("ø", "o")) or name


def has_word(name: str, word: str) -> bool:
    return loose_key(word) in map(loose_key, re.split(r"[\s-]+", name))


def find_club(typed: str, clubs: Iterable[str]) -> str:
    """Return the club that is meant by its name, or by one word of it. Raises InputError."""
    key, clubs = loose_key(typed), sorted(set(clubs))
    found = [club for club in clubs if loose_key(club) == key]
    found = found or [club for club in clubs if has_word(club, typed)]
    if len(found) != 1:
        problem = "could be more than one team" if found else "is no team of the library"
        choices = ", ".join(map(repr, (found or clubs)[:40])) or "none"
        raise InputError(f"{typed!r} {problem}: choose from {choices}")
    return found[0]


def whole_log(log: MatchLog) -> list[Message]:
    """Return the fewest messages from which the same log can be made again.

    They include the shots that were withdrawn, since a correction may bring one back.
    """
    held = [m for m in log.messages() if not isinstance(m, MatchState)]
    ids, withdrawn = {m.id for m in held}, log.source.analyzed.withdrawn()
    gone = [m for m in withdrawn if isinstance(m, Shot | Recognition) and m.id not in ids]
    retractions = [Retraction.after(m, m.t_ms) for m in gone if isinstance(m, Shot)]
    return [*log.scoreboards[:-1], *filter(None, [log.state]), *held, *gone, *retractions]


def with_match_name(messages: Iterable[Message], name: str) -> Iterator[Message]:
    """Yield messages as if their match had had this id."""
    for message in messages:
        ids: dict[str, Any] = {
            field: name + id.removeprefix(message.match)
            for field in _IDS
            if (id := getattr(message, field, None)) and id.startswith(f"{message.match}:")
        }
        yield replace(message, match=name, **ids)


def with_team_ids(log: MatchLog, ids: Mapping[str, str]) -> MatchLog:
    """Return a log in which each of these teams has another id, which is also its name."""

    def renamed[Item: Struct](item: Item) -> Item:
        if isinstance(item, MatchState):
            return replace(
                item,
                score={ids.get(team, team): goals for team, goals in item.score.items()},
                teams=tuple(Team(*[ids[t.id]] * 2) if t.id in ids else t for t in item.teams),
                players=tuple(map(renamed, item.players)),
                unmatched_events=tuple(map(renamed, item.unmatched_events)),
            )
        team = getattr(item, "team", "")
        return replace(item, team=ids[team]) if team in ids else item

    if all(old == new for old, new in ids.items()):
        return log
    return MatchLog(map(renamed, whole_log(log)))
