"""Gets the laws, and reads them into articles."""
