"""The Lean study: Lean 4 proofs told in plain mathematical English, and how well each step is."""
