"""A row's result depends on that row alone, and is the same from the run, the saved model and the exported function."""

import csv
import io
import json
from datetime import date, datetime
from decimal import Decimal
from functools import cache
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lrcore import Experiment, load_model, model_to_json, read_table, run
from lrcore.export.source import scoring_function
from lrcore.export.spreadsheet import to_csv
from lrcore.reading.table import Table

NAMES = ["kids", "branch", "income", "joined", "share", "town"]
CELLS = {
    "kids": ["0", "1", "2", "3+"],
    "branch": ["01", "A7"],
    "income": ["9.782", "12.400,50", "870", "41.000 €", "9999", "15.200"],
    "joined": ["25/01/2024", "01/12/2023", "03/04/2022", "30/06/2021 14:30"],
    "share": ["45%", "7,5 %", "0,2"],
    "town": ["Köln", "Ulm", "ULM", "Ulm", "Ulm.", "Bonn"],
}
ODD = ["", " ", "NA", "pending", "inf", "1e999", "(3)", "$41,000", "1,234", "9.500", "1 250", "３", "2.0", "<5", "KÖLN"]
ODD += [
    "2024-02-30",
    "02/25/2024",
    "5 Mar 99",
    "March 5th, 2020, 3:05 pm",
    "2020-05-04T01:05:00+02:00",
    "1.2.03",
    "1e300",
]
TYPED = [None, np.nan, pd.NaT, np.inf, 1, 2.0, 1.234, Decimal("9.500"), True, date(2020, 1, 2), datetime(2021, 3, 4, 5)]


def file(rows, names=NAMES):
    text = io.StringIO()
    csv.writer(text, delimiter=";").writerows([names, *rows])
    return text.getvalue().encode()


@cache
def trained(impute=False, typed=False):
    rng = np.random.default_rng(0)
    rows = [[*(rng.choice(CELLS[name]) for name in NAMES), rng.choice(["no", "yes"])] for _ in range(300)]
    columns = {"income": {"missing": ["9999"]}, "town": {"merge": {"Ulm.": "Ulm"}, "name": "city"}}
    table = read_table(file(rows, [*NAMES, "y"]), columns=columns)
    if typed:  # then nothing is known of decimal marks and date orders
        table = Table.of(table.frame.rename(columns={"city": "town"}))
    result = run(Experiment(features=list(table.frame)[:-1], impute=impute, optimizer="auto"), table)
    exec(scoring_function(result.predictor()), exported := {})
    return result, load_model(model_to_json(result.predictor()).encode()), exported["score"], table


def rows_of(extra):
    cells = [st.sampled_from(CELLS[name]) | st.sampled_from(CELLS[name] + extra) for name in NAMES]
    return st.lists(st.tuples(*cells), min_size=1, max_size=6)


def results(scored):
    return scored.iloc[:, -4:].astype(object).where(scored.iloc[:, -4:].notna(), None).to_dict("records")


@settings(max_examples=20)
@given(rows_of(ODD), st.booleans(), st.randoms())
def test_a_row_scores_the_same_alone_in_any_company_and_in_any_order(rows, impute, random):
    _, model, _, _ = trained(impute)
    together = model.predict(file(rows))
    assert together[NAMES].map(str.strip).to_numpy().tolist() == [[cell.strip() for cell in row] for row in rows]
    order = random.sample(range(len(rows)), len(rows))
    shuffled = results(model.predict(file([rows[place] for place in order])))
    for place, expected in enumerate(results(together)):
        assert shuffled[order.index(place)] == pytest.approx(expected)
        assert results(model.predict(file([rows[place]]))) == [pytest.approx(expected)]


@settings(max_examples=50)
@given(rows_of(ODD + TYPED), st.booleans(), st.booleans())
def test_the_run_the_saved_model_and_the_exported_function_agree(rows, impute, typed):
    result, model, score, _ = trained(impute, typed)
    for row in rows:  # one at a time, since pandas takes True and 1 in one column for the same cell
        frame = pd.DataFrame([row], columns=NAMES, dtype=object)
        (expected,) = results(result.predictor().predict(frame))
        assert results(model.predict(frame)) == [expected]
        assert score(dict(zip(NAMES, row, strict=True))) == pytest.approx(expected)


