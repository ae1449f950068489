"""CPU time of extraction, against `lean` checking the same files of its own library.

Run it with `python benchmarks/lean_extraction.py`. It exits with 1 if the target is missed.
"""

import asyncio
import os
import subprocess
import sys
from collections import Counter

from proofmill.progress import Reporter
from proofmill.reading.sources import SourceFile
from proofmill.studies.lean.extract.extraction import ExtractionError, extract_file
from proofmill.studies.lean.extract.lake import SAMPLES
from proofmill.studies.lean.extract.toolchain import prepare, toolchain_for

MODULES = ("Nat/Gcd", "Nat/Dvd", "Nat/Div/Lemmas", "List/Perm", "Int/Gcd")
MAX_RATIO = 1.5


def cpu_seconds() -> float:
    """User and system time of this process and of the children that have ended."""
    return sum(os.times()[:4])


def extract(file: SourceFile) -> Counter[str]:
    try:
        theorems = extract_file(file)
    except ExtractionError as error:
        print(error, file=sys.stderr)
        return Counter(failed_files=1)
    failed = [theorem for theorem in theorems if theorem.status != "ok" or not theorem.steps]
    for theorem in failed:
        print(f"{theorem.id}: {theorem.message or 'no steps'}", file=sys.stderr)
    steps = sum(len(theorem.steps) for theorem in theorems)
    return Counter(theorems=len(theorems), steps=steps, failed_theorems=len(failed))


def main() -> int:
    sample = min(SAMPLES.glob("*.lean"))
    asyncio.run(prepare([SourceFile(sample, sample.name)], Reporter()))
    toolchain = toolchain_for(sample)

    counts: Counter[str] = Counter()
    checking = extracting = 0.0
    for module in MODULES:
        path = toolchain.prefix / "src/lean/Init/Data" / f"{module}.lean"
        started = cpu_seconds()
        subprocess.run([toolchain.program("lean"), path], check=True, stdout=sys.stderr)
        checked = cpu_seconds()
        counts += extract(SourceFile(path, module))
        checking += checked - started
        extracting += cpu_seconds() - checked

    ratio = extracting / checking
    print(f"Lean {toolchain.version}: {counts['theorems']} theorems, {counts['steps']} steps")
    print(f"Failed: {counts['failed_files']} files, {counts['failed_theorems']} theorems")
    print(f"CPU time: extraction {extracting:.1f} s, lean {checking:.1f} s")
    print(f"Ratio: {ratio:.2f} (target: at most {MAX_RATIO:g})")
    return int(ratio > MAX_RATIO or counts["failed_files"] + counts["failed_theorems"] > 0)


if __name__ == "__main__":
    sys.exit(main())
