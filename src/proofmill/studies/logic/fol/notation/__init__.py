"""Reads formulas in the notations that people and models write."""
