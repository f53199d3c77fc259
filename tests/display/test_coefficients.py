import numpy as np

from lrcore import summarize
from lrcore.display.coefficients import term_sentences


def test_each_term_gets_a_sentence_in_a_natural_step(table_b):
    fit = summarize(table_b.assign(x=1000 * table_b.x, m=[1, 0, 1, 0, 0, 1, 1, 0]), "y", ["x", "m"])
    _, x, m = term_sentences(fit, "1")
    assert x.startswith(f"Each 1,000 more of x multiplies the odds of y = 1 by {np.exp(0.59427):.3g} (")
    assert m.startswith(f"Each 1 more of m multiplies the odds of y = 1 by {np.exp(0.21099):.3g} (")
    assert m.endswith("it may have no effect).")
