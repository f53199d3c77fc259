import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=int(os.environ.get("EXAMPLES", 40)))
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_blas_thread():
    """Tests run side by side, where more threads only wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def real_data():
    if "LRCORE_REAL_DATA" not in os.environ:
        pytest.skip("LRCORE_REAL_DATA does not name the folder of real tables")
    return Path(os.environ["LRCORE_REAL_DATA"])


@pytest.fixture
def table_b():
    """The smallest table with overlapping classes: intercept -2.67338, slope 0.59408."""
    return pd.DataFrame({"x": np.arange(1, 9), "y": [0, 0, 1, 0, 1, 0, 1, 1]})
