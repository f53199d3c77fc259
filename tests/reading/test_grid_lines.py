"""Which lines of a text file become header, data or set aside."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrcore.errors import DataError
from lrcore.reading.grid import SetAside, read_grid
from lrcore.reading.ledger import CONTINUED, EMPTY, REMARK, REPEATED_HEADER, SECOND_HEADER, SUMMARY, TITLE
from lrcore.reading.questions import AmbiguityError

XY = "0,0\n0,0\n0,0\n0,1\n1,1\n1,1\n1,1\n1,0\n" * 5
SITES = "site,n,y\nLeeds,10,0\nYork,25,1\nHull,31,0\nBath,47,1\nEly,52,1\n"


def read(text, **options):
    return read_grid(text.encode(), **options)


def rows(grid):
    return grid.cells.to_numpy().tolist()


def reasons(grid):
    return {entry.line: entry.reason for entry in grid.set_aside}


def question(data, **options):
    with pytest.raises(AmbiguityError) as raised:
        read_grid(data, **options)
    return raised.value.questions[0]


def test_a_clean_file_has_nothing_to_report():
    grid = read(SITES)
    assert (grid.header_line, list(grid.lines), list(grid.set_aside), grid.notes) == (1, [2, 3, 4, 5, 6], [], ())
    assert grid.reading == {"encoding": "utf-8", "separator": ",", "header": True}


def test_cells_are_as_they_came():
    assert rows(read("id,fee,y\n007, 41000 ,NA\n008,,no\n")) == [["007", " 41000 ", "NA"], ["008", "", "no"]]


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("resection,age,died\n" + "Partial,50,0\n" * 50 + "Total,60,1\n" * 50, 100),
        ("resection,age,died\n" + "Partial,50,0\nPartial,55,1\n" * 5 + "Total,60,1\n", 11),
        ("a,b,y\n<5,<1,no\n7,2,yes\n9,3,no\n12,4,yes\n", 4),
        ("a,b,y\nlow,high,no\n7,2,yes\n9,3,no\n12,4,yes\n", 4),
        ("a,b,y\n5 kg,3 cm,maybe\n7,2,yes\n9,3,no\n12,4,yes\n", 4),
        ("name,,y\nBob,few,no\nAl,1,no\nCy,2,yes\nDi,3,no\n", 4),
        ("a,b,y\nNA,?,\n7,2,yes\n9,3,no\n12,4,yes\n", 4),
        ("x,y\n" + XY + ",2\n", 41),
        ("x,y\n1,2\n2,3\n3,5\n", 3),
        (SITES + "Rye,33,1\n", 6),
        (SITES + "Rye,,\n", 6),
        (SITES + "\nRye,8,0\n", 6),
        (SITES + "Total,160,1\nRye,8,0\n", 7),
        ("5,,\n1,2,0\n3,4,1\n5,6,0\n", 4),
        ("text,y\nNote: one,1\nfine,0\ngood,1\nNote: two,0\n", 4),
    ],
    ids=[
        "Total is a category",
        "Total is a rare category",
        "bounds",
        "words beside a known level",
        "quantities",
        "under a header with a blank",
        "gaps",
        "a stray class",
        "a sum by chance",
        "a mean by chance",
        "only a name",
        "after an empty line",
        "a total in the middle that does not add up",
        "a thin first row",
        "cells like remarks",
    ],
)
def test_in_doubt_a_row_is_data(text, count):
    grid = read(text)
    assert len(grid.cells) == count
    assert set(reasons(grid).values()) <= {EMPTY}


@pytest.mark.parametrize(
    ("footer", "expected"),
    [
        ("Average,33,0.6\n", [SUMMARY]),
        ("Total,165,3\nAverage,33.0,0.60\n", [SUMMARY, SUMMARY]),
        (",165,3\n", [SUMMARY]),
        (",,3\n", [SUMMARY]),
        (",33,0.6\n", [SUMMARY]),
        ("All sites,165,3\n", [SUMMARY]),
        ("Median,31,1\n", [SUMMARY]),
        ("Source: a survey\n", [REMARK]),
        ("Source: ONS, 2020, table 4, page 7\n", [REMARK]),
        ("(5 rows affected)", [REMARK]),
        ("Total,165,3\n,,\nMade by Ann, finance\n", [SUMMARY, EMPTY, REMARK]),
    ],
)
def test_footers_are_listed_and_can_be_kept(footer, expected):
    grid = read(SITES + footer)
    assert len(grid.cells) == 5
    assert reasons(grid) == dict(enumerate(expected, 7))
    assert "totals or remarks" in grid.notes[-1].sentence()
    keep = [entry.line for entry in grid.set_aside if entry.can_keep]
    kept = read(SITES + footer, keep=keep)
    assert list(kept.lines) == [*grid.lines, *keep]
    assert kept.reading["keep"] == keep


def test_a_total_is_checked_against_a_long_table_with_decimal_commas():
    grid = read("site;fee;y\n" + "a;1.000,25;0\nb;2,50;1\n" * 5000 + ";5.013.750,00;5000\n")
    assert list(grid.set_aside) == [SetAside(10_002, SUMMARY, ";5.013.750,00;5000", can_keep=True)]


def test_a_total_that_does_not_add_up_stays_and_is_pointed_at():
    grid = read(SITES + "Total,900,7\n")
    assert len(grid.cells) == 6
    assert "Line 7" in grid.notes[0].sentence()


def test_a_survey_export():
    top = 'x,y\n"How often,\nif ever?",Did you buy?\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n'
    grid = read(top + XY)
    assert (list(grid.cells), len(grid.cells)) == (["x", "y"], 40)
    assert reasons(grid) == {2: SECOND_HEADER, 3: CONTINUED, 4: SECOND_HEADER}


def test_titles_and_repeats_of_the_header():
    text = "Report\n\n" + SITES + SITES
    assert reasons(read(text)) == {1: TITLE, 2: EMPTY, 9: REPEATED_HEADER}
    assert list(read(text, keep=[1, 9]).lines) == [1, *range(4, 15)]


@pytest.mark.parametrize("end", ["", ",,"])
def test_a_header_that_ends_in_separators_above_words(end):
    grid = read("label,text,,\n" + f"ham,see you{end}\nspam,win now{end}\nham,ok{end}\n" * 3)
    assert (list(grid.cells), len(grid.cells)) == (["label", "text"], 9)


def test_wide_rows_of_numbers_are_no_title():
    with pytest.raises(DataError, match="Line 1 has 3 cells"):
        read("1,2,3\n4,5,6\n" + XY)


def test_row_names_after_a_subset_in_r():
    grid = read('"x" "y"\n"1" 5 0\n"2" 6 1\n"4" 7 0\n"7" 8 1\n')
    assert grid.cells.to_dict("list") == {"column 1": list("1247"), "x": list("5678"), "y": list("0101")}


def test_stray_quotes_among_tabs_swallow_nothing():
    grid = read('id\tnote\ty\n1\tok\t0\n2\t"loud\t1\n3\tfine\t0\n4\t6" crack\t1\n5\tok\t0\n')
    assert grid.cells.note.tolist() == ["ok", '"loud', "fine", '6" crack', "ok"]
    assert grid.reading["quotes"] is False


def test_ditto_marks_are_asked_about():
    data = b'site,n,y\nLeeds,1,0\n",2,1\n",3,0\nYork,4,1\n'
    asked = question(data)
    assert "line 3" in asked.cause
    assert [len(read_grid(data, **choice.options).cells) for choice in asked.choices] == [4, 3]


def test_a_quote_that_swallows_rows_among_proper_ones_is_asked_about():
    assert "line 3" in question(b'a,y\n"x",0\n"loud,1\nok,0\n"z",1\n"w",1\n"v",0\n').cause


def test_a_cell_of_several_lines_asks_nothing():
    grid = read('a,b,y\n1,"two\n\nlines",0\n2,"x, ""y""",1\n')
    assert grid.cells.b.tolist() == ["two\n\nlines", 'x, "y"']
    assert (list(grid.lines), list(grid.set_aside)) == ([2, 5], [])


