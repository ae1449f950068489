"""The generator of `generate`: problems of any depth, in English and Japanese."""
