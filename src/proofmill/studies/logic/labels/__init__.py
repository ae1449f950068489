"""Reads True, False or Uncertain from a reply in prose."""
