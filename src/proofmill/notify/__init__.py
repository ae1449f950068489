"""The message that `[notify]` sends about a run."""
