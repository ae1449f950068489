"""Reads what a real Prefect server has recorded."""

import json
import urllib.request


def listed(api, kind, **query):
    """The flow runs, task runs, artifacts or logs that match the filters in `query`."""
    request = urllib.request.Request(
        f"{api}/{kind}/filter", json.dumps(query).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def of_run(api, kind, run_id):
    """What belongs to the flow run of this Proofmill run."""
    return listed(api, kind, flow_runs={"name": {"any_": [run_id]}})
