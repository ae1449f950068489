"""Names that a reader could take for something else: a variable, a connective or an atom."""

import re

VARIABLE_LIKE = re.compile(r"[u-zX-Z](?:_?\d|[₀-₉])?['’′]*")
OPERATOR_LIKE = re.compile("and|or|xor|implies|if|iff|all|forall|exists?", re.I)


def juxtaposed(name: str) -> set[str]:
    """The terms in `name`, if it may be an atom without brackets, as `Rxy` is in textbooks."""
    return set(name[1:]) if re.fullmatch("[A-Z][a-z]{1,3}", name) else set()
