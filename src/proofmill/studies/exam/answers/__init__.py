"""Reads an answer's digits from a reply."""
