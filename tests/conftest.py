import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real():
    """The folder of real data sets, which are other people's files and not part of the project."""
    if not os.environ.get("GSAR_DATA"):
        pytest.skip("GSAR_DATA is not set")
    return Path(os.environ["GSAR_DATA"])


@pytest.fixture(scope="session")
def sample():
    """The folder of the synthetic Spokane sample."""
    return Path(__file__).parents[1] / "data" / "spokane_sample"
