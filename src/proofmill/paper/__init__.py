"""Finished LaTeX tables, which studies declare and `export` writes by name."""
