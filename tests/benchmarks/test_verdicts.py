import json

import httpx
import pytest

from benchmarks.measuring import InvalidRunError, Usage, tries_for
from benchmarks.script import MODEL
from benchmarks.scripted_endpoint import Tally, scripted_endpoint
from benchmarks.targets import Row, cpu_row, targets_table, usage_table
from benchmarks.workload import make_workload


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


def test_a_run_shows_the_median_of_its_tries():
    tries = [Usage(cpu, cpu, cpu * 1e6) for cpu in (9, 2, 4)]
    assert usage_table([("Cold", "A peer", tries, Usage(2, 2, 2e6))]).splitlines()[2] == (
        "| Cold | A peer | 4.0 s (×2.00) | 4.0 s (×2.00) | 4 MB (×2.00) | 9.0, 2.0, 4.0 |"
    )


def test_a_longer_run_gets_fewer_tries():
    assert [tries_for(Usage(1, wall, 1)) for wall in (5, 30, 90)] == [5, 3, 1]
    assert tries_for(Usage(1, 5, 1, timed_out=True)) == 1


def test_additions_are_new_to_the_workload_and_to_each_other():
    workload = make_workload(142, "cot")
    whole = sum(workload.additions(5, 3), workload)
    assert whole.size == len({item.prompt for item in whole.items}) == 157


def test_long_replies_give_the_workloads_accuracy_and_repeat_only_at_temperature_0():
    workload = make_workload(10, "cot")
    with scripted_endpoint() as endpoint, httpx.Client(trust_env=False) as client:

        def ask(item, temperature):
            messages = [{"role": "user", "content": item.prompt}]
            body = {"model": MODEL, "messages": messages, "temperature": temperature}
            reply = client.post(f"{endpoint.url}/chat/completions", json=body).json()
            return reply["choices"][0]["message"]["content"]

        rounds = [[ask(item, heat) for item in workload.items] for heat in (0, 0, 1, 1)]
        workload.check_requests("A peer", endpoint.take_tally(), times=4)
    assert rounds[0] == rounds[1]
    assert len({reply for replies in rounds for reply in replies}) == 30
    for replies in rounds:
        assert all(8_000 < len(reply) < 8_300 for reply in replies)
        pairs = zip(replies, workload.items, strict=True)
        right = sum(reply.endswith(f"Answer: {item.sample.label}") for reply, item in pairs)
        workload.check_accuracy("A peer", right / 10)


def test_the_busy_share_is_of_all_slots_from_the_first_request_to_the_last_reply():
    assert Tally(seconds_in_flight=30, first_request=5, last_reply=15).busy_share(4) == 0.75


def test_only_the_workloads_own_prompts_and_accuracy_pass(tmp_path):
    workload = make_workload(10, "naive")
    workload.write_prompts(tmp_path)
    rows = [
        json.loads(line) for line in (tmp_path / "prompts.jsonl").read_text("utf-8").splitlines()
    ]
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
