"""Marts: one table per SQL file, in one folder per study."""