def test_the_training_file_scores_as_it_was_trained():
    result, model, _, table = trained(impute=True)
    scored = model.predict(table.cells).iloc[result.dataset.test.ids]
    assert scored.iloc[:, 1:-1].to_numpy() == pytest.approx(result.probabilities(result.dataset.test))


def test_cells_are_read_as_in_training():
    _, model, _, _ = trained()
    (from_file,) = results(model.predict(file([["3+", "01", "9.500", "01/12/2024", "45%", "ulm."]])))
    values = ["3+", "01", 9500, date(2024, 12, 1), 0.45, "Ulm"]
    assert [from_file] == results(model.predict(pd.DataFrame([values], columns=NAMES))) and not from_file["flag"]


def test_what_training_did_not_settle_is_flagged_and_not_guessed():
    _, model, _, _ = trained(typed=True)
    (flag,) = model.predict(file([["1", "01", "1,234", "01/12/2024", "0.2", "Ulm"]])).flag
    assert flag == "income has the unreadable value 1,234; joined has the unreadable value 01/12/2024"


def test_every_row_comes_back_with_its_cells_as_they_came():
    model = load_model(Path(__file__).with_name("model-format-1.json"))
    scored = model.predict("id,age,city\n,soon,\n007,41000,北京\n8,pending,北京\n9,-3,上海\nAnn\n".encode())
    assert [bool(flag) for flag in scored.flag] == [True, False, True, False, True]
    written = list(csv.reader(io.StringIO(to_csv(scored).decode("utf-8-sig"))))
    assert [row[:2] for row in written[1:]] == [
        ["", "soon"],
        ["007", "41000"],
        ["8", "pending"],
        ["9", "-3"],
        ["Ann", ""],
    ]


def test_a_sheet_can_be_chosen():
    model, workbook = load_model(Path(__file__).with_name("model-format-1.json")), openpyxl.Workbook()
    for name, age in ("old", 70), ("young", 20):
        sheet = workbook.create_sheet(name)
        sheet.append(["age", "city"])
        sheet.append([age, "北京"])
    workbook.save(data := io.BytesIO())
    assert [model.predict(data.getvalue(), **how).age[0] for how in ({}, {"sheet": "young"})] == [70, 20]


def test_a_model_of_format_1_is_saved_again_as_format_3_and_still_reads_dates():
    old = load_model(Path(__file__).with_name("model-format-1.json"))
    saved = model_to_json(old)
    rows = pd.DataFrame({"age": [50, "50", date(1970, 2, 20), "20 Feb 1970"], "city": "北京"})
    assert json.loads(saved)["version"] == 4
    assert load_model(saved.encode()).predict(rows)["p(yes)"].tolist() == pytest.approx([1 / (1 + np.exp(-2.5))] * 4)


def test_a_model_of_format_2_still_opens():
    model = load_model(Path(__file__).with_name("model-format-2.json"))
    scored = model.predict("Einkommen;seit;Stadt\n9.500;01/12/24;ulm.\n9999;01/12/24;Köln\n".encode())
    assert scored["p(yes)"][0] == pytest.approx(1 / (1 + np.exp(-(-0.5 + 2 * 0.5 + 0.58 - 1))))
    assert scored.flag.tolist() == ["", "income is missing"]


def test_a_file_of_one_column_keeps_its_decimal_commas_and_the_other_mark_is_flagged():
    table = read_table(file([[f"{i},5", i % 3 > 0] for i in range(30)], ["kg", "y"]))
    scored = run(Experiment(), table).predictor().predict(b"kg\n2,5\n30,5\n7\n2.5\n")
    assert scored.kg.tolist() == ["2,5", "30,5", "7", "2.5"]
    assert scored.flag.tolist() == ["", "", "", "kg has the unreadable value 2.5"]


def test_a_renamed_column_is_found_by_its_name_in_the_file_first():
    _, model, score, _ = trained()
    row = dict(zip([*NAMES, "city"], ["1", "01", "870", "25/01/2024", "45%", "Ulm", "Paris"], strict=True))
    assert model.predict(pd.DataFrame([row])).flag[0] == score(row)["flag"] == ""
