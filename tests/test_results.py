"""What `run` and `summarize` give back."""

import inspect
import pickle

import pytest
from sklearn.datasets import load_digits, load_wine

from lrcore import Experiment, read_table, run, summarize
from lrcore.analysis import inference

WINE = load_wine(as_frame=True).frame


def test_reprs_are_a_few_lines():
    digits = load_digits(as_frame=True).frame
    result, table = run(Experiment(dataset="digits", iterations=5)), read_table(digits.to_csv().encode())
    for shown in result, result.dataset, result.trace, result.predictor(), table:
        assert len(repr(shown)) < 400
    assert f"{result.test_accuracy:.1%}" in repr(result)
    assert len(repr(summarize(WINE, "target", l2=0.1)).splitlines()) <= 16


@pytest.mark.parametrize(
    ("options", "said", "rows"),
    [
        ({"features": ["alcohol", "ash"]}, "Each class is compared with 0", 6),
        ({}, "<code>l2=0.01</code> gives finite estimates", 0),
        ({"l2": 0.5}, "with an L2 penalty on z-scores", 28),
    ],
)
def test_a_summary_is_a_table_unless_there_is_no_estimate(options, said, rows):
    html = summarize(WINE, "target", **options)._repr_html_()
    assert said in html and html.count("<details>") == rows


def test_the_public_functions_keep_their_signatures_and_can_be_pickled():
    assert inspect.signature(summarize) == inspect.signature(inference.summarize)
    assert summarize.__doc__ == inference.summarize.__doc__
    assert pickle.loads(pickle.dumps(run)) is run
