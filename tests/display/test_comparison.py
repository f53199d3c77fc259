"""The table of models side by side, against statsmodels."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit

from lrcore import compare, summarize
from lrcore.analysis.lineup import line_up
from lrcore.display import verdict
from lrcore.display.comparison import side_by_side


def debtors(rows=1500):
    """Students owe more, and at the same balance they default less."""
    random = np.random.default_rng(0)
    student = random.random(rows) < 0.4
    balance = random.normal(1500 + 600 * student, 300).round()
    default = random.random(rows) < expit(-9 + 0.005 * balance - 1.2 * student)
    columns = {"student": np.where(student, "yes", "no"), "balance": balance, "noise": random.normal(size=rows)}
    return pd.DataFrame(columns | {"town": random.choice(list("abc"), rows), "y": default.astype(int)})


def table_rows(html):
    """For each row's heading, the text of its cells by their column."""

    def text(markup):
        return unescape(" ".join(re.sub("<[^>]*>", " ", markup).split())).replace("−", "-")

    rows = re.findall('<tr><th scope="row">(.*?)</th>(.*?)</tr>', html.replace("<wbr>", ""))
    cells = '<td data-name="(.*?)">(.*?)</td>'
    return {text(head): {name: text(cell) for name, cell in re.findall(cells, row)} for head, row in rows}


def row(html, start):
    (found,) = (cells for head, cells in table_rows(html).items() if head.startswith(start))
    return found


def test_a_notebook_shows_crude_and_adjusted_odds_ratios_and_the_test():
    frame = debtors()
    html = compare(summarize(frame, "y", ["balance"]), summarize(frame, "y", ["balance", "student"]))._repr_html_()
    crude, small, large = (smf.logit(f"y ~ {x}", frame).fit(disp=0) for x in ("student", "balance", "balance+student"))
    for name, fit, mark in ("Alone", crude, ""), ("Larger", large, " sign flips"):
        coef, (low, high) = fit.params["student[T.yes]"], np.exp(fit.conf_int().loc["student[T.yes]"])
        assert row(html, "student")[name] == f"{coef:+.4f} odds × {np.exp(coef):.2f} ({low:.2f} to {high:.2f}){mark}"
    assert row(html, "student")["Smaller"] == ""
    for name, fit in ("Alone", small), ("Smaller", small), ("Larger", large):
        assert f"odds × {np.exp(100 * fit.params['balance']):.2f} " in row(html, "balance per 100")[name]
    assert row(html, "AIC") == {"Alone": "", "Smaller": f"{small.aic:,.1f}", "Larger": f"{large.aic:,.1f}"}
    assert f"likelihood ratio {2 * (large.llf - small.llf):.2f} on 1 degree" in html
    assert "The best model is Larger" in html


@pytest.mark.parametrize(
    ("other", "preference", "test"),
    [
        ({"features": ["balance", "town"]}, "so A, with fewer terms, will do|model is A", "could be chance"),
        ({"features": ["student"]}, "model is A", "Not nested"),
        ({"features": ["twice"]}, r". and ., are hard to tell apart: their AICs are within 2\.", "written in two ways"),
        ({"features": ["balance", "leak"]}, "cannot rank", ""),
    ],
)
def test_the_verdict_says_no_more_than_is_known(other, preference, test):
    frame = debtors().assign(twice=lambda frame: 2 * frame.balance, leak=lambda frame: frame.y + frame.noise / 100)
    lineup = line_up({"A": summarize(frame, "y", ["balance"]), "B": summarize(frame, "y", **other)})
    assert re.search(preference, verdict.preference(lineup))
    assert [test in sentence for sentence in verdict.tests(lineup)] == ([True] if test else [])
    if not test:
        html = side_by_side(lineup)
        assert "B: The classes are separated" in html and row(html, "balance")["B"].startswith("no estimate")


def test_terms_that_mean_different_things_are_not_set_against_each_other():
    frame = debtors()
    crossed = summarize(frame, "y", ["town"], terms=["balance:student"], reference={"town": "b"})
    html = side_by_side(line_up({"A": summarize(frame, "y", ["town"]), "B": crossed}))
    assert row(html, "town=c against a")["B"] == "in other rows: its reference is town=b"
    assert row(html, "town=c against b")["A"] == "in other rows: its reference is town=a"
    student = row(html, "student=yes")["B"]
    assert "; coefficient where balance is 0" in student and "flip" not in student


def test_each_of_three_classes_has_its_own_rows():
    frame = debtors().assign(town=lambda frame: frame.town.map({"a": 0, "b": 1, "c": 2}))
    html = side_by_side(line_up({"A": summarize(frame, "town", ["noise", "student"])}))
    expected = smf.mnlogit("town ~ noise + student", frame).fit(disp=0).params.loc["noise"]
    parts = html.split('<tr class="part">')[1:3]
    assert [float(row(part, "noise")["A"].split()[0]) for part in parts] == pytest.approx(list(expected), abs=5e-5)


def test_names_stay_text():
    frame = debtors().replace({"yes": "<i>", "no": "<img>"}).rename(columns={"student": "<u>", "y": "<s>"})
    html = compare(summarize(frame, "<s>", ["<u>"]), summarize(frame, "<s>", terms=["balance:<u>"]))._repr_html_()
    assert "&lt;u&gt;" in html and not re.search("<(i|img|u|s)>", html)


def test_what_there_was_no_time_for_is_said():
    lineup = line_up({"A": summarize(debtors(), "y", ["balance"])}, seconds=-1)
    assert not lineup.alone and "Time ran out" in side_by_side(lineup)


def test_a_flip_comes_first_and_names_the_unsure_sign():
    cells = {"D": list("wwbbwwbb"), "V": list("wwwwbbbb"), "y": [1, 0] * 4, "n": [53, 414, 11, 37, 0, 16, 4, 139]}
    html = side_by_side(line_up({"A": summarize(pd.DataFrame(cells), "y", ["V", "D"], count="n")}))
    head, first = next(iter(table_rows(html).items()))
    assert head.startswith("D=w") and first["A"].endswith("sign flips; that of Alone is unsure")
