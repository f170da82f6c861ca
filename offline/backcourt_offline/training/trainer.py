"""From moves and attacks to a model, by either method."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from functools import partial

import msgspec
import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from backcourt_models.arrays import Ints
from backcourt_models.attack import MOVE_TICKS, AttackTracks, attack_of
from backcourt_models.errors import InputError, TrainingError
from backcourt_models.messages import Side
from backcourt_models.move import Move
from backcourt_models.move_codec import PackedMove, pack_move, unpack_move
from backcourt_models.sport import Sport
from backcourt_models.tactics.catalogue import NO_TACTICS, Catalogue, Tactic, exclusion
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.corpus import Corpus
from backcourt_models.tactics.model import SIDES, TacticModel
from backcourt_models.tactics.naming import automatic_names, rename
from backcourt_models.tactics.silhouette import NOISE, Clustering
from backcourt_models.tactics.spelling import is_automatic, name_key
from backcourt_offline.analysis import Cut
from backcourt_offline.training.default import Found, find_tactics
from backcourt_offline.training.description import describe, headline
from backcourt_offline.training.examples import Examples
from backcourt_offline.training.label_matching import check_previous, earlier_examples, match_labels
from backcourt_offline.training.paper import paper_method
from backcourt_offline.training.play_description import describe_play, headline_of_play
from backcourt_offline.training.runs import AttackIndex
from backcourt_offline.training.sweep import Clusters, Progress
from backcourt_offline.training.teams import Aliases, cuts_of, with_aliases
from backcourt_stream.sources.tables.table import spelling_key

METHODS = ("default", "paper")

MIN_MOVES = 10
"""Two tactics take four moves, and with hardly any others every pair would look like one. It is
also the least number of attacks in which plays are sought, unless some are taught."""


def check_method(name: str, *, with_examples: bool = False) -> str:
    """Return a method's proper name, raising InputError for one that is not known or not fit."""
    if name.lower() not in METHODS:
        raise InputError(f"unknown method {name!r}: choose {' or '.join(METHODS)}")
    if with_examples and name.lower() == "paper":
        raise InputError(
            "the paper's method cannot be taught: leave out the examples or the method"
        )
    return name.lower()


def train(
    cuts: Sequence[Cut],
    *,
    sport: Sport,
    method: str = "default",
    team: str | None = None,
    aliases: Aliases | None = None,
    examples: Examples | None = None,
    previous: TacticModel | None = None,
    progress: Progress | None = None,
) -> TacticModel:
    """Find the tactics of offence and defence. The order of the moves and attacks does not matter.

    With `team`, only its own attacks and its own defending count. Tactics that `previous` knew
    keep their ids and names, and what it was taught is taught again. Raises TrainingError if there
    is too little to train on, or too much for the method, and InputError for a faulty example.
    """
    method, report = (
        check_method(method, with_examples=bool(examples)),
        progress or (lambda *_: None),
    )
    if any(len(cut.attackers) != sport.players for cut in cuts):
        raise TrainingError(f"the moves are not all {sport.name}")
    if aliases:
        cuts = with_aliases(cuts, aliases)
        team = team and aliases.get((None, spelling_key(team)), team)
    examples = examples and examples.of([cut for cut in cuts if isinstance(cut, AttackTracks)])
    taught = list(examples.places) if examples else []
    if previous is not None:
        check_previous(previous, sport)
        if method != "paper":
            earlier, their_attacks = earlier_examples(previous, taught, team)
            taught, cuts = taught + earlier, [*cuts, *their_attacks]
    if team is not None:
        team, cuts = cuts_of(team, cuts)
    moves = _distinct_moves(cut for cut in cuts if isinstance(cut, Move))
    attacks = _distinct_attacks((cut for cut in cuts if isinstance(cut, AttackTracks)), moves)
    model = TacticModel(
        sport.name,
        "default",
        moves,
        NO_TACTICS,
        NO_TACTICS,
        team,
        attacks,
        examples=tuple(sorted(taught)),
    )

    names: list[str | None] = []
    # Most matrices are small, and idle BLAS threads spin. The large ones have `on_all_cores`.
    with threadpool_limits(1, "blas"):
        if method == "paper":
            offence, defence = (_of_shots(model, side, method, report) for side in SIDES)
            model = replace(model, method=method, offence=offence, defence=defence)
        else:
            with examples.naming_rows() if examples else nullcontext():
                model, names = _with_plays(model, partial(_staged, report, "offence"))
            model = replace(model, defence=_of_shots(model, "defence", method, report))
        model = _with_names(model, names, taught)
        if previous is not None:
            model = _with_names(
                match_labels(model, previous), names, examples.places if examples else ()
            )
    return model


