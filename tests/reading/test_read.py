import csv
import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st

from lrcore import DataError, limits, read_table
from lrcore.reading.notes import Cell, StrayCells


def read(text, **options):
    return read_table(text.encode(), **options)


def random_table(seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(6, 40)
    columns = {
        "amount": rng.uniform(-5000, 90_000, rows).round(2),
        "count": rng.integers(0, 900, rows),
        "home town": rng.choice(["New York", "Oslo", "Lima, Peru", 'the "hub"'], rows),
        "gappy": np.where(np.arange(rows) % 5 == 2, np.nan, rng.uniform(0, 9, rows).round(1)),
        "day": pd.to_datetime(rng.integers(0, 9000, rows), unit="D").astype("datetime64[us]"),
    }
    chosen = rng.permutation(list(columns))[: rng.integers(1, 6)]
    return pd.DataFrame({name: columns[name] for name in chosen} | {"label": rng.choice(["yes", "no"], rows)})


def workbook(frame, kind, above=0):
    file = io.BytesIO()
    if kind == "parquet":
        frame.to_parquet(file)
    elif kind == "xls":
        book = xlwt.Workbook()
        sheet = book.add_sheet("one")
        for i, row in enumerate([frame.columns, *frame.astype(object).to_numpy()], above):
            for j, cell in enumerate(row):
                if not pd.isna(cell):
                    sheet.write(
                        i,
                        j,
                        cell,
                        xlwt.easyxf(num_format_str="YYYY-MM-DD" if isinstance(cell, datetime.date) else "General"),
                    )
        book.save(file)
    else:
        frame.to_excel(file, index=False, startrow=above, startcol=above, engine="odf" if kind == "ods" else "openpyxl")
    return file.getvalue()


@settings(max_examples=200)
@given(
    seed=st.integers(0, 10**6),
    separator=st.sampled_from([",", ";", "\t", "|", " "]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    above=st.sampled_from(["", "\n\n", "Quarterly report\n", "Sales, by region\n\n", "Title\nMade on 3 May\n\n"]),
    numbers=st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}", "{:.2f} €"]),
    dates=st.sampled_from(["%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y/%m/%d %H:%M"]),
    missing=st.sampled_from(["", "NA", "?", "n/a"]),
    commas=st.booleans(),
    padded=st.booleans(),
)
def test_random_tables_in_every_text_form(
    seed, separator, encoding, ending, above, numbers, dates, missing, commas, padded
):
    frame = random_table(seed)

    def cell(value):
        if isinstance(value, float):
            written = numbers.format(value).translate(str.maketrans(".,", ",.") if commas else {})
            value = missing if np.isnan(value) else written
        text = value.strftime(dates) if isinstance(value, datetime.date) else str(value)
        if separator in text or '"' in text or (not text and separator == " "):
            text = '"' + text.replace('"', '""') + '"'
        return f"  {text} " if padded else text

    lines = [separator.join(map(cell, row)) for row in [frame.columns, *frame.astype(object).to_numpy()]]
    lines.insert(3, "")
    text = (above + "\n".join(lines) + "\n\n").replace("\n", ending)
    pd.testing.assert_frame_equal(read_table(text.encode(encoding)).frame, frame)


@settings(max_examples=20)
@given(st.integers(0, 10**6), st.sampled_from(["xlsx", "xls", "ods", "parquet"]), st.sampled_from([0, 2]))
def test_random_tables_in_every_binary_form(seed, kind, above):
    frame = random_table(seed)
    pd.testing.assert_frame_equal(read_table(workbook(frame, kind, above)).frame, frame)


SAMPLES = [
    random_table(1).to_csv().encode(),
    *(workbook(random_table(1), kind) for kind in ("xlsx", "xls", "ods", "parquet")),
]


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.integers(0, 10**6), st.booleans())
def test_mangled_bytes_give_a_table_or_a_data_error(data, seed, cut):
    rng, mangled = np.random.default_rng(seed), bytearray(data)
    for place in rng.integers(0, len(data), rng.integers(1, 6)):
        mangled[place] = rng.integers(256)
    try:
        table = read_table(bytes(mangled[: rng.integers(len(data))] if cut else mangled))
    except DataError as error:
        assert str(error)
    else:
        assert len(table.frame) and table.frame.columns.is_unique


