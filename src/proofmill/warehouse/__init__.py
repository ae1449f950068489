"""Immutable Parquet files, the manifests that publish them, and DuckDB views over both."""
