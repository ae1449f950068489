"""Local models: their weights, and the embedded server."""
