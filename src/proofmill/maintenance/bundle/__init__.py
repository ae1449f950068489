"""One zip from which someone else gets the same tables offline."""
