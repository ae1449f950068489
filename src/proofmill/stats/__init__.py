"""Compares runs, experiments, models or methods on the same items, by paired tests."""
