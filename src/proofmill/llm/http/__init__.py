"""Sends requests to an endpoint: connections, rate limits and retries."""
