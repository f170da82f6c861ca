import polars as pl
import pytest
import xlsxwriter

from backcourt_models.errors import InputError
from backcourt_stream.sources.tables import content
from backcourt_stream.sources.tables.table import read_any_table

ATHLETES = {
    "Name": ["Müller, A", "B", "C"],
    "Größe": [1.855, 1.9, None],
    "Steps": [1234, 980, 12000],
}


def saved(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "athletes.csv"
    path.write_bytes(text.encode(encoding))
    return path


def understood(table):
    return {
        name: (table.amounts(name) if table.is_numeric(name) else table.rows[name]).to_list()
        for name in table.columns
    }


@pytest.mark.parametrize(
    "text",
    [
        'Name,Größe,Steps\n"Müller, A",1.855,1234\nB,1.9,980\nC,,12000',
        'Name,Größe,Steps\n"Müller, A",1.855,"1,234"\nB,1.9,980\nC,n/a,"12,000"\n',
        "\ufeffName; Größe ;Steps;\r\nMüller, A;1,855;1.234;\r\n;;;\r\nB;1,9;980;\r\nC;-;12.000;",
        "Squad, men, 2026\n\nName;Größe;Steps\nMüller, A;1,855;1 234\nB;1,9;980\nC;;12’000\n",
        "Squad\t1.2.2026\t\nName\tGröße\tSteps\nMüller, A\t1.855\t1234\nB\t1.9\t980\nC\t\t1.2e4\n",
    ],
)
def test_a_table_of_unknown_columns_reads_the_same_however_it_was_saved(tmp_path, text):
    assert understood(read_any_table(saved(tmp_path, text))) == ATHLETES


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_another_encoding_is_refused_with_the_option_that_reads_it(tmp_path, encoding):
    path = saved(tmp_path, pl.DataFrame(ATHLETES).write_csv(), encoding)
    with pytest.raises(InputError, match=f"--encoding 'athletes.csv={encoding}'"):
        read_any_table(path)
    for option in (encoding, f"athletes.csv={encoding}", f"ascii, athletes.csv={encoding}"):
        assert understood(read_any_table(path, encoding=option)) == ATHLETES


def test_a_workbook_is_read_past_its_cover_sheet_and_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet().write(0, 0, "Cover")
        sheet = book.add_worksheet()
        sheet.write(1, 1, "Squad")
        for column, (name, values) in enumerate(ATHLETES.items(), start=1):
            sheet.write_column(3, column, [name, *values])
    table = read_any_table(tmp_path / "a.xlsx")
    assert understood(table) == ATHLETES
    assert table.rows["line"].to_list() == [5, 6, 7]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a;b\nx;1.234\ny;980\n", "line 2: b is '1.234', which may be decimals or thousands"),
        ("a,b\nx,1\ny,2\nz,3o\n", "line 4: b is '3o', which is not a number"),
        ("a,b,b\nx,1,2\n", "2 columns named 'b'"),
        ("Dear coach\nsee you\n", "not a table"),
        ("", "empty"),
    ],
)
def test_doubt_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        understood(read_any_table(saved(tmp_path, text)))


def test_small_files_that_unpack_to_too_much_are_refused(tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Name")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="reaches XFD1048576"):
        read_any_table(tmp_path / "a.xlsx")
    monkeypatch.setattr(content, "MAX_ROWS", 2)
    pl.DataFrame(ATHLETES).write_parquet(tmp_path / "a.parquet")
    with pytest.raises(InputError, match="3 rows; the limit is 2"):
        read_any_table(tmp_path / "a.parquet")
