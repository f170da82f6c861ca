"""Real set plays are taught as on the page: one run of each, then answers to its candidates."""

import polars as pl

from backcourt_models.tactics.catalogue import NO_TACTICS
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.corpus import Corpus
from backcourt_models.tactics.model import TacticModel
from backcourt_models.tactics.play_update import known_plays, with_update
from backcourt_models.tactics.recogniser import replay
from backcourt_offline import adding
from backcourt_offline.training.archives import read_archive
from backcourt_offline.training.play_trainer import PlayTrainer
from backcourt_offline.training.runs import AttackIndex
from backcourt_stream.api.teaching_view import CANDIDATES
from backcourt_stream.library.examples import mark
from backcourt_stream.library.library import Library


def scores(model, library, runs):
    """The recall and the precision of the model in all attacks, the marked ones too."""
    attacks = read_archive(library.folder, sport="basketball")
    found = replay(model.offence.table, Corpus.of_attacks(attacks, model.sport))
    places = AttackIndex(attacks, range(len(attacks))).runs(found.runs, ())
    names = [model.offence.tactics[label].name for label in found.templates]
    plays = [Example(p.match, p.start_ms, p.t_ms, n) for p, n in zip(places, names, strict=True)]
    right = [run for run in runs if any(map(run.rejects, plays))]
    return len(right) / len(runs), len(right) / len(plays)


def test_one_run_and_two_rounds_of_answers_teach_each_play(real_data, tmp_path):
    folder, library = real_data / "set_plays", Library(tmp_path)
    list(adding.add(library, [folder / "positions.parquet"], sport="basketball"))
    table = pl.read_csv(folder / "plays.csv").drop_nulls("name")
    runs = [Example(*row) for row in table.select("match", "start_ms", "end_ms", "name").rows()]
    firsts = {run.name: run for run in reversed(runs)}
    model = TacticModel("basketball", "default", (), NO_TACTICS, NO_TACTICS)

    def taught(name, answers):
        with library.writing() as db:
            for stretch, is_run in answers:
                mark(db, stretch, "example" if is_run else "rejection")
        return with_update(model, PlayTrainer(library, known_plays(model), name).update())

    for name, run in firsts.items():
        model = taught(name, [(run, True)])
    before = scores(model, library, runs)
    for name in 2 * [*firsts]:
        offered = PlayTrainer(library, known_plays(model), name).candidates(CANDIDATES)
        model = taught(name, [(c.stretch, any(map(c.stretch.rejects, runs))) for c in offered])
    after = scores(model, library, runs)
    assert min(after) > 0.8 and sum(after) > sum(before)
