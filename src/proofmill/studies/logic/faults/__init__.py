"""Locates where a translation departs from the gold formulas."""
