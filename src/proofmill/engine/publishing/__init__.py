"""What a run publishes, withholds and warns of."""
