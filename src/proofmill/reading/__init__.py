"""Users' files, read the way people really save them."""
