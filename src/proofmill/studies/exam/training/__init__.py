"""The exam's training sets."""
