"""Asking models: requests, the reply cache, endpoints and the embedded server."""
