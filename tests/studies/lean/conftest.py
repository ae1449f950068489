import asyncio

import pytest

from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.lake import SAMPLES
from proofmill.studies.lean.extract.toolchain import prepare, toolchain_for


@pytest.fixture(scope="session")
def lean():
    """The real toolchain, installed and with its extractor compiled."""
    sample = min(SAMPLES.glob("*.lean"))
    asyncio.run(prepare([SourceFile(sample, sample.name)], Reporter()))
    return toolchain_for(sample)
