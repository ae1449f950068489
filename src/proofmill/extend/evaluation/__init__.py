"""Items, asked by a method, read and scored: the four nouns, and the stages made from them."""
