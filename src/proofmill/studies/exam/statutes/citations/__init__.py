"""Finds the articles that a text names, and checks those that a reply cites."""
