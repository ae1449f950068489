import asyncio

import pytest

from proofmill.lean.lake import SAMPLES
from proofmill.lean.toolchain import prepare, toolchain_for
from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile


@pytest.fixture(scope="session")
def lean():
    """The real toolchain, installed and with its extractor compiled."""
    sample = min(SAMPLES.glob("*.lean"))
    asyncio.run(prepare([SourceFile(sample, sample.name)], Reporter()))
    return toolchain_for(sample)
