"""Two runs, models or methods on the same items: what differs, and whether by more than chance."""
