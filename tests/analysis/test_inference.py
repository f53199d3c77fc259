import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from lrcore import DataError, read_table, summarize
from tests.problems import overlapping


def finding(fit, code):
    return next(found.evidence for found in fit.findings if found.code == code)


def test_reference_fits_from_the_raw_files(real_data):
    for reference in json.loads((real_data / "reference.json").read_text(encoding="utf-8")):
        frame = read_table(real_data / reference["file"]).frame.rename(
            columns={"column 1": "x1", "column 2": "x2", "column 3": "y"}
        )
        frame = frame[frame.NV == 0] if "NV=0" in reference["read"] else frame
        fit = summarize(
            frame,
            reference["target"],
            reference["features"],
            list(reference["categorical_reference_level"]),
            firth="Firth" in reference["penalty"],
        )
        assert (fit.n_rows, fit.positive) == (reference["n"], reference["positive_class"])
        assert fit.terms.coef.to_dict() == pytest.approx(reference["coefficients"], rel=1e-6)
        assert fit.terms.std_err.to_dict() == pytest.approx(reference["standard_errors"], rel=1e-6)
        assert fit.log_likelihood == pytest.approx(reference["log_likelihood"], rel=1e-6)


def test_the_churn_file_has_rank_24(real_data):
    fit = summarize(read_table(real_data / "Telco-Customer-Churn.csv").frame, "Churn")
    assert (len(fit.terms), len(finding(fit, "collinear")["columns"]), fit.n_rows, fit.method) == (
        24,
        7,
        7032,
        "ordinary",
    )


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("rows", [300, 30_000])
def test_agrees_with_statsmodels(classes, rows):
    X, y = overlapping(rows, 3, classes)
    X = X * [1, 1000, 0.01] + [0, 5000, 0]
    theirs = (sm.Logit if classes == 2 else sm.MNLogit)(y, sm.add_constant(X)).fit(disp=0)
    ours = summarize(pd.DataFrame(X, columns=["a", "b", "c"]).assign(y=y), "y")
    for column, expected in ("coef", theirs.params), ("std_err", theirs.bse), ("z", theirs.tvalues):
        assert ours.terms[column].to_numpy() == pytest.approx(expected.T.ravel(), rel=1e-6)
    assert ours.terms.p_value.to_numpy() == pytest.approx(theirs.pvalues.T.ravel(), rel=1e-3)
    assert ours.terms[["ci_low", "ci_high"]].to_numpy() == pytest.approx(theirs.conf_int().reshape(-1, 2), rel=1e-5)
    expected = theirs.llf, theirs.aic, theirs.bic, theirs.prsquared, theirs.llr, theirs.df_model
    assert (
        ours.log_likelihood,
        ours.aic,
        ours.bic,
        ours.mcfadden_r2,
        ours.lr_statistic,
        ours.lr_degrees,
    ) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("labels", [(0, 1), ("No", "Yes"), (1, 2), ("否", "是"), ("阴性", "阳性")])
def test_table_b(table_b, labels):
    fit = summarize(table_b.assign(y=[labels[k] for k in table_b.y], id=[f"S{i}" for i in range(8)]), "y")
    assert fit.positive == labels[1]
    assert fit.terms[["coef", "std_err"]].to_numpy().ravel() == pytest.approx(
        [-2.67338, 2.12073, 0.59408, 0.43224], abs=1e-5
    )
    assert finding(fit, "left_out")["columns"] == ["id"]


def test_units_do_not_matter(table_b):
    assert summarize(table_b.assign(x=table_b.x / 10), "y").terms.coef["x"] == pytest.approx(5.9408, abs=1e-4)
    assert summarize(table_b.assign(x=1.7e9 + 86400 * table_b.x), "y").terms.z["x"] == pytest.approx(
        0.59408 / 0.43224, abs=1e-4
    )


def test_redundant_and_constant_columns_are_dropped_and_named(table_b):
    m = np.array([1, 0, 1, 0, 0, 1, 1, 0])
    fit = summarize(table_b.assign(m=m, f=1 - m, tenth=0.1), "y", ["x", "m", "f", "tenth"])
    assert (finding(fit, "collinear")["columns"], finding(fit, "constant")["columns"]) == (["f"], ["tenth"])
    assert fit.terms.coef[["x", "m"]].tolist() == pytest.approx([0.59427, 0.21099], abs=1e-5)


@pytest.mark.parametrize(
    ("change", "named", "remedy"),
    [
        ({"y": [0, 0, 0, 0, 1, 1, 1, 1]}, ("columns", ["x"]), {"firth": True}),
        ({"g": [0, 0, 0, 0, 0, 0, 1, 1]}, ("columns", ["g"]), {"firth": True}),
        ({"y": [0, 0, 0, 1, 2, 1, 2, 2]}, ("classes", [0]), {"l2": 0.01}),
    ],
)
def test_separation_prints_no_wald_statistics_and_offers_a_remedy(table_b, change, named, remedy):
    fit = summarize(table_b.assign(**change), "y")
    assert (fit.findings[0].evidence[named[0]], fit.findings[0].fix) == (named[1], remedy)
    assert fit.terms.isna().all(axis=None)
    mended = summarize(table_b.assign(**change), "y", **remedy).terms
    assert np.isfinite(mended.coef).all() and mended.std_err.notna().all() == ("firth" in remedy)


def test_firth_on_a_two_by_two_table_adds_a_half_to_each_cell():
    frame = pd.DataFrame({"g": [0] * 10 + [1] * 5, "y": [0] * 7 + [1] * 8})
    assert summarize(frame, "y", firth=True).terms.odds_ratio["g"] == pytest.approx((5.5 / 0.5) / (3.5 / 7.5), rel=1e-7)


def test_a_rare_class_is_named(table_b):
    with pytest.raises(DataError, match="Class odd"):
        summarize(table_b.assign(y=["common"] * 7 + ["odd"]), "y")
