"""Turn the saves and blocks that a scout has logged for the defenders into the attackers' shots.

One scout writes `Parade` beside the keeper, and another beside the shooter. Each keeps to his
habit, so all rows with one word vote on it together.
"""

from collections import Counter
from collections.abc import Collection

from msgspec.structs import replace

from backcourt_models.records import ScoutEvent
from backcourt_stream.sources.events.scout_log import ScoutLog
from backcourt_stream.sources.positions.squads import Mention

EITHER_SIDE = ("save", "parade", "gehalten", "block")
"""The words that may be said of a shooter or of a defender."""
SAME_SHOT_MS = 3000
"""Two teams cannot both shoot within this time."""

type _Entry = tuple[ScoutEvent, Mention]


def credit_to_shooters(log: ScoutLog, words: dict[str, str]) -> None:
    """Rewrite the defenders' rows. `words` has the kind of each event as it is spelt, by its id."""
    endings = [entry for entry in log.standing() if entry[0].kind in ("shot", "turnover")]
    endings.sort(key=lambda entry: entry[0].t_ms)
    doubtful = {event.id for event, _ in endings if words[event.id] in EITHER_SIDE}
    sure = [None if entry[0].id in doubtful else entry for entry in endings]
    shots = Counter(who for event, who in filter(None, sure) if event.kind == "shot")
    saves = Counter(who for event, who in endings if event.id in doubtful)
    has_both_teams = len({who.team for who in shots} - {None}) > 1
    votes, misses = Counter[str](), dict[str, str]()
    for (event, who), before, after in zip(endings, [None, *sure], [*sure[1:], None], strict=False):
        if event.id not in doubtful:
            continue
        word = words[event.id]
        if miss := _same_shot((event, who), (before, after)):
            misses[event.id] = miss.id
            votes[word] += 2
        elif has_both_teams and who.team:
            # Teams take turns, so the defenders had the last attack. After a save, but not after a
            # block, they usually have the next one too.
            around = filter(None, (before, after if event.outcome == "saved" else None))
            votes[word] += sum(1 if other.team == who.team else -1 for _, other in around)
        if event.outcome == "saved" and (player := _player(who)):
            # A keeper may throw at an empty goal, but has far more saves than shots.
            is_keeper = saves[who] > 2 * shots[who] and event.keeper in (None, player)
            votes[word] += 1 if is_keeper else -2
    turned = {name for name in doubtful if votes[words[name]] > 0}
    entries = [_turned(e, who, log.clubs) if e.id in turned else (e, who) for e, who in log.events]
    # If the shooter's miss has a row of its own, the defender's only completes it.
    merged = {e.id: e for e, _ in entries if e.id in turned and e.id in misses}
    stops = {misses[name]: event for name, event in merged.items()}
    log.events = [
        (replace(e, outcome=stop.outcome, missed=False, keeper=stop.keeper or e.keeper), who)
        if (stop := stops.get(e.id))
        else (e, who)
        for e, who in entries
        if e.id not in merged
    ]


def _same_shot(entry: _Entry, neighbours: Collection[_Entry | None]) -> ScoutEvent | None:
    """The other team's miss that is logged together with a save or a block, if there is one."""
    event, who = entry
    for other, by in filter(None, neighbours):
        is_miss = other.missed or other.outcome == event.outcome
        if is_miss and by.team != who.team and abs(other.t_ms - event.t_ms) <= SAME_SHOT_MS:
            return other
    return None


def _player(who: Mention) -> str | None:
    return who.id or who.name or who.number


def _turned(event: ScoutEvent, who: Mention, clubs: Collection[str]) -> _Entry:
    keeper = _player(who) if event.outcome == "saved" else None
    attackers = next((club for club in clubs if who.team not in (None, club)), None)
    return replace(event, keeper=event.keeper or keeper), Mention(attackers)
