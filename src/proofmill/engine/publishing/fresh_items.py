"""Records how far a run got with each experiment's fresh items."""

from proofmill.engine.graph import Graph
from proofmill.engine.ledger import Ledger
from proofmill.llm.tables import LLM_CALLS
from proofmill.warehouse.query import query_results
from proofmill.warehouse.store import Store

_ANY_REPLY = "select 1 from llm_calls where status != 'error' limit 1"


def say_passed_periods(store: Store, graph: Graph, ledger: Ledger, *, offline: bool) -> None:
    """Old items must not pass for this period's."""
    for name, period in graph.item_periods.periods.items():
        if not graph.item_periods.has_passed(name):
            continue
        if offline:
            store.reporter.note(
                f"An offline run draws no new items, so {name} keeps those of {period}."
            )
        else:
            ledger.old_replies[name] = (
                f"the items of {period} were unfinished, so this run went on with those instead of "
                "drawing new ones"
            )


def settle_periods(store: Store, graph: Graph, ledger: Ledger) -> None:
    """Call it once the run is published, since until then the periods must stay held."""
    for name in graph.item_periods.periods:
        undone = [
            run
            for run in ledger.runs.values()
            if run.id.experiment == name and (run.missing or run.error)
        ]
        missing = sum(run.missing for run in undone) + (name in ledger.failures)
        results = (each for each in ledger.fresh() if each.id.experiment == name)
        if not missing or query_results(store, LLM_CALLS, results, _ANY_REPLY):
            graph.item_periods.note_replies([name])
        models = (graph.config.models.get(run.id.model or "") for run in undone)
        awaits_import = any(model and model.is_offline for model in models)
        graph.item_periods.settle(name, missing, awaits_import=awaits_import)
