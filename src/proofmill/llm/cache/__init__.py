"""The cache of replies, and its export, import and salvage."""
