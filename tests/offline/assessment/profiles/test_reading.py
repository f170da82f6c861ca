import numpy as np
import polars as pl
import pytest

from backcourt_models.errors import InputError
from backcourt_offline.assessment.profiles import read_athletes
from backcourt_offline.assessment.profiles.arguments import parse_values
from backcourt_offline.assessment.profiles.summary_rows import summary_rows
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
        ("name,goals\n", "no rows below the header"),
        ("A,183,80.5\nB,190,91\nC,178,77\nD,201,99\n", "no headings"),
        ("A;183 cm\nB;190 cm\nC;178 cm\nD;201 cm\n", "no headings"),
        ("name,goals\nA,1\nB,2\nC,many\n", "line 4: goals is 'many'"),
        ("", "empty"),
    ],
)
def test_unusable_tables(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text).select()


def test_years_are_headings(tmp_path):
    assert read(tmp_path, "name,2023,2024\nA,1,5\nB,7,2\nC,4,4\n").features == ("2023", "2024")


def summary(frame, name, statistic):
    numbers = getattr(pl.exclude(frame.columns[0]), statistic)().round(1)
    return frame.select(pl.lit(name, pl.String).alias(frame.columns[0]), numbers)


@pytest.mark.parametrize(
    "arranged",
    [
        lambda f: [f, summary(f, "Összesen", "sum")],
        lambda f: [f, summary(f, None, "sum")],
        lambda f: [summary(f, "Équipe", "mean"), f],
        lambda f: [f, summary(f, "合計", "sum"), summary(f, "Ø", "mean"), summary(f, "s", "std")],
        lambda f: [f, summary(f.tail(20), "Team total", "sum")],
        lambda f: [
            f[:9],
            summary(f[:9], "A", "sum"),
            f[9:],
            summary(f[9:], "B", "sum"),
            summary(f, "Σ", "sum"),
        ],
    ],
)
def test_a_summary_row_is_known_by_its_numbers(tmp_path, arranged):
    table = read(tmp_path, pl.concat(arranged(squad_frame()), how="vertical_relaxed").write_csv())
    assert table.names == squad().names
    assert table.notes[0].startswith("Left out as a summary")


def test_athletes_are_hardly_ever_taken_for_a_summary():
    rng, mistaken = np.random.default_rng(0), 0
    for _ in range(200):
        rows, columns = rng.integers(4, 30), rng.integers(1, 7)
        ability = rng.gamma(4, 0.25, (rows, 1))
        values = rng.poisson(ability * rng.choice([0.3, 3, 30], columns)).astype(float)
        mistaken += summary_rows(values, ["Player"] * rows).sum()
    assert mistaken <= 1


def test_parse_values():
    typed = ["points=20,5, Mean HR = 61;30m time=4.1", "x (m, left)=-1e-3"]
    assert parse_values(typed) == {
        "points": 20.5,
        "Mean HR": 61,
        "30m time": 4.1,
        "x (m, left)": -0.001,
    }
    for text in ("points", "points=", "points=high", "steps=12,000", "a=1=2"):
        with pytest.raises(InputError, match="--assign"):
            parse_values([text])


def test_a_unit_in_every_cell_is_read_past_and_mixed_units_are_not(tmp_path):
    table = read(tmp_path, "name;height;reach\nA;191 cm;2,1 m\nB;n/a;205 cm\nC;188,5cm;2 m\n")
    assert table.features == ("height",)
    assert table.values[[0, 2], 0].tolist() == [191, 188.5]
    assert table.notes == ("Left out as not numbers: reach.",)


def test_ids_and_an_earlier_runs_clusters_are_no_features(tmp_path):
    table = read(tmp_path, "athlete,cluster,TeamID,grid\nA,1,7,1\nB,2,7,2\nA,1,8,4\n").select()
    assert table.features == ("grid",)
    assert "On several rows, each taken as an athlete of its own: A." in table.notes


def test_a_feature_that_looks_like_a_formula_can_be_typed():
    assert parse_values(["a=1,=b=2"]) == {"a": 1, "=b": 2}
