"""What the teaching sheet shows and does. These functions run in a process beside the server."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from backcourt_models.attack import AttackTracks, move_at
from backcourt_models.errors import InputError
from backcourt_models.messages import Sketch
from backcourt_models.move import MOVE_FRAMES
from backcourt_models.sketch import sketch_of
from backcourt_models.sport import sport_named
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.play_update import KnownPlay, PlayUpdate
from backcourt_stream.api.review_view import search
from backcourt_stream.library import examples
from backcourt_stream.library.library import Library
from backcourt_stream.library.likeness import telling_stretch
from backcourt_stream.library.search import Filters

CANDIDATES = 8
SHOWN_MARKS = 30
"""Of a play's examples and of its rejections, the latest so many are shown."""
MOST_ATTACKS = 40
"""A search's result is saved as a play from its first so many attacks."""


class Candidate(NamedTuple):
    """A stretch of an attack, and the play that the model takes it for, if any."""

    stretch: Example
    attack: AttackTracks
    sport: str
    recognised_as: str | None = None


class PlayTrainer(Protocol):
    """Fits one play to its marks. A server may not import training, so its command supplies it."""

    def update(self) -> PlayUpdate: ...
    def candidates(self, count: int) -> list[Candidate]: ...
    def as_candidate(self, stretch: Example) -> Candidate | None: ...
    def common_runs(
        self, stretches: Sequence[Example], seeds: Sequence[Example]
    ) -> list[Example]: ...


type MakeTrainer = Callable[[Library, Sequence[KnownPlay], str, Sequence[Example]], PlayTrainer]
"""It takes the model's plays, a play's name, and further stretches whose attacks are needed."""


class Clip(Struct):
    stretch: Example
    team: str
    sport: str
    recognised_as: str | None
    is_running: bool
    """Whether its match is still running, and so has no page in the library yet."""
    move: Sketch


class PlayView(Struct):
    name: str
    in_model: bool
    candidates: list[Clip]
    examples: list[Clip]
    rejections: list[Clip]


class _RunningAttack(Struct):
    match: str
    team: str
    start_ms: int
    end_ms: int
    shots_ms: tuple[int, ...]


class Overview(Struct):
    examples: dict[str, int]
    """How many each play has, among the model's plays and those with examples."""
    attacks: list[_RunningAttack]


def overview(library: Library, known: Sequence[KnownPlay]) -> Overview:
    with library.reading() as db:
        marked, attacks = examples.marked(db), examples.running_attacks(db)
    counts = dict.fromkeys((p.tactic.name for p in known if not p.tactic.dismissed), 0)
    return Overview(
        counts | Counter(example.name for example in marked.examples),
        [
            _RunningAttack(each.match, each.team, each.t_ms, each.end_ms, each.shots_ms)
            for each in attacks
            if each.end_ms - each.t_ms >= examples.SHORTEST_MS
        ],
    )


def preview(library: Library, stretch: Example) -> Clip:
    """Raises InputError if the stretch could not be taught."""
    with library.reading() as db:
        _, attack, sport = examples.attack_showing(db, stretch)
    return _clip(Candidate(stretch, attack, sport), [])


def play_view(
    library: Library, make_trainer: MakeTrainer, known: Sequence[KnownPlay], name: str
) -> PlayView:
    trainer, kept = (
        make_trainer(library, known, name, ()),
        [match.id for match in library.matches()],
    )
    with library.reading() as db:
        marked = examples.marked(db).of(name)

    def clips(stretches: list[Example]) -> list[Clip]:
        found = map(trainer.as_candidate, stretches[::-1][:SHOWN_MARKS])
        return [_clip(each, kept) for each in found if each]

    return PlayView(
        name,
        any(play.is_called(name) for play in known),
        [_clip(each, kept) for each in trainer.candidates(CANDIDATES)],
        clips(marked.examples),
        clips(marked.rejections),
    )


def update(
    library: Library, make_trainer: MakeTrainer, known: Sequence[KnownPlay], name: str
) -> PlayUpdate:
    return make_trainer(library, known, name, ()).update()


def shared_runs(
    library: Library, make_trainer: MakeTrainer, name: str, filters: Filters, like: str | None
) -> list[Example]:
    """Return the runs that a search's attacks have in common. Raises InputError if it has none."""
    ids = [*filter(None, [like]), *(each.id for each in search(library, filters, like))]
    ids, stretches = ids[:MOST_ATTACKS], {}
    for match in {id.rpartition(":attack:")[0] for id in ids}:
        for attack in library.log(match).attacks():
            stretches[attack.id] = Example(match, *telling_stretch(attack), name)
    chosen = [stretches[id] for id in ids if id in stretches]
    trainer = make_trainer(library, (), name, chosen)
    if not (runs := trainer.common_runs(chosen, chosen[:1] if like else chosen)):
        raise InputError("no team is seen to run a play in these attacks")
    return runs


def _clip(candidate: Candidate, kept: Sequence[str]) -> Clip:
    stretch, attack, sport, recognised_as = candidate
    frame_ms = (stretch.end_ms - stretch.start_ms) / (MOVE_FRAMES - 1)
    move = sketch_of(move_at(attack, stretch.end_ms, sport_named(sport), frame_ms))
    return Clip(stretch, attack.team, sport, recognised_as, stretch.match not in kept, move)
