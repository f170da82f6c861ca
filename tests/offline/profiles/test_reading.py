import polars as pl
import pytest

from backcourt_models.errors import InputError
from backcourt_offline.profiles import read_athletes
from backcourt_offline.profiles.typed import typed_values
from tests.squads import FEATURES, squad, squad_frame


def read(tmp_path, text):
    (tmp_path / "squad.csv").write_text(text, encoding="utf-8")
    return read_athletes(tmp_path / "squad.csv")


@pytest.mark.parametrize(
    "save",
    [
        pl.DataFrame.write_csv,
        pl.DataFrame.write_parquet,
        lambda frame, path: frame.write_excel(path, position="B3"),
        lambda frame, path: frame.write_csv(path, separator=";", decimal_comma=True),
    ],
)
def test_every_format_gives_the_same_athletes(tmp_path, save):
    save(squad_frame(), tmp_path / "squad.xlsx")
    athletes = read_athletes(tmp_path / "squad.xlsx")
    assert (athletes.names, athletes.features) == (squad().names, FEATURES)
    assert athletes.values == pytest.approx(squad().values)


def test_what_measures_nothing_is_left_out_and_named(tmp_path):
    table = read(
        tmp_path,
        "#,Club,First name,Last name,Season,Remark,Goals,Saves\n"
        "7,A,Player,One,2024,,3,10%\n9,A,Player,Two,2024,,n/a,20%\n4,B,Player,Three,2024,,8,40%\n"
        "5,B,Player,Four,2024,,,\n,,Total,,,,11,\n",
    )
    athletes = table.select()
    assert athletes.names == ("Player One", "Player Two", "Player Three")
    assert athletes.features == ("Goals", "Saves")
    assert athletes.notes == (
        "Left out as not numbers: Club.",
        "Left out as empty: Remark.",
        "Left out as a summary: Total.",
        "Not clustered unless chosen: #.",
        "Left out for missing values: Player Four.",
        "Left out as the same for everyone: Season.",
        "Missing values, which each preparation fills: Goals (1).",
    )
    assert table.select(["#", "goals"]).features == ("#", "Goals")


def test_athletes_without_names_go_by_their_id_or_line(tmp_path):
    assert read(tmp_path, "id,a\n11,1\n12,2\n13,4\n").names == ("11", "12", "13")
    assert read(tmp_path, "a,b\n1,1\n2,2\n3,4\n").names == ("Line 2", "Line 3", "Line 4")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,club\nA,X\nB,Y\nC,Z\n", "no column of numbers"),
        ("name,goals\n", "no column of numbers"),
        ("name,goals\nA,1\nB,2\nC,many\n", "line 4: goals is 'many'"),
        ("", "empty"),
    ],
)
def test_unusable_tables(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text).select()


def test_typed_values():
    typed = ["points=20,5, Mean HR = 61;30m time=4.1", "x (m, left)=-1e-3"]
    assert typed_values(typed) == {
        "points": 20.5,
        "Mean HR": 61,
        "30m time": 4.1,
        "x (m, left)": -0.001,
    }
    for text in ("points", "points=", "points=high", "steps=12,000", "a=1=2"):
        with pytest.raises(InputError, match="--assign"):
            typed_values([text])
