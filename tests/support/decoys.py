"""Files in a workspace that are named as modules are, and that tell when one is imported."""

import sys
from importlib.metadata import packages_distributions


def plant_decoys(folder):
    """Gives a function that lists those that have run."""
    log = folder / "imported.log"
    log.touch()
    for name in filter(str.isidentifier, {*sys.stdlib_module_names, *packages_distributions()}):
        code = f"with open({str(log)!r}, 'a') as log:\n    print({name!r}, file=log)\n"
        (folder / f"{name}.py").write_text(code, "utf-8")
    return lambda: log.read_text().split()
