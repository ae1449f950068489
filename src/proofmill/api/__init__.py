"""The Python interface, which `proofmill.open` returns. See docs/how-to/python.md."""
