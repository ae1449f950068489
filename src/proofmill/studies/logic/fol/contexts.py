"""Runs SMT-LIB scripts in Z3's contexts.

A context's past changes the order of its search, and with it the model that it finds and the
resources that it needs. Neither `pop` nor `reset` undoes that.
"""

import z3

Outcome = tuple[str, str]  # `sat`, `unsat` or `unknown`, and if sat the answer to the query

_PLAIN = "(check-sat)"
DEEP = "(check-sat-using (using-params smt :qi.eager_threshold 100))"
"""A search that follows a long chain of rules. The plain one puts that off after ten."""


class Context:
    """Checks one script after another, each within the limit. Threads must not share it."""

    def __init__(self, resource_limit: int) -> None:
        self._resource_limit = resource_limit
        self._context: z3.Context | None = None

    def check(self, script: str, query: str = "", search: str = _PLAIN) -> Outcome:
        # A context that runs out of resources, or is interrupted, is not used again.
        context, self._context = self._context or self._new_context(), None
        outcome = _run(context, f"(push){script}{search}", query)
        if outcome[0] != "unknown":
            _evaluate(context, "(pop)")
            self._context = context
        return outcome

    def check_twice(self, script: str, query: str = "") -> Outcome:
        """Tries again without push, since Z3 then simplifies first and decides more."""
        outcome = self.check(script, query)
        return (
            _run(self._new_context(), script + _PLAIN, query)
            if outcome[0] == "unknown"
            else outcome
        )

    def _new_context(self) -> z3.Context:
        context = z3.Context()
        # Unlike `:rlimit`, this spelling sets the limit for one context and not the process.
        _evaluate(context, f"(set-option :reproducible-resource-limit {self._resource_limit})")
        return context


def _run(context: z3.Context, script: str, query: str) -> Outcome:
    try:
        result = _evaluate(context, script)
        return result, _evaluate(context, query) if query and result == "sat" else ""
    except z3.Z3Exception as error:
        # Outside `check-sat`, running out of resources is reported as an error.
        if "resource limit" in str(error) or "canceled" in str(error):
            return "unknown", ""
        raise


def _evaluate(context: z3.Context, commands: str) -> str:
    return str(z3.Z3_eval_smtlib2_string(context.ref(), commands)).strip()
