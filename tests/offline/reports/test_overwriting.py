import pytest

from backcourt_models.errors import InputError
from backcourt_models.tactics.model_file import MAGIC
from backcourt_offline.assessment.passes.export import write_graphml
from backcourt_offline.reports.document import Document
from backcourt_offline.reports.html import write_html
from backcourt_offline.reports.overwriting import check_outputs
from backcourt_offline.reports.spreadsheet import write_csv
from backcourt_offline.review.timeline import write_sportscode

WRITERS = [
    lambda path: write_csv(path, ["a"], [[1]]),
    lambda path: write_html(path, Document("Title")),
    lambda path: write_graphml(path, []),
    lambda path: write_sportscode(path, []),
]
DATA = {
    "positions": b"ts in ms;group name;league id;x in m;y in m\n0;A;1;2;3\n",
    "events": b"t_ms,kind\n0,shot\n",
    "line-ups": "player,position\nMüller,LW\n".encode("windows-1252"),
    "drills": b"start_ms,end_ms,attacker,defender\n0,5000,1,2\n",
    "drills or marked moments": b"drill,t2_ms,t3_ms\n1,2000,3000\n",
    "a scout's data": b'{"timeline": []}',
    "passes or results": b"MatchID,OwnScore,OpponentScore\n1,1,0\n",
    "a model": MAGIC,
}


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("kind", DATA)
def test_data_is_never_replaced_by_an_output(tmp_path, write, kind):
    path = tmp_path / "file.csv"
    path.write_bytes(DATA[kind])
    with pytest.raises(InputError, match=f"it holds {kind}"):
        write(path)
    assert path.read_bytes() == DATA[kind]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("old", [b"", b"old", b"\xff\x00\x01", b'{"a": 1}', b"<html>"])
def test_any_other_file_is_replaced(tmp_path, write, old):
    path = tmp_path / "file.csv"
    path.write_bytes(old)
    write(path)
    assert path.read_bytes() != old


def test_an_earlier_output_is_replaced_though_it_looks_like_events(tmp_path):
    for t_ms in (1000, 2000):
        write_csv(tmp_path / "out.csv", ["t_ms", "event"], [[t_ms, "shot"]])
    assert "2000" in (tmp_path / "out.csv").read_text("utf-8")


def test_an_earlier_output_with_fewer_columns_is_replaced(tmp_path):
    write_csv(tmp_path / "out.csv", ["t_ms", "action"], [[1000, "shot"]])
    write_csv(tmp_path / "out.csv", ["t_ms", "action", "zone"], [[1000, "shot", "line"]])
    assert "line" in (tmp_path / "out.csv").read_text("utf-8")


def test_a_source_is_known_under_any_name_and_a_missing_folder_before_the_work(tmp_path):
    (tmp_path / "squad.csv").touch()
    (tmp_path / "other.csv").hardlink_to(tmp_path / "squad.csv")
    with pytest.raises(InputError, match="files that were read"):
        check_outputs([tmp_path / "squad.csv"], tmp_path / "other.csv")
    with pytest.raises(InputError, match="there is no folder"):
        check_outputs([], tmp_path / "no" / "out.csv")
