"""Two small tables that every course on logistic regression has. Their credits are in builtin.py."""

import pandas as pd

from lrcore.reading.table import Table

# The 23 flights before Challenger whose boosters were recovered, in the order of launch.
_TEMPERATURES = [66, 70, 69, 68, 67, 72, 73, 70, 57, 63, 70, 78, 67, 53, 67, 75, 70, 81, 76, 79, 75, 76, 58]
_DAMAGED = [0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0, 2, 0, 0, 0, 0, 0, 0, 2, 0, 1]

# For each department: men admitted and rejected, then women admitted and rejected.
_APPLICANTS = {
    "A": (512, 313, 89, 19),
    "B": (353, 207, 17, 8),
    "C": (120, 205, 202, 391),
    "D": (138, 279, 131, 244),
    "E": (53, 138, 94, 299),
    "F": (22, 351, 24, 317),
}


def o_rings() -> Table:
    frame = pd.DataFrame({"temperature (°F)": _TEMPERATURES, "damaged": _DAMAGED, "O-rings": 6})
    return Table(frame, known_target="damaged", known_out_of="O-rings")


def berkeley() -> Table:
    levels = [list(_APPLICANTS), ["male", "female"], ["yes", "no"]]
    frame = pd.MultiIndex.from_product(levels, names=["department", "sex", "admitted"]).to_frame(index=False)
    frame["applicants"] = [count for counts in _APPLICANTS.values() for count in counts]
    return Table(frame, known_target="admitted", known_count="applicants")


CLASSICS = {"o_rings": o_rings, "berkeley": berkeley}