def test_a_million_empty_lines():
    aside = read("x,y\n" + "\n" * 1_000_000 + XY).set_aside
    assert (len(aside), aside[-1], len(aside[:3])) == (1_000_000, SetAside(1_000_001, EMPTY, "", False), 3)


def test_every_line_under_the_expected_header_is_a_row():
    text = (
        "To score,today,all\n\n Site ,N,y\n,few,some\nA,1,0\n,,\n\n Site ,N,y\nB,2,1\nTotal,3,1\nAnn\nSource: a,b,c,d"
    )
    grid = read(text, expected=[["site"], ["count", "n"]])
    assert (grid.header_line, list(grid.lines)) == (3, [4, 5, 6, 8, 9, 10, 11, 12])
    assert reasons(grid) == {1: TITLE, 2: EMPTY, 7: EMPTY}
    assert rows(grid)[-2:] == [["Ann", "", ""], ["Source: a,b,c,d", "", ""]]


def test_a_short_last_line_is_scored_and_not_refused():
    assert len(read("a,b,c\n1,2,3\n4,5,6\n7,8", expected=[["a"]]).cells) == 3


def test_numbered_columns_expect_no_header_and_keep_their_places():
    expected = [["column 1"], ["column 2"], ["column 3"]]
    assert rows(read("few,,some\n1,,3\n", expected=expected)) == [["few", "", "some"], ["1", "", "3"]]
    assert rows(read("column 1,column 2,column 3\n1,2,3\n", expected=expected)) == [["1", "2", "3"]]


