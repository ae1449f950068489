"""Sends requests through a provider's Batch API."""
