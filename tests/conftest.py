import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets."""
    if not os.environ.get("DSLVM_DATA"):
        pytest.skip("needs real data: set DSLVM_DATA")
    return Path(os.environ["DSLVM_DATA"])
