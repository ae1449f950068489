"""Compares two runs, models or methods on the same items, and tests whether they differ."""
