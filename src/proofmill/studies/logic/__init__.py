"""The logic study: arguments judged by a model, or translated to JSONFOL and judged by Z3."""
