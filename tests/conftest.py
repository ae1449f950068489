import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("PROOFMILL_REFERENCE_DATA")
    if not folder:
        pytest.skip("set PROOFMILL_REFERENCE_DATA to the folder of outside test data")
    return Path(folder)
