"""Asks models: builds requests, answers them from the cache, and sends the rest."""
