"""Stages, their fingerprints, and the run that brings them up to date."""
