"""Decides whether a stage's stored result still holds."""
