import json

import httpx
import pytest

from benchmarks.measuring import InvalidRunError, Usage
from benchmarks.scripted_endpoint import MODEL, Tally, scripted_endpoint
from benchmarks.targets import Row, cpu_row, targets_table
from benchmarks.workload import write_workload


@pytest.mark.parametrize(
    ("bound", "verdicts"),
    [("under", "yes NO NO"), ("at most", "yes yes NO"), ("at least", "NO yes yes")],
)
def test_a_verdict_follows_the_ratio(bound, verdicts):
    assert [Row("", "", ratio, bound, 2).verdict for ratio in (1, 2, 3)] == verdicts.split()


def test_a_stopped_peer_can_show_that_a_target_holds_but_not_that_it_fails():
    stopped = Usage(cpu=100, wall=100, peak_bytes=1, timed_out=True)
    rows = [cpu_row("Cold", Usage(cpu, 1, 1), stopped, "at most", 0.2) for cpu in (10, 30)]
    assert targets_table(rows).splitlines()[2:] == [
        "| Cold | 10.00 s against at least 100.0 s | at most 0.100 | at most 0.2 | yes |",
        "| Cold | 30.00 s against at least 100.0 s | at most 0.300 | at most 0.2 | unknown |",
    ]


def test_the_busy_share_is_of_all_slots_from_the_first_request_to_the_last_reply():
    assert Tally(seconds_in_flight=30, first_request=5, last_reply=15).busy_share(4) == 0.75


def test_only_the_workloads_own_prompts_and_accuracy_pass(tmp_path):
    workload = write_workload(10, tmp_path)
    rows = [json.loads(line) for line in workload.prompts.read_text("utf-8").splitlines()]
    prompts = [row["prompt"] for row in rows]
    with scripted_endpoint() as endpoint, httpx.Client(trust_env=False) as client:

        def ask(prompt):
            body = {"model": MODEL, "messages": [{"role": "user", "content": prompt}]}
            reply = client.post(f"{endpoint.url}/chat/completions", json=body).json()
            return reply["choices"][0]["message"]["content"]

        right = sum(ask(row["prompt"]) == row["label"] for row in reversed(rows))
        workload.check_requests("A peer", endpoint.take_tally())
        workload.check_accuracy("A peer", right / 10)
        with pytest.raises(InvalidRunError, match="right answers"):
            workload.check_accuracy("A peer", (right + 1) / 10)

        for sent, message in [
            (prompts[1:], "sent 9 requests"),
            ([*prompts[1:], prompts[1]], "did not send"),
            ([*prompts[1:], prompts[0] + " "], "did not send"),
        ]:
            for prompt in sent:
                ask(prompt)
            with pytest.raises(InvalidRunError, match=message):
                workload.check_requests("A peer", endpoint.take_tally())
