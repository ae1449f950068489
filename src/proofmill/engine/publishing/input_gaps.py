"""Input that a run could not read, and that its tables therefore lack."""

from collections.abc import Iterable

from proofmill.errors import Problem
from proofmill.extend.tables import INPUT_PROBLEMS
from proofmill.warehouse.manifest import Result
from proofmill.warehouse.query import query_results
from proofmill.warehouse.store import Store

_WHOLE_FILE = "(file != '' and place = '')"


def problems_in(store: Store, results: Iterable[Result]) -> list[Problem]:
    sql = "select * exclude (experiment) from input_problems"
    rows = query_results(store, INPUT_PROBLEMS, results, sql)
    return list(dict.fromkeys(Problem(*row) for row in rows))


def lacks_a_file(store: Store, results: Iterable[Result]) -> bool:
    sql = f"from input_problems where {_WHOLE_FILE} and not warning limit 1"
    return bool(query_results(store, INPUT_PROBLEMS, results, sql))


def experiments_with_gaps(store: Store, results: Iterable[Result]) -> set[str]:
    """Those with a bad item, or with a file that gave nothing."""
    sql = f"select distinct experiment from input_problems where {_WHOLE_FILE} or not warning"
    return {name for (name,) in query_results(store, INPUT_PROBLEMS, results, sql)}
