"""Workbooks, Parquet, encodings, and the files that are refused."""

import datetime
import gzip
import io
import time
import tracemalloc
import uuid

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from lrcore.errors import DataError
from lrcore.reading.grid import read_grid
from lrcore.reading.questions import AmbiguityError

TABLE = [["age", "y"], [30, 0], [41, 1], [52, 0]]


def xlsx(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_typed_cells_stay_typed():
    day = datetime.datetime(2024, 2, 1)
    rows = [
        ["mixed", "number", "day", "flag", "code"],
        [1.234, 1.5, day, True, "007"],
        [2.345, None, None, False, "008"],
        ["2,5", 3, day, True, None],
        ["#REF!", 4, day, False, "009"],
    ]
    cells = read_grid(xlsx(data=rows)).cells
    assert cells.mixed.tolist() == [1.234, 2.345, "2,5", "#REF!"]
    assert cells.number.fillna(-1).tolist() == [1.5, -1, 3, 4]
    assert (cells.day.dtype, cells.day[0], cells.day.isna().sum()) == ("datetime64[us]", day, 1)
    assert cells.flag.tolist() == ["True", "False", "True", "False"]
    assert cells.code.tolist() == ["007", "008", "", "009"]


def test_a_sheets_lines_are_its_row_numbers():
    rows = [[], [None, "Report"], [], *([None, *row] for row in TABLE), [None, 123, 1], [None, "Source: us"]]
    rows[6:6] = [[None, 0, 0]]
    grid = read_grid(xlsx(merged=["B2:C2", "B10:C10"], data=rows))
    assert (grid.header_line, list(grid.lines)) == (4, [5, 6, 7, 8])
    assert [entry.line for entry in grid.set_aside] == [1, 2, 3, 9, 10]
    assert grid.cells.age.dtype == "int64"


@pytest.mark.parametrize("margin", [0, 2])
@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_merged_cells_repeat_their_value(engine, margin):
    frame = pd.DataFrame({"region": ["north", "north", "south"], "n": [1, 2, 3], "y": [0, 1, 0]})
    frame.set_index(["region", "n"]).to_excel(file := io.BytesIO(), engine=engine, startrow=margin, startcol=margin)
    assert read_grid(file.getvalue()).cells.to_dict("list") == frame.to_dict("list")


def test_merged_cells_in_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    sheet.write(0, 0, "region")
    sheet.write_merge(1, 2, 0, 0, "north")
    for row, cell in enumerate(["y", 0, 1]):
        sheet.write(row, 1, cell)
    book.save(file := io.BytesIO())
    assert read_grid(file.getvalue()).cells.region.tolist() == ["north", "north"]


def test_headings_merged_over_the_header_are_a_title():
    rows = [["Before", None, "After", None], ["a", "b", "c", "d"], [1, 2, 3, 4], [5, 6, 7, 9]]
    assert list(read_grid(xlsx(merged=["A1:B1", "C1:D1"], data=rows)).cells) == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    "about",
    [
        [["Read me"]],
        [["Study", "Ageing"], ["Author", "Ann Lee"]],
        [["no", "variable", "meaning"], [1, "age", "in years"], [2, "y", "died"], [3, "z", "gone"], [4, "w", "gone"]],
    ],
)
def test_a_sheet_that_describes_the_data_is_passed_over(about):
    data = xlsx(about=about, data=TABLE)
    assert read_grid(data).reading["sheet"] == "data"
    assert read_grid(data).sheets == ("about", "data")


def test_the_first_of_two_tables_is_read_unless_the_second_is_expected():
    data = xlsx(first=TABLE, second=[["fee", "y"], *[[1, 0]] * 50])
    assert read_grid(data).reading["sheet"] == "first"
    assert read_grid(data, expected=[["Fee"]]).reading["sheet"] == "second"
    assert read_grid(data, expected=[["Fee"]], sheet=0).reading["sheet"] == "first"


def test_a_very_wide_sheet_does_not_stop_another():
    data = xlsx(small=TABLE, wide=[list(range(3000))] * 2)
    assert len(read_grid(data).cells) == 3
    with pytest.raises(DataError, match="columns"):
        read_grid(data, sheet="wide")


@pytest.mark.parametrize("far", ["Z1048576", "J1048576", "ALL9000"])
def test_a_far_cell_is_refused_before_its_rectangle_is_allocated(far):
    book = openpyxl.Workbook()
    book.active["A1"], book.active[far] = "x", 1
    book.save(file := io.BytesIO())
    with pytest.raises(DataError, match="cells"):
        read_grid(file.getvalue())


