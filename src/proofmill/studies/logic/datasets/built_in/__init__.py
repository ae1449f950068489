"""The generator that is used when an experiment has no source."""