def test_none_is_a_plan_and_a_space_is_missing():
    frame = read("fee,plan,y\n1.5,None,0\n ,Basic,1\n2.5,None,1").frame
    assert frame.fee.fillna(-1).tolist() == [1.5, -1, 2.5]
    assert frame.plan.tolist() == ["None", "Basic", "None"]


def test_gbk():
    assert read_table("年龄,违约\n41,是\n27,否\n".encode("gbk")).frame.to_dict("list") == {
        "年龄": [41, 27],
        "违约": ["是", "否"],
    }


def test_a_stray_word_is_named_with_its_row():
    table = read("x,y\n" + "".join(f"{'twelve' if i == 11 else i / 2},{i % 2}\n" for i in range(200)))
    assert table.frame.x.isna().sum() == 1
    assert '"twelve" in row 12 (line 13)' in table.notes[0]
    assert table.typed_notes == (StrayCells("x", "number", (Cell("twelve", row=12, line=13),), count=1),)


def test_a_note_counts_what_it_does_not_name():
    table = read("a,b,c\n" + "1,2,3\n4,5\n" * 6 + "1,2,3\n" * 20)
    assert table.notes == ("Too few cells on line 3, 5, 7 and 3 more: the last columns are missing there.",)


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("x\n1\n2\n", ","),
        ("town  ,  y\nNew York  ,  1\nSan Juan  ,  0\n", ","),
        ("name,y\nLee  Ann,1\nDam  Bo,0\n", ","),
        ("day,y\n" + "04 May 2020 03:05 PM,1\n" * 30, ","),
        ("  1,5   22,25  0\n111,5    2,75  1\n  3,5  122,25  1\n", " "),
        ("Sales, by region\n\nday|y\nJuly 26, 1976|no\nMay 23, 1984|yes\nMay 27, 1982|yes\n", "|"),
    ],
    ids=["one column", "padded", "spaces in cells", "times", "lined up, with decimal commas", "a comma in every row"],
)
def test_the_separator_is_not_confused_with_what_cells_hold(text, separator):
    assert read(text).reading["separator"] == separator


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("3rd Sept. 2020", "2020-09-03"),
        ("Mon, May 4, 2020", "2020-05-04"),
        ("04-MAY-69", "1969-05-04"),
        ("2020年5月4日", "2020-05-04"),
        ("4 March 2020, 3:05 pm", "2020-03-04 15:05"),
        ("2020-05-04 12:05 AM", "2020-05-04 00:05"),
        ("2020-05-04 12:05:01.25 PM", "2020-05-04 12:05:01.25"),
        ("2020-05-04 0:30 am", "2020-05-04 00:30"),
        ("2020-05-04 13:30 pm", "2020-05-04 13:30"),
        ("2020-05-04T01:05:00+02:00", "2020-05-03 23:05"),
    ],
)
def test_dates(text, moment):
    days = read(f"day;y\n{text};1\n2001-02-03;0\n").frame.day
    assert days.tolist() == [pd.Timestamp(moment), pd.Timestamp("2001-02-03")]


def test_a_word_in_the_place_of_a_month_makes_no_date():
    assert read("seat;y\n12 Row 34;1\n13 Box 20;0\n").frame.seat.tolist() == ["12 Row 34", "13 Box 20"]


def test_a_common_word_among_few_numbers_is_a_level():
    assert set(read("children,y\n" + "0,a\n1,b\n2,a\n3+,b\n" * 5).frame.children) == {"0", "1", "2", "3+"}


