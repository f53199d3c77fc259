"""From the weights of scaled terms to coefficients in the data's own units."""

import numpy as np
from scipy import sparse

from lrcore.data.terms import Terms
from lrcore.model import Floats, Ints


def own_units(terms: Terms) -> sparse.csr_array:
    """The matrix that turns weights into coefficients, each with the intercept first and without words."""
    slope, offset = 1 / terms.spread, -terms.centre / terms.spread  # a scaled value is slope * value + offset
    own, factors = np.arange(len(slope)), len(terms.factors)
    parts = [
        (np.ones(1), [0], [0]),
        (offset, 0 * own, 1 + own),
        (slope[:factors], 1 + own[:factors], 1 + own[:factors]),
    ]
    if terms.products:
        shares, rows, term = _multiplied_out(terms, slope, offset)
        parts.append((slope[term] * shares, rows, 1 + term))
    shares, rows, columns = map(np.concatenate, zip(*parts, strict=True))
    return sparse.csr_array((shares, (rows, columns)), shape=(1 + len(own), 1 + len(own)))


def _multiplied_out(terms: Terms, slope: Floats, offset: Floats) -> tuple[Floats, Ints, Ints]:
    """Each product of scaled factors as shares of shorter products: the share, whose coefficient it is, and the term.

    Brackets are opened one at a time. Each gives its offset, or its value, which makes the product so far longer.
    """
    factors = len(terms.factors)
    made_of = [(), *((j,) for j in range(factors)), *(tuple(sorted(places)) for places in terms.products)]
    row_of = {places: row for row, places in enumerate(made_of)}
    shorter, last = [row_of[places[:-1]] for places in made_of[1:]], [places[-1] for places in made_of[1:]]
    longer = sparse.csr_array((np.arange(1, len(made_of)), (shorter, last)), shape=(len(made_of), factors))

    term = np.arange(factors, len(slope))
    shares, rows = np.ones(len(term)), np.zeros(len(term), np.intp)
    for bracket in range(max(map(len, made_of))):
        factor = np.array([places[bracket] if bracket < len(places) else -1 for places in made_of[1:]])[term]
        has = factor >= 0
        shares = np.append(shares * np.where(has, offset[factor], 1.0), shares[has] * slope[factor[has]])
        rows, term = np.append(rows, longer[rows[has], factor[has]]), np.append(term, term[has])
    return shares, rows, term
