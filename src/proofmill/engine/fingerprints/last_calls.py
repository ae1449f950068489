"""What the last run's `llm_calls` tell the next one."""

from proofmill.llm.cache.past_periods import PastPeriods
from proofmill.llm.tables import LLM_CALLS
from proofmill.warehouse.manifest import Result
from proofmill.warehouse.query import query_results
from proofmill.warehouse.store import Store
from proofmill.workspace import Workspace

_LONE_FAILURES = """
    select cache_key, status from llm_calls
    where (status in ('refused', 'too_long') or failed_tries > 0)
        and asked_model in (select asked_model from llm_calls where status in ('ok', 'truncated'))
"""
_PERIODS = "select distinct asked_model, period from llm_calls where period is not null order by 2"


def lone_failures(store: Store, last: Result | None) -> dict[str, str]:
    """By key, the status of each request that was sent and failed while others were answered."""
    return dict(query_results(store, LLM_CALLS, [last] if last else [], _LONE_FAILURES))


def recover_past_periods(workspace: Workspace, last: list[Result]) -> None:
    """The first release kept no record of refresh periods, but its tables have them."""
    if last and not (periods := PastPeriods(workspace.cache_dir)).is_recorded:
        periods.add(query_results(workspace.store, LLM_CALLS, last, _PERIODS))
