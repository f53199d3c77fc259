"""Simulated tables, each drawn from a logistic model that is known, so that an estimate can be held against it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from lrcore.model import Floats
from lrcore.reading.table import Table

Random = np.random.RandomState  # its numbers never change between NumPy's releases, and links depend on them


@dataclass(frozen=True)
class Simulation:
    target: str
    rows: int
    draw_features: Callable[[Random, int], pd.DataFrame]
    terms: tuple[str, ...]  # that the true model has beside its columns
    coefficients: dict[str, float]  # named as in a coefficient table

    def table(self, seed: int = 0) -> Table:
        random = Random(seed)
        frame = self.draw_features(random, self.rows)
        happened = random.random_sample(self.rows) < expit(self._log_odds(_encoded(frame)))
        return Table(frame.assign(**{self.target: np.where(happened, "yes", "no")}), known_target=self.target)

    def log_odds_along(self, frame: pd.DataFrame, given: pd.DataFrame) -> Floats:
        """The truth for each row of `given`, which has some columns. The others are held at their means in `frame`."""
        held = _encoded(frame.drop(columns=list(given))).mean()
        return self._log_odds({**held, **_encoded(given)}) + np.zeros(len(given))

    def _log_odds(self, encoded: Mapping[str, Any]) -> Floats:
        def value(name: str) -> Any:
            if name == "intercept":
                return 1.0
            if name.startswith("log("):
                return np.log(encoded[name.removeprefix("log(").removesuffix(")")])
            return encoded.get(name, 0.0)  # a level that no row has

        return np.asarray(sum(coef * prod(map(value, term.split(":"))) for term, coef in self.coefficients.items()))


def _encoded(frame: pd.DataFrame) -> pd.DataFrame:
    return pd.get_dummies(frame, prefix_sep="=", dtype=float)


def _card_holders(random: Random, rows: int) -> pd.DataFrame:
    """Students owe more, which is what makes them look riskier."""
    is_student = random.random_sample(rows) < 0.3
    balance = random.normal(np.where(is_student, 1250, 800), 450).clip(0)
    income = random.lognormal(np.log(np.where(is_student, 19_000, 44_000)), 0.4)
    return pd.DataFrame(
        {
            "balance ($)": balance.round(),
            "student": np.where(is_student, "yes", "no"),
            "income ($)": income.round(-2),
        }
    )


def _subscribers(random: Random, rows: int) -> pd.DataFrame:
    is_yearly = random.random_sample(rows) < 0.4
    return pd.DataFrame(
        {
            "tenure (months)": np.ceil(60 * random.beta(np.where(is_yearly, 1.4, 1.0), 1.5)),
            "fee ($ a month)": random.normal(np.where(is_yearly, 50, 58), 14).clip(15).round(),
            "contract": np.where(is_yearly, "yearly", "monthly"),
            "support calls": random.poisson(1.2, rows),
        }
    )


def _impressions(random: Random, rows: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "time on page (s)": np.ceil(random.lognormal(3.2, 0.9, rows)),
            "age (years)": (18 + random.gamma(3, 7, rows)).clip(max=85).round(),
            "placement": random.choice(["banner", "in text", "sidebar"], rows, p=[0.4, 0.25, 0.35]),
            "device": random.choice(["desktop", "phone"], rows, p=[0.4, 0.6]),
        }
    )


SIMULATIONS = {
    "credit": Simulation(
        "default",
        5000,
        _card_holders,
        (),
        {"intercept": -8.0, "balance ($)": 0.0045, "student=yes": -0.8, "income ($)": 0.0},
    ),
    "churn": Simulation(
        "churned",
        4000,
        _subscribers,
        ("tenure (months):contract",),
        {
            "intercept": -1.0,
            "tenure (months)": -0.06,
            "fee ($ a month)": 0.02,
            "contract=yearly": -2.2,
            "support calls": 0.35,
            "tenure (months):contract=yearly": 0.055,
        },
    ),
    "clicks": Simulation(
        "clicked",
        10_000,
        _impressions,
        ("log(time on page (s))",),
        {
            "intercept": -6.6,
            "log(time on page (s))": 0.7,
            "age (years)": 0.0,
            "placement=in text": 0.7,
            "placement=sidebar": -0.6,
            "device=phone": 0.3,
        },
    ),
}
