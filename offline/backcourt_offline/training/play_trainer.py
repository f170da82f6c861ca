"""Teaching on the page: one play is set against the library's latest attacks, within seconds."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np
from msgspec.structs import replace
from threadpoolctl import threadpool_limits

from backcourt_models.arrays import Flags
from backcourt_models.attack import TICK_MS, AttackTracks
from backcourt_models.errors import InputError
from backcourt_models.move_archive import ArchiveEntry, corrected_move
from backcourt_models.sport import sport_named
from backcourt_models.tactics.continuation import Example, PlayRun
from backcourt_models.tactics.corpus import Corpus, Hits, hits_at, joined
from backcourt_models.tactics.fitting import MOST_RUNS
from backcourt_models.tactics.play_update import TAUGHT, KnownPlay, NewPlay, PlayUpdate
from backcourt_models.tactics.recogniser import Replay, replay
from backcourt_models.tactics.spelling import is_automatic
from backcourt_models.tactics.template import lay_out
from backcourt_offline.training.default import BATCH_TICKS, taught_tactics
from backcourt_offline.training.growth import seeded, surveyed
from backcourt_offline.training.play_description import describe_play, headline_of_play
from backcourt_offline.training.rejections import TAUGHT_HERE, above_rejections
from backcourt_offline.training.runs import AttackIndex
from backcourt_stream.api.teaching_view import Candidate
from backcourt_stream.library import examples as stored
from backcourt_stream.library.amendments import all_corrections
from backcourt_stream.library.library import Library

MISLED_REJECTIONS = 3
"""So many show that something else resembles a play. It then learns from its examples alone."""
MOST_MISSED = 5
"""So many of the latest examples that a trained play misses get templates before a training."""
NEAR_MISSES = 5
"""Candidates reach this far below the threshold."""
SEEDS = 8
"""So many stretches of a search's result are tried as the run that its attacks have in common."""


