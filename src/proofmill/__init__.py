"""Proofmill: a nightly pipeline that measures how well language models reason."""
