"""From Lean files and LeanDojo traces to theorems and their steps."""
