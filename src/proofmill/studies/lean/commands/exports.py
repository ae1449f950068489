"""`proofmill export pairs`."""

from proofmill.studies.lean.translate.pairs import PAIRS
from proofmill.terminal.hooks import NamedExport

PAIRS_EXPORT = NamedExport(
    PAIRS, noun="pair", needs="informal_proofs", advice="Run a [lean.NAME] experiment first."
)
