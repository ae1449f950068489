"""The cards with which the report opens: what changed, what failed and what it cost."""