def test_a_far_cell_in_xls_is_refused_too():
    book = xlwt.Workbook()
    sheet = book.add_sheet("data")
    sheet.write(0, 0, "x")
    sheet.write(65_535, 255, 1)
    book.save(file := io.BytesIO())
    with pytest.raises(DataError, match="row 65,536"):
        read_grid(file.getvalue())


def test_parquet_is_read_without_its_binary_columns():
    columns = {
        "key": pa.array([uuid.UUID(int=2**127 + i).bytes for i in range(2)], pa.uuid()),
        "blob": [b"\xff", b"\xfe"],
        "big": [2**60 + 1, 2],
        "word": ["a", None],
        "flag": [True, None],
    }
    pq.write_table(pa.table(columns), file := io.BytesIO())
    grid = read_grid(file.getvalue())
    assert grid.cells.to_dict("list") == {"big": [2**60 + 1, 2], "word": ["a", ""], "flag": ["True", ""]}
    assert [note.column for note in grid.notes] == ["key", "blob"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("年龄,违约\n41,是\n27,否\n", "gbk"),
        ("年齡,違約\n41,是\n27,否\n", "big5"),
        ("年齢,性別,購入\n41,男性,はい\n27,女性,いいえ\n", "shift_jis"),
        ("나이,성별\n41,남자\n27,여자\n", "euc_kr"),
        ("возраст,город\n41,Москва\n27,Казань\n", "cp1251"),
        ("wiek,miasto\n41,Łódź\n27,Gdańsk\n3,Białystok\n", "cp1250"),
        ("fee,y\n£5,1\n£6,0\n", "cp1252"),
        ("Größe,Stadt\n1,München\n2,Köln\n", "cp1252"),
        ("größe,y\n1,0\n2,1\n", "utf-16"),
    ],
)
def test_encodings(text, encoding):
    assert read_grid(text.encode(encoding)).cells.to_csv(index=False, lineterminator="\n") == text


@pytest.mark.parametrize("encoding", ["gbk", "big5", "shift_jis"])
def test_too_few_characters_to_tell_the_encoding_give_previews(encoding):
    data = ("sex,y\n" + "男,1\n女,0\n男,0\n" * 50).encode(encoding)
    with pytest.raises(AmbiguityError, match="line 2") as raised:
        read_grid(data)
    choice = next(choice for choice in raised.value.questions[0].choices if "男,1" in choice.label)
    assert set(read_grid(data, **choice.options).cells.sex) == {"男", "女"}


def stata():
    pd.DataFrame({"x": [1, 2]}).to_stata(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"% Iris\n\n@RELATION iris\n@ATTRIBUTE x REAL\n@DATA\n1\n", "ARFF"),
        (b"$FL2@(#) IBM SPSS STATISTICS\x02\x00", "SPSS"),
        (stata(), "Stata"),
        (b"<stata_dta><header>", "Stata"),
        (bytes(12) + b"\xc2\xea\x81\x60\xb3\x14", "SAS"),
        (gzip.compress(b"X\n\x00\x00\x00\x03"), "rds"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_refused_by_name(data, name):
    with pytest.raises(DataError, match=name):
        read_grid(data)


@pytest.mark.parametrize(
    "cell",
    ["-" + " " * 50_000 + "1" + " " * 50_000 + "x", "1" * 100_000 + "x", '"' * 100_001, ' "a' * 30_000, "#" * 100_000],
    ids=["spaces", "digits", "quotes", "open quotes", "hashes"],
)
def test_time_is_linear_in_a_cell(cell):
    read_grid(b"a,b\n1,2\n")  # so that imports are not timed
    began = time.process_time()
    read_grid(f"a,b\n{cell},1\n2,3\n{cell},4\n".encode(), quotes=False)
    with pytest.raises(DataError):
        read_grid(f'a,b\n{cell},1\n2,3\n4,5\n6,7\n8,9,10\n1,2\n"'.encode())
    assert time.process_time() - began < 2


@pytest.mark.parametrize("cell", [b"12,", b"12," * 20 + b'"\n",', b"12 "], ids=["commas", "lines", "spaces"])
def test_one_enormous_row_is_refused_in_little_memory(cell):
    data = cell * (20_000_000 // len(cell))
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match="too long"):
            read_grid(data, encoding="utf-8", separator=chr(cell[-1]), quotes=True)
        assert tracemalloc.get_traced_memory()[1] < 50_000_000
    finally:
        tracemalloc.stop()
