"""The Artificial Argument Corpus: its schemes, its generator config and its released records."""