class PlayTrainer:
    """What is marked of one play, among about six matches. Raises InputError if there are none."""

    def __init__(
        self,
        library: Library,
        known: Sequence[KnownPlay],
        name: str,
        beside: Sequence[Example] = (),
    ) -> None:
        """The attacks that show the stretches `beside` are read too."""
        self._known, self._name = known, name
        with library.reading() as db:
            self._marked = marked = stored.marked(db).of(name)
            self._shown, entries = dict[Example, AttackTracks](), list[ArchiveEntry]()
            for stretch in (*marked.examples, *marked.rejections, *beside):
                with suppress(InputError):  # a new analysis may have found no attack there
                    _, self._shown[stretch], sport = stored.attack_showing(db, stretch)
                    entries.append(ArchiveEntry.of(sport, self._shown[stretch]))
            for some in stored.entries_to_search(db, self._shown.values()):
                entries += [each for each in some if _is_like(each, (entries or some)[0])]
                if sum(len(each.attack.holder) for each in entries if each.attack) >= BATCH_TICKS:
                    break
            corrections = list(all_corrections(db))
        # A match that is played in again shows the same attacks, which must count once.
        distinct = {each.attack.tracks: each.attack for each in entries[::-1] if each.attack}
        attacks = {
            (a.team, a.match, a.t_ms): a for a in (*distinct.values(), *self._shown.values())
        }
        if not attacks:
            raise InputError("the library has no attack yet")
        self._attacks = [attacks[key] for key in sorted(attacks)]
        moves = (
            corrected_move(move, [each for each in corrections if each.match == move.match])
            for move in filter(None, (each.move for each in entries))
        )
        self._moves, self._sport = list(filter(None, moves)), sport_named(entries[0].sport)
        self._index = AttackIndex(self._attacks, range(len(self._attacks)))
        self._corpus = Corpus.of_attacks(self._attacks, self._sport)
        self._examples = self._hits(self._marked.examples)
        self._rejections = self._hits(self._marked.rejections)

    def update(self) -> PlayUpdate:
        """Make the play anew from its examples, as far as training has not found them already."""
        namesakes = [play.key for play in self._known if play.is_called(self._name)]
        is_taught_here = self._examples.size or self._marked.withdrawn
        replaced = [key for key in namesakes if key.endswith(TAUGHT) and is_taught_here]
        others = [play for play in self._known if play.key not in replaced]
        found = replay(lay_out([play.template for play in others]), self._corpus)
        own = [play for play in others if play.is_called(self._name)]
        adopted = None if own else self._adopted(others, found)
        own += [adopted] if adopted else []
        stricter = {
            play.key: above_rejections(
                play.template, self._corpus, self._examples, self._rejections
            )
            for play in own
        }
        missed = self._examples
        for template in stricter.values():
            hits = self._corpus.search([template])[0]
            least = template.threshold(self._corpus.has_ball).least
            missed = missed.apart_from(hits.select(hits.evidence >= least))
        is_used = np.array([not play.tactic.dismissed for play in others], bool)
        taken = np.zeros(len(self._corpus), bool)
        runs = found.runs.select(is_used[found.templates]).apart_from(missed)
        joined([runs, self._rejections]).mark(taken)
        missed = missed.select(slice(-(MOST_MISSED if own else MOST_RUNS), None))
        new = self._taught(missed, taken, is_known=bool(own)) if missed.size else []

        examples = [each for each in self._marked.examples if each in self._shown]
        needed = {run.attack for play in new for run, _ in play.runs}
        needed |= {run.attack for run in self._runs(self._examples)}
        places = {index: place for place, index in enumerate(sorted(needed))}
        return PlayUpdate(
            name=self._name,
            sport=self._sport.name,
            adopted=adopted and adopted.key,
            replaced=replaced,
            new=[
                play._replace(
                    runs=[(replace(r, attack=places[r.attack], shot=None), s) for r, s in play.runs]
                )
                for play in new
            ],
            stricter=stricter,
            examples=examples,
            rejections=self._marked.rejections,
            withdrawn=self._marked.withdrawn,
            attacks=[self._attacks[index] for index in places],
        )

    def _adopted(self, plays: Sequence[KnownPlay], found: Replay) -> KnownPlay | None:
        """The unnamed play that most of the examples are runs of, if there is one."""
        shared = np.minimum(self._examples.end[:, None], found.runs.end)
        shared -= np.maximum(self._examples.start[:, None], found.runs.start)
        is_run = 2 * shared > (self._examples.end - self._examples.start)[:, None]
        for label, count in Counter(found.templates[is_run.nonzero()[1]].tolist()).most_common(1):
            tactic = plays[label].tactic
            if 2 * count > self._examples.size and is_automatic(tactic.name):
                return None if tactic.dismissed else plays[label]
        return None

    def _taught(self, examples: Hits, taken: Flags, *, is_known: bool) -> list[NewPlay]:
        """An unusual run of a known play would grow into whatever else resembles it."""
        corpus, sport, rejections = self._corpus, self._sport, self._rejections
        grows = not is_known and rejections.size < MISLED_REJECTIONS
        with threadpool_limits(1, "blas"):
            found = taught_tactics(corpus, sport, {self._name: examples}, taken, grows=grows)
        runs = list(
            zip(self._index.runs(found.runs, self._moves), found.silhouettes.tolist(), strict=True)
        )
        is_free = found.runs.among(joined([found.runs.outside(taken), examples]))
        plays = []
        for label, template in enumerate(found.templates):
            if own := [runs[index] for index in np.flatnonzero(is_free & (found.labels == label))]:
                plays.append(
                    NewPlay(
                        above_rejections(template, corpus, examples, rejections, TAUGHT_HERE),
                        headline_of_play(template, sport),
                        describe_play(template, [run for run, _ in own], self._moves, sport),
                        own,
                    )
                )
        return plays

    def candidates(self, count: int) -> list[Candidate]:
        """Stretches that nobody has marked yet, from the play's surest run to its near misses."""
        templates = [play.template for play in self._known if play.is_called(self._name)]
        if not templates:
            return []
        hits = joined(
            [
                own._replace(evidence=own.evidence - each.threshold(self._corpus.has_ball).least)
                for each, own in zip(templates, self._corpus.search(templates), strict=True)
            ]
        ).ranked()
        seen, offered = joined([self._examples, self._rejections]), list[Hits]()
        wanted = max(count, np.count_nonzero(hits.apart_from(seen).evidence >= 0) + NEAR_MISSES)
        for hit in (hits.select(slice(index, index + 1)) for index in range(hits.size)):
            length_ms = TICK_MS * int(hit.end[0] - hit.start[0])
            if stored.SHORTEST_MS <= length_ms <= stored.LONGEST_MS and not hit.among(seen)[0]:
                seen = joined([seen, hit])
                offered.append(hit)
            if len(offered) == wanted:
                break
        spread = np.linspace(0, len(offered) - 1, min(count, len(offered))).round().astype(int)
        return [self._candidate(offered[index]) for index in spread]

    def as_candidate(self, stretch: Example) -> Candidate | None:
        """A marked stretch with what the model makes of it, or None if no attack shows it."""
        hit = self._hits([stretch])
        return self._candidate(hit)._replace(stretch=stretch) if hit.size else None

    def _candidate(self, hit: Hits) -> Candidate:
        [run] = self._runs(hit)
        labels = self._said.templates[self._said.runs.among(hit)].tolist()
        tactics = (self._known[label].tactic for label in labels)
        names = (tactic.name for tactic in tactics if not tactic.dismissed)
        name = min(names, key=lambda name: name != self._name, default=None)
        stretch = Example(run.match, run.start_ms, run.t_ms, self._name)
        return Candidate(stretch, self._attacks[run.attack], self._sport.name, name)

    def common_runs(self, stretches: Sequence[Example], seeds: Sequence[Example]) -> list[Example]:
        """The seed with the most runs like it in the attacks of some stretches, and those runs."""
        given = self._hits(seeds)
        nothing, theirs = np.zeros((2, len(self._corpus)), bool)
        for end in self._hits(stretches).end.tolist():
            theirs[slice(*self._corpus.attack_at(end))] = True
        best = hits_at([], [])
        for index in range(min(given.size, SEEDS)):
            own = given.select(slice(index, index + 1))
            seed = seeded(self._corpus, int(own.start[0]), int(own.end[0]))
            runs = surveyed(self._corpus, seed, own, nothing).runs
            runs = joined([own, runs.select(theirs[runs.end]).apart_from(own)])
            best = runs if runs.size > best.size else best
        found = (Example(run.match, run.start_ms, run.t_ms, self._name) for run in self._runs(best))
        return [example for example in found if not stored.length_fault(example)]

    @cached_property
    def _said(self) -> Replay:
        return replay(lay_out([play.template for play in self._known]), self._corpus)

    def _hits(self, stretches: Sequence[Example]) -> Hits:
        shown = [replace(each, name="") for each in stretches if each in self._shown]
        return joined(list(self._index.examples(shown, self._corpus).values()))

    def _runs(self, hits: Hits) -> tuple[PlayRun, ...]:
        return self._index.runs(hits, ())


def _is_like(entry: ArchiveEntry, other: ArchiveEntry) -> bool:
    """Neither another sport nor a demo says what is ordinary in real play."""
    return (entry.sport, entry.content.simulated) == (other.sport, other.content.simulated)
