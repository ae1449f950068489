"""The multiple-choice study. Like a plugin, it imports only `proofmill.extend`."""
