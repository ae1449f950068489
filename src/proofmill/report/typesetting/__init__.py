"""Markdown and TeX, as a model writes them."""
