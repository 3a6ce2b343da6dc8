import json
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from camstudy.core.errors import UserError
from camstudy.core.tables import csv_text, grid, read_table, write_csv, write_xlsx
from support import reference_data

CLEAN = "id,mode,rt_s\n007,été,0.5\n008,run,1.25\n010,run,-12\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [("007", "été", 0.5), ("008", "run", 1.25), ("010", "run", -12)]


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


def picked(table):
    return list(zip(*(table.values(name) for name in ("id", "mode", "rt_s")), strict=True))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


FORMS = {
    "clean": CLEAN,
    "decimal commas": GERMAN,
    "decimal commas under comments": "# Exported, today\n# By, me\n" + GERMAN,
    "decimal commas under a title": "Results, 2024\nLab 2, left\n" + GERMAN,
    "quoted decimal commas": CLEAN.replace("0.5", '"0,5"').replace("1.25", '"1,25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=;\n" + GERMAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "title": "My study,,\n,,\n" + CLEAN,
    "details": "Exported,2024-01-02\nStation,north\n" + CLEAN,
    "group headings": "Who,,Values\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "units": CLEAN.replace("rt_s\n", "rt_s\n,,s\n"),
    "empty rows": CLEAN.replace("\n", "\n,,\n  \n"),
    "empty columns": "".join(f",{line.replace(',', ',,')},\n" for line in CLEAN.split()),
    "other headers": CLEAN.replace("id,mode,rt_s", " ID , Mode,RT (s)"),
    "spaces": CLEAN.replace(",", " , "),
    "space after a quote": CLEAN.replace("007", '"007" '),
    "number styles": CLEAN.replace("0.5", "5E-1").replace("-12", "−１２.0"),
    "total": CLEAN + "Total,,-10.25\n",
    "footnote": CLEAN + "\nCollected in May\n",
    "joined files": CLEAN.replace("010", "\ufeffid,mode,rt_s\n010"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_reads_as_the_clean_file(read, form):
    assert picked(read(FORMS[form])) == ROWS


@pytest.mark.parametrize("form", ["title", "units", "total", "footnote", "joined files"])
def test_rows_left_out_are_mentioned(read, form):
    assert "left out" in read(FORMS[form]).notes[0]
    assert not read(CLEAN).notes


def test_data_that_resemble_clutter_are_kept(read):
    assert len(read("method,gain\nmedian,1\nmode,5\nmean,2\n")) == 3
    assert len(read("size,sex\nm,m\ns,f\n")) == 2
    assert read("colour,n\n#ff0000,1\n#00ff00,2\n").values("colour") == ["#ff0000", "#00ff00"]
    assert read("#,name\n1,a\n").columns == ["#", "name"]
    assert read('clip name\nclip 1\n"a, b"\n').rows == [
        {"clip name": "clip 1"},
        {"clip name": "a, b"},
    ]
    assert read("id,1,2\na,5,6\n").columns == ["id", "1", "2"]


def test_an_unnamed_column_does_not_turn_data_into_the_header(read):
    assert read('"",id,x\n1,a,5\n2,b,6\n').columns == ["column_1", "id", "x"]
    assert read("id,,x\na,left,5\nb,right,6\nc,up,7\n").columns == ["id", "column_2", "x"]


def test_identifiers_stay_text_on_request(read):
    content = "id,x\n7,NA\nNA,2\n1e3,\n"
    table = read(content, text=["ID"])
    assert table.values("id") == ["7", "NA", "1e3"]
    assert table.values("x") == [None, 2, None]
    assert read(content).values("id") == [7, None, 1000]


def test_psychopy_lists_and_truth_values(read):
    table = read("keys,rt,corr,\nNone,None,FALSE,\nleft,[0.46],True,\n,[],,\n")
    assert table.values("keys") == ["None", "left", None]
    assert table.numbers("rt") == [None, 0.46, None]
    assert table.numbers("corr") == [0, 1, None]


def test_errors_name_the_source_line(read):
    table = read('Title,\n\nnote,rt\n"two\nlines",1\n\nb,2 ms\n')
    assert table.lines == [4, 7]
    with pytest.raises(UserError, match=r"t.csv:7: rt: `2 ms` is not a number"):
        table.numbers("RT")
    with pytest.raises(UserError, match="Did you mean `note`"):
        table.values("notes")


@pytest.mark.parametrize("cell", ["inf", "1e999", "10²", "1_0", "1,5,0"])
def test_what_is_not_a_finite_number_is_refused(read, cell):
    with pytest.raises(UserError, match="not a number"):
        read(f"a\tx\np\t1\nq\t{cell}\n").numbers("x")


def test_an_ambiguous_number_is_settled_by_evidence_or_refused(read):
    content = "a\tx\np\t1,234\nq\t2,500\n"
    with pytest.raises(UserError, match=r":2: x: `1,234` is ambiguous"):
        read(content).values("x")
    assert read(content).values("a") == ["p", "q"]
    assert read(content, decimal=".").values("x") == [1234, 2500]
    assert read(content.replace("p", "0,5").replace("q", "1")).values("x") == [1.234, 2.5]
    assert read(content.replace("p", "0.5").replace("q", "1")).values("x") == [1234, 2500]
    assert read("a;x\np;1.234,5\nq;12 000\n").values("x") == [1234.5, 12000]
    with pytest.raises(UserError, match="ambiguous"):
        read("a;x\n0,5;1.234\n").values("x")


def test_doubtful_cells_are_mentioned(read):
    table = read("mode,x\nwalk,1\nWalk,2\nrun,3\nrun,four\n")
    assert table.rows[0] == {"mode": "walk", "x": "1"}
    assert "`Walk` and `walk`" in table.notes[0]
    assert ":5: x: `four` is not a number" in table.notes[1]
    table = read("x\n(1)\n(2)\n3\n")
    assert table.values("x") == ["(1)", "(2)", "3"]
    assert "`(1)` is not a number" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("1,2\n3,4\n", ":1: the table has no header"),
        ("a,x\np,1\nq,2,5\nr,3\n", ":3: this row has 3 cells"),
        ('a,x\n"p,1\nq,2\nr,3\n', ":2: a quotation mark"),
        ("a,a\n1,2\n", "two different columns are named `a`"),
        (b"\xd0\xcf\x11\xe0" + bytes(99), "another format than .xlsx"),
        (b"PK\x03\x04 cut short", "damaged"),
        (bytes(range(1, 256)), "not a table"),
    ],
)
def test_bad_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(UserError, match=message):
        read(content)


def test_a_table_over_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(grid, "LIMIT_CELLS", 8)
    with pytest.raises(UserError, match="limit of 8 cells"):
        read(CLEAN)


def test_a_file_with_no_header_takes_the_given_names(read):
    table = read("# a path\n0.0  1 2\n 0.1 3 4\n", "path.txt", names=["t", "x", "y"])
    assert table.rows == [{"t": 0, "x": 1, "y": 2}, {"t": 0.1, "x": 3, "y": 4}]


def test_a_workbook_reads_as_the_clean_file(tmp_path):
    path = tmp_path / "t.xlsx"
    rows = [[7, "été", "0,5"], [8, "run", 1.25], ["010", None, -12.0]]
    data = [["My study"], [], *([None, *row] for row in [["ID", "Mode ", "RT (s)"], *rows])]
    book = workbook(path, notes=[["Read me"], ["Some words"]], data=data)
    book["data"]["B4"].number_format = book["data"]["B5"].number_format = "000"
    book["data"].merge_cells("C5:C6")
    book.save(path)
    table = read_table(path)
    assert picked(table) == ROWS
    assert table.place(0) == f"{path} [data]:4"
    assert read_table(path, sheet="Notes").columns == ["Read me"]
    with pytest.raises(UserError, match="Did you mean `data`"):
        read_table(path, sheet="date")


def test_a_formula_with_no_result_is_not_a_gap(tmp_path):
    workbook(tmp_path / "t.xlsx", data=[["a", "b"], [1, "=A2*2"]])
    with pytest.raises(UserError, match="formula in B2 has no stored result"):
        read_table(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    "name", ["change_detection.csv", "output_stop_signal.csv", "same_different_images.xlsx"]
)
def test_public_psychopy_files(name):
    path = reference_data(f"conditions/{name}")
    expected = json.loads(path.with_suffix(".expected.json").read_text())
    table = read_table(path)
    assert table.columns == expected["columns"]
    assert len(table) == expected["n_rows"]
    assert len({tuple(row.values()) for row in table.rows}) == expected["n_distinct_rows"]
    empty = [name for name in table.columns if set(table.values(name)) == {None}]
    assert empty == expected["empty_columns"]
    for key in table.form.keys() & expected.keys():
        assert table.form[key] == expected[key]
    for key, row in (("first_row", 0), ("last_row", -1)):
        for column, value in expected.get(key, {}).items():
            assert table.texts(column)[row] == str(value)
    for column, counts in expected.get("correctness_columns", {}).items():
        filled = [value for value in table.numbers(column) if value is not None]
        assert {"n_filled": len(filled), "n_correct": sum(filled)} == counts


HOSTILE = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\t=1", " =1", "'=1", "'a", "007", "NA", "12", "true"]
HOSTILE += ["#N/A", " a ", 'a"b,\r\nc', "\x07", "_x000D_", "Total", "1,5", "日本語", "-", "e\u0301"]
CELLS = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(-(10**12), 10**12),
    st.floats(allow_nan=False, allow_infinity=False),
    st.text(min_size=1, max_size=8),
    st.sampled_from(HOSTILE),
)


