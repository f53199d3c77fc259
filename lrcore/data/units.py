"""From the weights of scaled terms to coefficients in the data's own units."""

from itertools import product
from math import prod

from scipy import sparse

from lrcore.data.terms import Terms


def own_units(terms: Terms) -> sparse.csr_array:
    """The matrix that turns weights into coefficients, each with the intercept first and without words.

    A product of scaled factors is multiplied out, which gives a share to each shorter product and to the intercept.
    """
    factors = len(terms.factors)
    made_of = [(), *((j,) for j in range(factors)), *(tuple(sorted(places)) for places in terms.products)]
    place_of = {places: place for place, places in enumerate(made_of)}
    slope, offset = 1 / terms.spread, -terms.centre / terms.spread  # a scaled value is slope * value + offset
    entries = [(1.0, 0, 0)]
    for j in range(len(terms.centre)):
        entries.append((offset[j], 0, j + 1))
        if j < factors:
            entries.append((slope[j], j + 1, j + 1))
            continue
        places = made_of[j + 1]
        for choice in product((False, True), repeat=len(places)):  # from each bracket, its value or its offset
            taken = tuple(f for f, is_taken in zip(places, choice, strict=True) if is_taken)
            share = prod(slope[f] if is_taken else offset[f] for f, is_taken in zip(places, choice, strict=True))
            entries.append((slope[j] * share, place_of[taken], j + 1))
    shares, rows, columns = zip(*entries, strict=True)
    return sparse.csr_array((shares, (rows, columns)), shape=(len(made_of), len(made_of)))
