"""Real, labelled set plays, through `train` and `analyze`, with a scorer of this file's own."""

from collections import Counter

import polars as pl
import pytest

import backcourt


@pytest.fixture(scope="module")
def matches(real_data):
    file = real_data / "set_plays" / "positions.parquet"
    return list(backcourt.read_matches(file, sport="basketball"))


@pytest.fixture(scope="module")
def runs(real_data):
    return pl.read_csv(real_data / "set_plays" / "plays.csv").drop_nulls("name")


def found(matches, runs, model):
    """Every play that is reported, with the name and the start of the run on which it falls."""
    plays = pl.concat(backcourt.analyze(match, model).plays for match in matches)
    shared = pl.min_horizontal("end_ms", "end_ms_run") - pl.max_horizontal("t_ms", "start_ms")
    shorter = pl.min_horizontal(
        pl.col("end_ms") - pl.col("t_ms"), pl.col("end_ms_run") - pl.col("start_ms")
    )
    on_runs = plays.join(runs, on="match", suffix="_run").filter(2 * shared >= shorter)
    keys = ["match", "t_ms"]
    return plays.join(on_runs.select(*keys, "name_run", "start_ms"), on=keys, how="left")


def test_every_play_is_discovered_without_labels(matches, runs):
    plays = found(matches, runs, backcourt.train(matches)).drop_nulls("name_run")
    pairs = Counter(plays.select("tactic", "name_run").rows())
    meanings = dict(reversed([pair for pair, _ in pairs.most_common()]))
    right = sum(pairs[pair] for pair in meanings.items())
    assert set(meanings.values()) == set(runs["name"]) and len(meanings) <= 10
    assert right >= 0.95 * len(plays)
    assert right > 0.8 * len(runs)


@pytest.mark.parametrize(("each", "recall"), [(3, 0.85), (1, 0.7)])
def test_plays_are_taught_from_their_first_runs(matches, runs, each, recall):
    examples = runs.group_by("name", maintain_order=True).head(each)
    model = backcourt.train(matches, examples=examples)
    plays = found(matches, runs, model).join(examples, on=["match", "start_ms"], how="anti")
    right = plays.filter(pl.col("name") == pl.col("name_run"))
    assert right.n_unique(["match", "start_ms"]) >= recall * (len(runs) - len(examples))
    assert len(right) >= 0.9 * len(plays)