def _staged(progress: Progress, side: Side, stage: str, done: int, total: int) -> None:
    progress(f"{side}: {stage}", done, total)


def _with_names(
    model: TacticModel, names: Sequence[str | None], examples: Iterable[Example]
) -> TacticModel:
    """Give the plays that these examples taught their names. `names` has one for each play.

    An automatic name goes with an id, which only inheritance can give.
    """
    wanted = {name_key(example.name) for example in examples if not is_automatic(example.name)}
    for tactic, name in zip(model.offence.tactics, names, strict=False):
        if name is not None and name_key(name) in wanted:
            model = rename(model, tactic.id, name)
    return model


def _distinct_moves(moves: Iterable[Move]) -> tuple[PackedMove, ...]:
    """The moves in one order, each once: a match given twice would make every move a tactic."""
    packed = sorted(
        map(pack_move, moves), key=lambda m: (m.match, m.t_ms, msgspec.msgpack.encode(m))
    )
    first: dict[tuple[bytes, ...], PackedMove] = {}
    for move in packed:
        first.setdefault((move.attack, move.defence, move.ball), move)
    return tuple(first.values())


def _distinct_attacks(
    attacks: Iterable[AttackTracks], moves: Sequence[PackedMove]
) -> tuple[AttackTracks, ...]:
    """The attacks by team and time, each once. A move stands in for an attack that is missing.

    Two copies may be cut differently, so the longer of any that overlap is kept.
    """
    whole = sorted(attacks, key=lambda a: (-len(a.holder), a.match, a.t_ms, a.team))
    spans: defaultdict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)

    def is_new(match: str, team: str, start_ms: int, end_ms: int) -> bool:
        return not any(start <= end_ms and start_ms <= end for start, end in spans[match, team])

    kept: dict[bytes, AttackTracks] = {}
    for attack in whole:
        if is_new(attack.match, attack.team, attack.t_ms, attack.end_ms):
            spans[attack.match, attack.team].append((attack.t_ms, attack.end_ms))
            kept.setdefault(attack.tracks, attack)
    known = {attack.match for attack in whole}
    for attack in (attack_of(unpack_move(move)) for move in moves if move.match not in known):
        kept.setdefault(attack.tracks, attack)
    return tuple(sorted(kept.values(), key=lambda a: (a.team, a.match, a.t_ms)))


def _with_plays(model: TacticModel, progress: Progress) -> tuple[TacticModel, list[str | None]]:
    """The model with the plays of its offence, and the name that each was taught under."""
    chosen = [
        index for index, attack in enumerate(model.attacks) if model.team in (None, attack.team)
    ]
    if len(chosen) < (1 if model.examples else MIN_MOVES):
        raise TrainingError(
            f"too few attacks to train on: there are {len(chosen)}, and finding plays needs "
            f"{MIN_MOVES}. Add more matches, or teach plays from examples"
        )
    sport, index = model.sport, AttackIndex(model.attacks, chosen)
    corpus = Corpus.of_attacks([model.attacks[each] for each in chosen], sport)
    found = find_tactics(corpus, sport, "offence", index.examples(model.examples, corpus), progress)
    runs = index.runs(found.runs, model.moves)
    clusters = _clusters(found, np.arange(len(runs)), len(runs))
    words = [
        (
            headline_of_play(template, sport),
            describe_play(template, [runs[i] for i in members], model.moves, sport),
        )
        for template, members in zip(found.templates, clusters.clustering.members, strict=True)
    ]
    offence = _catalogue(clusters, tuple(range(len(runs))), words, "offence")
    return replace(model, offence=offence, runs=runs), found.names


