"""What static/digits.js needs to show the digits as pictures."""

import numpy as np

from lrcore.analysis.metrics import judged_rows
from lrcore.data import builtin
from lrcore.display.figures.sample import Scene
from lrcore.display.player.payload import packed
from lrcore.run import Run

FULL_INK = 16


def pictures(run: Run) -> Scene | None:
    """None unless the model reads a digit from the ink in its pixels."""
    dataset, source = run.dataset, run.experiment.source
    if source.dataset != "digits" or dataset.target != "digit":
        return None
    # A pixel that is read as a category or as text has no single weight, and a blank one has no log.
    if dataset.texts or any(column.levels or column.log for column in dataset.terms.columns):
        return None
    pixels, inputs = builtin.load(source).frame.drop(columns="digit"), dataset.terms.inputs
    judged = judged_rows(dataset)
    has_image = judged.ids >= 0  # a point added by hand has none
    images = pixels.to_numpy(np.uint8)[judged.ids[has_image]]
    terms, inks = dataset.terms, np.arange(FULL_INK + 1.0)
    return {
        "factors": terms.apply(np.tile(inks[:, None], len(inputs)))[:, : len(terms.factors)].T.tolist(),
        "sources": pixels.columns.get_indexer([column.name for column in terms.factors]),
        "features": pixels.columns.get_indexer(inputs),
        "deviations": dataset.train.X[:, : len(inputs)].std(axis=0),
        "images": packed(images, "u1"),
        "labels": judged.y[has_image],
        "part": "test" if run.has_test_rows else "training",
    }
