"""Reads the Ministry's PDFs: question booklets and answer keys."""