def _of_shots(model: TacticModel, side: Side, method: str, progress: Progress) -> Catalogue:
    """Cluster one side of the moves before the shots."""
    sport, report = model.sport, partial(_staged, progress, side)
    own = {
        index: unpack_move(move)
        for index, move in enumerate(model.moves)
        if model.team in (None, move.team if side == "offence" else move.opponent)
    }
    reasons = {index: exclusion(move, sport, side, method) for index, move in own.items()}
    usable = tuple(index for index, reason in reasons.items() if reason is None)
    moves = [own[index] for index in usable]
    if len(moves) < MIN_MOVES and method == "paper":
        counts = Counter(reason.replace("_", " ") for reason in reasons.values() if reason)
        left_out = ", ".join(f"{reason}: {count}" for reason, count in counts.items())
        raise TrainingError(
            f"too few moves to train on: the {side} has {len(usable)} and needs {MIN_MOVES}"
            + (f" (left out for {left_out})" if left_out else "")
            + ". Each shot gives one move, so add more matches"
        )
    # A defence tactic answers a repeated attack. Without plays, groups would only be kinds of shot.
    if len(moves) < MIN_MOVES or (method != "paper" and not model.offence.tactics):
        return replace(
            NO_TACTICS, moves=usable, labels=(NOISE,) * len(moves), silhouettes=(0.0,) * len(moves)
        )
    if method == "paper":
        clusters = paper_method(moves, sport, side, report)
    else:
        found = find_tactics(Corpus.of_moves(moves, sport, side), sport, side, {}, report)
        clusters = _clusters(found, found.runs.end // MOVE_TICKS, len(moves))
    words = [
        (headline(members, sport, side), describe(moves[central], members, sport, side))
        for indices, central in zip(
            clusters.clustering.members, clusters.representatives, strict=True
        )
        if (members := [moves[index] for index in indices])
    ]
    return _catalogue(clusters, usable, words, side)


def _clusters(found: Found, places: Ints, count: int) -> Clusters:
    """What the default method found, where run k is the one at `places[k]` of so many moves."""
    labels, scores = np.full(count, NOISE), np.zeros(count)
    labels[places], scores[places] = found.labels, found.silhouettes
    clustering = Clustering(labels, scores)
    central = [int(members[scores[members].argmax()]) for members in clustering.members]
    return Clusters(
        clustering,
        central,
        templates=tuple(found.templates),
        chance_tests=tuple(found.chance_tests),
    )


def _catalogue(
    clusters: Clusters, moves: tuple[int, ...], words: Sequence[tuple[str, str]], side: Side
) -> Catalogue:
    """Make the clusters tactics, numbered from the commonest. `words` are a headline and more."""
    tactics = []
    for number, (central, (public_name, description)) in enumerate(
        zip(clusters.representatives, words, strict=True), 1
    ):
        tactic_id, name = automatic_names(side, number)
        tactics.append(
            Tactic(
                id=tactic_id,
                name=name,
                public_name=public_name,
                description=description,
                representative=moves[central],
            )
        )
    return Catalogue(
        tactics=tuple(tactics),
        templates=clusters.templates,
        moves=moves,
        labels=tuple(clusters.clustering.labels.tolist()),
        silhouettes=tuple(clusters.clustering.silhouettes.tolist()),
        sweeps=clusters.sweeps,
        chosen=clusters.chosen,
        chance_tests=clusters.chance_tests,
        ids_issued=len(tactics),
    )
