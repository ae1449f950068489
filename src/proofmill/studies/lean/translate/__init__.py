"""From a theorem and its steps to prose."""