def test_case_and_spaces_do_not_make_new_levels():
    table = read("x,y\n1,Yes\n2, yes\n3,Yes \n4,NO\n5,No\n6,No\n")
    assert table.frame.y.tolist() == ["Yes"] * 3 + ["No"] * 3
    assert "merged" in table.notes[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1.5,0\n2.5,1\n", {"column 1": [1.5, 2.5], "column 2": [0, 1]}),
        ("a,a,\n1,2,3\n4,5,6\n", {"a": [1, 4], "a (2)": [2, 5], "column 3": [3, 6]}),
        ("a,b\n1,2,\n3,4,\n", {"a": [1, 3], "b": [2, 4]}),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', {"column 1": [1, 2], "a": [5, 7], "b": [6, 8]}),
        ("a;b\n1.250;0,5\n2.500;0,75\n", {"a": [1250, 2500], "b": [0.5, 0.75]}),
        ("a,b\n45%,(3)\n7.5 %,−2\n", {"a": [0.45, 0.075], "b": [-3, -2]}),
        ("Title,,\n,,\na,b,c\n1,2,x\n3,4,y\n,,\nSource: a survey,,\n", {"a": [1, 3], "b": [2, 4], "c": ["x", "y"]}),
        ("0,1,2\n5,6,1\n7,8,0\n", {"0": [5, 7], "1": [6, 8], "2": [1, 0]}),
        ("zip,b\n01234,1\n90210,0\n", {"zip": ["01234", "90210"], "b": [1, 0]}),
        ('a,b\n"two\nlines",1\nx,2\n', {"a": ["two\nlines", "x"], "b": [1, 2]}),
        ("a,b,c\nx,1,2\ny,3,4\nTotal,4,6\n", {"a": ["x", "y"], "b": [1, 3], "c": [2, 4]}),
        ("a,b\nkg,cm\n1,2\n3,4\n", {"a": [1, 3], "b": [2, 4]}),
        ("```\na,b\n1,2\n３．５,4\n5,6\n```", {"a": [1, 3.5, 5], "b": [2, 4, 6]}),
        ("x\n1\n2\n", {"x": [1, 2]}),
        ("colour,size\nred,big\nblue,small\n", {"colour": ["red", "blue"], "size": ["big", "small"]}),
    ],
)
def test_layouts(text, expected):
    assert read(text).frame.to_dict("list") == expected


def test_sheets():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    for name, value in ("first", 1), ("second", 2):
        sheet = book.create_sheet(name)
        sheet.append(["x", "y"])
        sheet.append([value, 0])
    book.save(file := io.BytesIO())
    assert read_table(file.getvalue()).frame.x[0] == 1
    assert read_table(file.getvalue(), sheet="second").frame.x[0] == 2
    with pytest.raises(DataError, match="no sheet called third"):
        read_table(file.getvalue(), sheet="third")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"a,b\n", "no rows"),
        (b"a,b,c\n1,2,3\n4,5,6\n7,8", "cut off"),
        (b'a,b\n1,"x\n2,y\n', "never closes"),
        (b"a,b\n1,2\n3,4,5\n6,7\n8,9\n", "Line 3 has 3 cells"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b'{"a": [1, 2]}', "not a table"),
        (SAMPLES[1][:900], "cut off"),
        (SAMPLES[4][:900], "cut off"),
        (b"x," * 2001 + b"\n" + b"1," * 2001, "columns: 2,001"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(DataError, match=cause):
        read_table(data)


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("FILE_MB", "too large"), ("UNPACKED_MB", "unpacked"), ("CELLS", "cells"), ("COLUMNS", "columns")],
)
@pytest.mark.parametrize("data", SAMPLES, ids=["csv", "xlsx", "xls", "ods", "parquet"])
def test_limits_hold_for_every_format(monkeypatch, data, limit, cause):
    monkeypatch.setattr(limits, limit, 0)
    with pytest.raises(DataError, match=cause):
        read_table(data)


def test_a_far_away_cell_is_refused_before_the_sheet_is_allocated():
    book = openpyxl.Workbook()
    book.active["A1"], book.active["ALL1000000"] = "x", "stray"
    book.save(file := io.BytesIO())
    with pytest.raises(DataError, match="cells"):
        read_table(file.getvalue())


def test_repeated_rows_in_ods_are_counted_before_they_are_written_out():
    source, file = zipfile.ZipFile(io.BytesIO(SAMPLES[3])), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            archive.writestr(
                name,
                source.read(name).replace(
                    b"<table:table-row>", b'<table:table-row table:number-rows-repeated="900000">'
                ),
            )
    with pytest.raises(DataError, match="cells"):
        read_table(file.getvalue())


def test_real_files(real_data):
    with (real_data / "SOURCES.tsv").open(encoding="utf-8") as sources:
        for source in csv.DictReader(sources, delimiter="\t"):
            table = read_table(real_data / source["file"])
            assert (len(table.frame), table.target) == (int(source["rows"]), source["target"])
