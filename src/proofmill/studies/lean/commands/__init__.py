"""What the Lean study adds to the command line."""
