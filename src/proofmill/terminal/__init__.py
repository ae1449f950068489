"""What commands share: their common options, progress, and tables on the terminal."""
