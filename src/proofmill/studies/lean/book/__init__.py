"""A Lean experiment as a document."""
