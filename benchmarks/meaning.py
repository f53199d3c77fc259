"""Coefficient tables with terms."""

from functools import partial

import numpy as np
import pandas as pd
import statsmodels.formula.api as smf

from benchmarks.common import heading, problem, report_ratio, seconds
from lrcore import summarize

MODELS = {
    "numbers": ([], "x0 + x1 + x2 + x3"),
    "categories": ([], "x0 + x1 + x2 + x3 + region + plan"),
    "a log, a curve and interactions": (
        ["log(spend)", "curve(x1)", "x0:plan", "region:plan"],
        "x0 + cr(x1, df=3, constraints='center') + x2 + x3 + region + plan + np.log(spend) + x0:plan + region:plan",
    ),
}


def _frame(rng: np.random.Generator, rows: int, classes: int) -> pd.DataFrame:
    X, y = problem(rng, rows, 4, classes, "unscaled")
    frame = pd.DataFrame(X).add_prefix("x").assign(y=y, spend=rng.lognormal(4, 1, len(y)))
    regions, plans = ["north", "south", "east", "west"], ["basic", "plus", "family"]
    return frame.assign(region=rng.choice(regions, len(y)), plan=rng.choice(plans, len(y)))


def _statsmodels(formula: str, frame: pd.DataFrame) -> object:
    model = smf.logit if frame["y"].max() == 1 else smf.mnlogit
    return model(f"y ~ {formula}", frame).fit(disp=0).bse


def main(rng: np.random.Generator) -> None:
    heading("Reading a model")
    for rows, classes in (10_000, 2), (200_000, 2), (10_000, 3):
        frame = _frame(rng, rows, classes)
        for name, (terms, formula) in MODELS.items():
            features = [column for column in frame if column in formula.split(" + ")]
            ours = seconds(partial(summarize, frame, "y", features, terms=terms))
            theirs = seconds(partial(_statsmodels, formula, frame))
            report_ratio(f"`summarize`, {len(frame):,} rows, {classes} classes, {name}", ours, theirs, "statsmodels", 2)
