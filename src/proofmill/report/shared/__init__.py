"""The figures that any study can have."""