@given(st.lists(CELLS, max_size=8))
def test_what_is_written_is_read_back_unchanged(tmp_path_factory, cells):
    cells = [*cells, *HOSTILE]
    folder = tmp_path_factory.getbasetemp()
    rows = [(cell, index) for index, cell in enumerate(cells)]
    write_csv(folder / "t.csv", ["=a", "1"], rows)
    write_xlsx(folder / "t.xlsx", {"data": (["=a", "1"], rows)})
    for name in ("t.csv", "t.xlsx"):
        assert repr(read_table(folder / name, exact=True).values("=a")) == repr(cells)


def test_no_written_cell_is_a_formula(tmp_path, read):
    rows = [[text] for text in HOSTILE[:6]]
    lines = csv_text(["a"], rows).splitlines()[1:]
    assert all(line.lstrip('"').startswith("'") for line in lines)
    assert read(csv_text(["a", "b"], [["=1+1", -2]])).rows == [{"a": "=1+1", "b": -2}]
    write_xlsx(tmp_path / "t.xlsx", {"a/b": (["a"], rows), "A:b": (["a"], [])})
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert book.sheetnames == ["a-b", "A-b 2"]
    assert {cell.data_type for cell in book["a-b"]["A"]} == {"s"}


def test_numpy_values_and_gaps():
    row = [np.float64(0.1), np.int64(3), np.bool_(True), np.nan, pd.NA, np.inf, [0.5, 1]]
    assert csv_text(list("abcdefg"), [row]).splitlines()[1] == "0.1,3,true,,,,0.5 1"


def test_a_workbook_holds_no_clock_time(tmp_path):
    write_xlsx(tmp_path / "t.xlsx", {"data": (["a"], [[1]])})
    with zipfile.ZipFile(tmp_path / "t.xlsx") as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
        assert archive.read("docProps/core.xml").count(b"1980-01-01") == 2


def test_reading_text_loads_nothing_heavy(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n")
    code = (
        "import sys, pathlib; from camstudy.core.tables import read_table;"
        "read_table(pathlib.Path('t.csv')).rows;"
        "sys.exit(bool({'numpy', 'pandas', 'openpyxl'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=False).returncode == 0
