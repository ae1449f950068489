"""Reads what a server sends back. Providers' quirks belong here."""
