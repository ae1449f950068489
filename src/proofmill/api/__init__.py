"""The Python interface, which `proofmill.open` returns. See docs/python.md."""
