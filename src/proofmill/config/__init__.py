"""`proofmill.toml` as pydantic models."""
