"""Finds the articles for a question, shows them, and reads which were the right ones."""
