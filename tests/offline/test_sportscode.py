"""Examples from Sportscode timelines, whose video has its break cut short."""

from xml.sax.saxutils import escape

import pytest
from typer.testing import CliRunner

from backcourt.cli import app
from backcourt_models.errors import InputError
from backcourt_models.tactics.continuation import Example
from backcourt_models.tactics.model_file import load_model
from backcourt_offline import adding
from backcourt_offline.simulator import write_match
from backcourt_offline.training.job import Job, run
from backcourt_offline.training.sportscode import VideoTimes, read_timelines, timelines_at
from backcourt_stream.library.examples import marked
from backcourt_stream.library.library import Library
from tests.plays import club_match, examples_of

TIMES = VideoTimes("m", {100_000: 90_000, 3_000_000: 1_000_000})
"""The throw-offs are 10 s and 2,000 s into the video."""


def timeline(path, *instances, encoding="utf-8"):
    rows = "".join(
        f"<instance><ID>1</ID><start>{start}</start><end>{end}</end><code>{escape(code)}</code>"
        "<label><text>Goal</text></label></instance>"
        for code, start, end in instances
    )
    text = f"<file><ALL_INSTANCES>{rows}</ALL_INSTANCES><ROWS/></file>"
    path.write_text(f'<?xml version="1.0" encoding="{encoding}"?>{text}', encoding)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_the_chosen_codes_become_examples_on_the_positions_clock(tmp_path, encoding):
    instances = ("Goal", 0, 90), (" EINLÄUFER", 20, "26,5"), ("Einläufer", 1999, 2005.25)
    timeline(tmp_path / "m.XML", *instances, encoding=encoding)
    examples = read_timelines(timelines_at(tmp_path), ["Einläufer"], lambda _: TIMES)
    assert list(examples.places) == [
        Example("m", 110_000, 116_500, "Einläufer"),
        Example("m", 2_999_000, 3_005_250, "Einläufer"),
    ]


@pytest.mark.parametrize(
    ("instances", "codes", "cause"),
    [
        ([("A", 20, 26), ("B", 1, 2)], [], "say which codes are plays.* from 'A', 'B'"),
        ([("A", 20, 26)], ["A", "C"], "no instance has the code 'C'"),
        ([("B", 1, 2), ("A", 20, 60)], ["A"], "instance 2: it lasts 40 s"),
        ([("A", "nan", 26)], ["A"], "instance 1: its start is 'nan'"),
        ([("A", "<", 26)], ["A"], "not XML"),
        ([], ["A"], "has no instance"),
    ],
)
def test_a_fault_is_named(tmp_path, instances, codes, cause):
    with pytest.raises(InputError, match=cause):
        read_timelines([timeline(tmp_path / "m.xml", *instances)], codes, lambda _: TIMES)


def test_train_learns_from_a_timeline_what_it_would_from_a_table(tmp_path):
    match = club_match(7, 16)
    write_match(match, folder := tmp_path / match.truth.match)
    rows = examples_of(match.truth).rows()
    name = max((row[3] for row in rows), key=[row[3] for row in rows].count)
    zero_ms = match.truth.periods[0].start_ms - 75_000
    instances = [(code, (a - zero_ms) / 1000, (b - zero_ms) / 1000) for _, a, b, code in rows]
    options = ["--examples", timeline(tmp_path / "any.xml", *instances), "--code", name]
    arguments = [*map(str, ["train", folder, "--out", tmp_path / "club.model", *options])]
    with pytest.raises(InputError, match="give --offset"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
    CliRunner().invoke(app, [*arguments, "--offset", "1=1:15"], catch_exceptions=False)
    model = load_model(tmp_path / "club.model")
    assert name in [tactic.name for tactic in model.offence.tactics]
    expected = [row[1] for row in rows if row[3] == name]
    assert [each.start_ms for each in model.examples] == pytest.approx(expected, abs=1500)


def test_a_library_keeps_the_examples_of_a_timeline(tmp_path):
    match = club_match(7, 16)
    write_match(match, folder := tmp_path / match.truth.match)
    list(adding.add(library := Library(tmp_path / "data"), [folder]))
    _, start_ms, end_ms, name = examples_of(match.truth).row(0)
    zero_ms = match.truth.periods[0].start_ms
    xml = timeline(
        tmp_path / "m.xml", (name, (start_ms - zero_ms) / 1000, (end_ms - zero_ms) / 1000)
    )
    job = Job([library.folder], tmp_path / "m", examples=xml, codes=[name], offsets=["1=0"])
    model = run(job, lambda *_: None).model
    with library.reading() as db:
        assert marked(db).examples == [*model.examples] != []