def test_names_that_were_made_up_are_found_again():
    grid = read(",a,a\n1,2,3\nAnn Lee", expected=[["column 1"], ["a"], ["a (2)"]])
    assert (list(grid.cells), len(grid.cells)) == (["column 1", "a", "a (2)"], 2)


def test_without_the_expected_names_a_file_is_read_as_usual():
    text = ",,\nReport\n" + SITES + ",,\nTotal,165,3\n"
    usual, grid = read(text), read(text, expected=[["age"]])
    assert (rows(grid), list(grid.set_aside)) == (rows(usual), list(usual.set_aside))


PIECES = ["a,b,c", "1,2,3", "4.5,,x", "7,8,y", "", " ", ",,", "Total,5.5,10", "A title", "kg,cm,", '"p\nq",1,2', "9"]


@settings(max_examples=300)
@given(
    pieces=st.lists(st.sampled_from(PIECES), min_size=1, max_size=30),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.sampled_from([None, True, False]),
    keep=st.sets(st.integers(1, 30), max_size=4),
    expected=st.sampled_from([(), [["a"], ["b"]], [["column 1"]]]),
)
def test_lines_in_are_header_and_data_and_set_aside(pieces, ending, header, keep, expected):
    text = "".join(piece + "\n" for piece in pieces).replace("\n", ending)
    options = {"header": header, "expected": expected, "separator": ",", "quotes": True}
    try:
        grid = read(text, keep=keep, **options)
    except DataError:
        return
    lines = text.splitlines()
    starts = [*grid.lines, grid.header_line] if grid.header_line else list(grid.lines)
    second_halves = [line + 1 for line in starts if lines[line - 1] == '"p']
    aside = [entry.line for entry in grid.set_aside]
    assert sorted(starts + second_halves + aside) == list(range(1, len(lines) + 1))
    assert list(grid.lines) == sorted(grid.lines) and aside == sorted(aside)
    assert len(grid.cells) == len(grid.lines)
    can_keep = {entry.line for entry in grid.set_aside if entry.can_keep}
    assert not can_keep & keep
    assert set(read(text, keep=keep | can_keep, **options).lines) == {*grid.lines, *can_keep}


@pytest.mark.parametrize("folder", [".", "harder"])
def test_real_files_give_all_their_rows(real_data, folder):
    sources = (real_data / folder / "SOURCES.tsv").read_text(encoding="utf-8")
    for source in csv.DictReader(io.StringIO(sources), delimiter="\t"):
        grid = read_grid(real_data / folder / source["file"])
        assert len(grid.cells) == int(source["rows"]), source["file"]
        assert source["target"] in grid.cells
