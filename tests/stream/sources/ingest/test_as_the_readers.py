"""Whatever the readers make of a file, `ingest` says the same of it, or refuses it."""

import itertools
import re

import polars as pl
import pytest

import backcourt
from backcourt_models.errors import InputError
from backcourt_offline.analysis import analyze
from backcourt_stream.sources.matches import read_matches
from tests.stream.sources.test_other_sources import (
    IS_BALL,
    PLAYER,
    REFUSED,
    SAME,
    TEAM,
    T,
    X,
    Y,
    ball_in,
    timed,
)

OTHERWISE = re.compile(r"\.csv|--origin says")
"""A file may be half written, and a given origin is only warned of."""


def ball_beside(rows):
    ball = rows.filter(PLAYER == "Ball1").select(T, ball_x=X, ball_y=Y)
    return rows.filter(~IS_BALL).join(ball, "t_ms", "left", maintain_order="left")


def one_called(name):
    def save(rows):
        return rows.with_columns(name=pl.when(rows["player"][0] == PLAYER).then(pl.lit(name)))

    return save


FOLLOWED = {
    name: save
    for name, save in SAME.items()
    if re.search("^y |rate|title|zone|ball|zero|shots|first row", name)
} | {
    "seconds from zero": timed("time", (T - T.min()) / 1000),
    "newest first": lambda rows: rows.reverse(),
    "negative times": timed("t_ms", T - T.min() - 30_000),
    "a ball known by its flight": ball_in("3", PLAYER.str.replace("Ball", "9")),
    "a ball in columns of its own": ball_beside,
    "a player called Ball": one_called("Ball"),
    "a Kimball in a numbered team": lambda rows: one_called("Jo Kimball")(
        rows.with_columns(TEAM.replace({"Lakeside HC": "1", "Hillcrest HC": "2"}))
    ),
}
NOT_FOLLOWED = {
    "by player": (lambda rows: rows.sort(TEAM, PLAYER, T), "order of time"),
    "by team": (lambda rows: rows.sort(TEAM, T), "order of time"),
    "a file for each team": (
        lambda rows: {f"{team}.csv": own for (team,), own in rows.group_by(TEAM)},
        "order of time",
    ),
    "the balls last": (lambda rows: rows.sort(IS_BALL, T), "order of time"),
    "the balls first": (lambda rows: rows.sort(~IS_BALL, T), "order of time"),
    "shuffled": (lambda rows: rows.sample(fraction=1, shuffle=True, seed=0), "order of time"),
    "days apart": (
        lambda rows: pl.concat([rows, rows.with_columns(T + 86_400_000)]),
        "another match",
    ),
}


@pytest.fixture(scope="module")
def whole(played):
    table = backcourt.positions(read_matches(played.folder)[0]).drop("match")
    return table.filter(T % 100 == 0).sort(T, maintain_order=True)


@pytest.fixture(scope="module")
def rows(whole):
    return whole.filter(T.min() + 70_000 > T)


@pytest.fixture(params=["growing", "finished"])
def follow(request, live):
    def follow(files, **options):
        live.restart(**options)
        for name, content in sorted(
            files.items() if isinstance(files, dict) else [("p.csv", files)]
        ):
            data = (content if isinstance(content, str) else content.write_csv()).encode()
            if request.param == "finished":
                (live.path / name).write_bytes(data)
                continue
            cuts = [0, 150, 1500, 15_000, *range(40_000, len(data), 90_000), None]
            for first, stop in itertools.pairwise(cuts):
                live.write(data[first:stop], name)
        live.follower.finish()
        return live.said()

    return follow


@pytest.mark.parametrize("save", FOLLOWED.values(), ids=FOLLOWED)
def test_the_messages_are_those_of_analyze(live, follow, rows, save):
    said = follow(save(rows))
    assert said == list(analyze(read_matches(live.path)[0]))
    assert "Pass" in {type(message).__name__ for message in said}


@pytest.mark.parametrize(("save", "cause"), NOT_FOLLOWED.values(), ids=NOT_FOLLOWED)
def test_what_needs_the_whole_file_is_refused(follow, rows, save, cause):
    with pytest.raises(InputError, match=cause):
        follow(save(rows))


def test_an_axis_that_the_first_play_does_not_show_stops_the_match(request, live, follow, rows):
    moved = SAME["x from the middle"](rows)
    if request.node.callspec.id == "finished":
        assert follow(moved) == list(analyze(read_matches(live.path)[0]))
    else:
        with pytest.raises(InputError, match="x and y count"):
            follow(moved)


@pytest.mark.parametrize("cause", [cause for cause in REFUSED if not OTHERWISE.search(cause)])
def test_what_the_readers_refuse_is_refused(follow, whole, cause):
    save, options = REFUSED[cause]
    with pytest.raises(InputError):
        follow(save(whole), **options)
