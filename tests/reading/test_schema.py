"""Cells keep their meaning, and what a file does not settle is asked."""

import io
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from lrcore import AmbiguityError, DataError, Experiment, read_table, run, summarize
from lrcore.data.prepare import prepare
from lrcore.reading.notes import LikelyMissingCode

XY = "x,y\n" + "0,0\n0,0\n0,0\n0,1\n1,1\n1,1\n1,1\n1,0\n" * 5
LN_9 = pytest.approx(np.log(9))


def read(text, **options):
    return read_table(text.encode(), **options)


def column(cells, separator=",", name="x"):
    return f"{name}{separator}y\n" + "".join(f"{cell}{separator}{row % 2}\n" for row, cell in enumerate(cells))


def slope(table):
    return summarize(table.frame, "y").terms.loc["x", "coef"]


def book(*rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    workbook.save(file := io.BytesIO())
    return file.getvalue()


MEASURES = [f"{value / 7:.2f}" for value in range(1, 29)]
N = None


@pytest.mark.parametrize(
    ("text", "cause", "readings"),
    [
        (column([933, "1.250", "3.262", 870], ";"), "1.250", [[933, 1.25, 3.262, 870], [933, 1250, 3262, 870]]),
        (column([933, "1.250", "3.262", 870], "\t"), "1.250", [[933, 1.25, 3.262, 870], [933, 1250, 3262, 870]]),
        (column(["1,250", "2,500"], ";"), "1,250", [[1250, 2500], [1.25, 2.5]]),
        (column(["NA", "EU", "APAC", "EU"]), "NA", [["NA", "EU", "APAC", "EU"], [N, "EU", "APAC", "EU"]]),
        (column(["AA", "Aa", "aa", "AA"]), "AA, Aa and aa", [["AA", "Aa", "aa", "AA"], ["AA"] * 4]),
        (column(["Na", "K", "Cl", "Mg"]), "Na", [["Na", "K", "Cl", "Mg"], [N, "K", "Cl", "Mg"]]),
        (column([1.5, "2,5", 3.5, "1,250"], ";"), "1,250", [[1.5, 2.5, 3.5, 1250], [1.5, 2.5, 3.5, 1.25]]),
        (
            column(["24-01-15", "24-02-20"]),
            "24-01-15",
            [list(pd.to_datetime(days)) for days in (["2024-01-15", "2024-02-20"], ["2015-01-24", "2020-02-24"])],
        ),
        (column(["45%", 50, 60, 70]), "45%", [[45, 50, 60, 70], [0.45, 50, 60, 70]]),
        (column(["$45", "€50", "$3", "$4"]), "€50", [[45, 50, 3, 4], ["$45", "€50", "$3", "$4"]]),
        (column(["<0.1"] * 12 + MEASURES), "<0.1", [[0.1] * 4, [N] * 4, ["<0.1"] * 4]),
        (column(["90+", *range(20, 60)]), "90+", [[90, 20, 21, 22], [N, 20, 21, 22], ["90+", "20", "21", "22"]]),
        (
            column(["01/02/2024", "03/04/2024"]),
            "01/02/2024",
            [list(pd.to_datetime(days)) for days in (["2024-02-01", "2024-04-03"], ["2024-01-02", "2024-03-04"])],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_what_the_file_does_not_settle_is_asked_and_each_answer_gives_its_reading(text, cause, readings):
    with pytest.raises(AmbiguityError, match="Answer with") as raised:
        read(text)
    (question,) = raised.value.questions
    assert cause in question.cause
    for choice, expected in zip(question.choices, readings, strict=True):
        values = read(text, **choice.options).frame.x[:4]
        assert [None if pd.isna(value) else value for value in values] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (column(["1.234", "2.345", "3.456"], "\t"), [1.234, 2.345, 3.456]),
        (column([1, 2, "1.125", "3.375"]), [1, 2, 1.125, 3.375]),
        (column(['"1,250"', '"2,500"']), [1250, 2500]),
        (column(["45%", 0.5, 0]), [0.45, 0.5, 0]),
        (column(["$45", "US$ 50", 7, "$ -"]), [45, 50, 7, 0]),
        (column(["Yes", "yes", "YES", "No", "no", "Yes"]), ["Yes", "Yes", "Yes", "No", "No", "Yes"]),
        (column(["M", "F", "m", "M"]), ["M", "F", "M", "M"]),
        (column([0, 1, "TRUE", "FALSE"]), [0, 1, 1, 0]),
        (column(["01.02.2024", "03.04.2024"]), list(pd.to_datetime(["2024-02-01", "2024-04-03"]))),
        (column(["03/15/55", "03/16/05"]), list(pd.to_datetime(["1955-03-15", "2005-03-16"]))),
    ],
    ids=lambda value: "",
)
def test_ordinary_files_ask_nothing(text, expected):
    assert read(text).frame.x.tolist() == expected


def test_one_date_column_shows_the_order_of_another():
    frame = read("a,b,y\n25/01/2024,01/02/2024,0\n26/01/2024,03/04/2024,1\n").frame
    assert frame.b.dt.month.tolist() == [2, 4]


def test_a_birth_is_never_in_the_future():
    ahead = f"03/15/{(pd.Timestamp.now().year + 3) % 100:02}"
    frame = read(f"birth date,expiry,y\n{ahead},{ahead},0\n{ahead},{ahead},1\n").frame
    assert frame["expiry"][0].year - frame["birth date"][0].year == 100


def test_a_column_that_is_a_quarter_words_is_text_and_costs_no_row():
    rng = np.random.default_rng(0)
    tickets = rng.permutation([*map(str, rng.integers(10**5, 10**6, 660)), *(f"A/5 {n}" for n in range(230))])
    table = read("ticket,fare,y\n" + "".join(f"{t},{i % 50}.5,{i % 2}\n" for i, t in enumerate(tickets)))
    assert table.schema["ticket"].kind == "text" and table.roles["ticket"].left_out
    assert prepare(table, Experiment().preparation).dropped == 0


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_number_that_a_workbook_typed_is_never_read_again(decimal):
    data = book(["x", "y"], [1.234, 0], [2.345, 1], ["2,5", 0], [3.456, 1])
    assert read_table(data, decimal=decimal).frame.x.tolist() == [1.234, 2.345, 2.5, 3.456]


@pytest.mark.parametrize("lines", ["0,#NULL!\n", ".a,0\n.,1\n", "#REF!,1\n"])
def test_other_programs_codes_are_missing_with_a_note(lines):
    table = read(XY + lines)
    assert slope(table) == LN_9 and "read as missing" in table.notes[0]


def test_a_class_that_only_a_dropped_row_has_is_no_class():
    table = read(XY + ",2\n")
    assert slope(table) == LN_9 and prepare(table, Experiment().preparation).classes == ("0", "1")


def test_9999_is_pointed_at_and_offered_as_a_missing_code():
    text = XY + "9999,0\n"
    (hint,) = (note for note in read(text).typed_notes if isinstance(note, LikelyMissingCode))
    assert "9999" in hint.sentence() and "line 42" in hint.sentence()
    assert slope(read(text, **hint.remedy.options)) == LN_9


def test_a_lone_misspelt_class_is_named_with_its_line_and_can_be_merged_or_dropped():
    text = "x,y\n" + "".join(f"{i % 7},{'Yess' if i == 40 else ('No', 'Yes')[i % 2]}\n" for i in range(301))
    with pytest.raises(AmbiguityError, match="Yess of y has only one row, on line 42") as raised:
        run(Experiment(), read(text))
    merge, *_, drop = raised.value.questions[0].choices
    assert merge.label == "Yess means Yes"
    assert [run(Experiment(), read(text, **choice.options)).dataset.dropped for choice in (merge, drop)] == [0, 1]


def test_every_part_of_a_field_can_be_corrected():
    text = "a,b,c,y\n1.250,-1,Lond,0\n7,2.5,London,1\n9,3,london,1\n"
    columns = {
        "a": {"decimal": ",", "name": "income"},
        "b": {"missing": [-1]},
        "c": {"merge": {"Lond": "london"}},
        "y": {"kind": "text"},
    }
    table = read(text, columns=columns)
    assert table.frame.fillna(-9).to_dict("list") == {
        "income": [1250, 7, 9],
        "b": [-9, 2.5, 3],
        "c": ["London"] * 3,
        "y": ["0", "1", "1"],
    }
    assert table.cells.a.tolist() == ["1.250", "7", "9"]
    pd.testing.assert_frame_equal(read(text, **table.reading).frame, table.frame)


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"z": {}}, "no column called z"),
        ({"x": {"kind": "colour"}}, "colour"),
        ({"x": {"units": "kg"}}, "units"),
        ({"x": {"name": "y"}}, "same name"),
        ({"x": {"name": "y"}, "y": {"name": "old y"}}, "same name"),
    ],
)
def test_a_correction_that_cannot_be_used_is_named(columns, cause):
    with pytest.raises(DataError, match=cause):
        read(XY, columns=columns)


def terms(values):
    frame = pd.DataFrame({"x": values}).iloc[np.arange(60) % len(values)].assign(y=np.arange(60) % 7 < 3)
    return summarize(frame, "y").terms.index[1:].tolist()


def test_a_dataframes_cells_keep_their_types():
    assert terms(["AA", "Aa", "aa"]) == ["x=Aa", "x=aa"]
    assert terms(["Yes", "yes", "YES", "No", "Yes"]) == ["x=Yes"]
    assert terms(["NA", "EU"]) == ["x=NA"]
    assert terms(pd.Series([1, 5, 9, None], dtype=object)) == terms([Decimal("1.5"), Decimal(2), Decimal(7)]) == ["x"]
    assert terms(pd.Categorical(["current", "never"], ["never", "current"])) == ["x=current"]


@pytest.mark.parametrize("name", ["Customer No", "CUSTOMERID", "PatientNo", ""])
def test_shuffled_identifiers_are_left_out(name):
    numbers = np.random.default_rng(0).permutation(80)[:50] + 1
    table = read(f"{name},x,y\n" + "".join(f"{n},{n * 7 % 11},{n % 2}\n" for n in numbers))
    assert [role.left_out for role in table.roles.values()] == ["an identifier", "", ""]


def test_sorted_ages_are_a_feature():
    assert not read("age,x,y\n" + "".join(f"{n},{n * 7 % 11},{n % 2}\n" for n in range(20, 70))).roles["age"].left_out


@pytest.mark.parametrize("fires", [10, 50])
def test_what_is_not_negated_is_the_positive_class(fires):
    table = read("x,y\n" + "".join(f"{i % 9},{'fire' if i < fires else 'not fire'}\n" for i in range(60)))
    assert prepare(table, Experiment().preparation).classes == ("not fire", "fire")


def test_a_refusal_of_a_continuous_target_quotes_no_limit_that_it_is_within():
    with pytest.raises(DataError, match="8 different numbers in 8 rows"):
        run(Experiment(target="x"), read(column(MEASURES[:8])))


def test_the_harder_real_files(real_data):
    cancer = read_table(real_data / "harder/breast-cancer-wisconsin.data")
    assert summarize(cancer.frame, cancer.target).terms.coef["intercept"] == pytest.approx(-10.1039, abs=1e-4)
    mushrooms = read_table(real_data / "harder/agaricus-lepiota.data")
    assert mushrooms.target == "edibility" and run(Experiment(), mushrooms).test_accuracy > 0.99


@pytest.mark.parametrize("as_workbook", [False, True])
def test_subtotals_are_set_aside_and_can_be_put_back(as_workbook):
    groups = {side: [[side, 10 * i + len(side), i % 2] for i in range(15)] for side in ("North", "South-west")}
    rows = [["side", "x", "y"]]
    for side, group in groups.items():
        rows += [*group, [f"{side} Total", sum(row[1] for row in group), 7]]
    rows.append(["Grand Total", rows[16][1] + rows[32][1], 14])
    data = book(*rows) if as_workbook else "".join(f"{a},{b},{c}\n" for a, b, c in rows).encode()
    table = read_table(data)
    assert (len(table.frame), [line.line for line in table.set_aside]) == (30, [17, 33, 34])
    assert table.notes == ("Skipped 3 lines of totals or remarks.",)
    assert len(read_table(data, keep=[17]).frame) == 31


def test_dates_at_the_ends_of_the_calendar_can_be_features():
    table = read(
        column(["0001-01-01", "9999-12-31", "2024-01-01", "9999-12-31 23:59-05:00", "2020-01-01"] * 4),
        columns={"x": {"kind": "date"}},
    )
    assert run(Experiment(features=["x"]), table).dataset.dropped == 4


def test_the_coefficient_table_keeps_a_tables_corrections():
    table = read(column(["Gold", "gold", "tin"] * 20), columns={"x": {"match_case": True}})
    assert summarize(table, "y").terms.index[1:].tolist() == run(Experiment(), table).dataset.terms.names
