import pytest

from proofmill.progress import Meter
from proofmill.terminal.folding import fold, follows_from_an_input, say_some
from proofmill.terminal.live import ProgressReporter


def cells(count, kind="logic.generate", experiment="aac"):
    return [f"{kind} {experiment}/m{number}/naive" for number in range(count)]


def sizes(labels, most):
    return {label: len(group) for label, group in fold(labels, str, most)}


def finish(reporter, labels, reason="no earlier result", **counts):
    for label in labels:
        with reporter.metering(label, reason) as meter:
            vars(meter).update(counts)


def test_the_largest_group_is_folded_first_and_only_if_need_be():
    few = cells(2, experiment="folio")
    assert sizes(cells(3) + few, 5) == dict.fromkeys(cells(3) + few, 1)
    assert sizes(cells(500) + few, 5) == {"logic.generate aac": 500} | dict.fromkeys(few, 1)


def test_many_experiments_share_a_line():
    labels = [label for number in range(50) for label in cells(2, experiment=f"e{number}")]
    assert sizes(labels, 5) == {"logic.generate": 100}


@pytest.mark.parametrize(
    ("reason", "follows"),
    [
        ("an input may change", True),
        ("input logic_samples changed, input logic_replies changed", True),
        ("input from logic.ingest changed", True),
        ("input logic_samples changed, prompt cot changed", False),
        ("setting repeats changed", False),
    ],
)
def test_a_stage_follows_only_if_nothing_of_its_own_changed(reason, follows):
    assert follows_from_an_input(reason) == follows


def test_a_small_run_names_what_sent_failed_or_changed(capsys):
    reporter = ProgressReporter()
    finish(reporter, ["logic.generate sent"], total=2, done=2, sent=2)
    finish(reporter, ["logic.generate failed"], total=2, done=2, failed=2)
    finish(reporter, ["logic.generate cached"], total=2, done=2, cached=2)
    pieces = {"unit": "pieces", "total": 3, "done": 3, "sent": 1, "cached": 2}
    finish(reporter, ["logic.check follows"], "input logic_replies changed", **pieces)
    finish(reporter, ["logic.check changed"], "code changed", **pieces)
    reporter.close()
    sent, failed, changed = capsys.readouterr().err.splitlines()
    assert sent.startswith("logic.generate sent: 2/2 done, 0 cached, 0 failed")
    assert failed.startswith("logic.generate failed: 2/2 done, 0 cached, 2 failed")
    assert changed.startswith("logic.check changed: 3/3 pieces, 2 reused")


@pytest.mark.parametrize(("all_stages", "count"), [(False, 23), (True, 1_500)])
def test_a_sweep_is_summed_up_unless_all_is_asked_for(capsys, all_stages, count):
    reporter = ProgressReporter(all_stages=all_stages)
    finish(reporter, cells(500), total=2, done=2, sent=1, failed=1)
    finish(reporter, cells(500, "logic.check"))
    for label in cells(500):
        reporter.warn(f"{label}: 1 request failed, most often with: HTTP 500")
    reporter.close()
    log = capsys.readouterr().err
    assert len(log.splitlines()) == count
    folded = "aac: 484 more stages, 484 requests sent, 968/968 done, 0 cached, 484 failed"
    assert (folded in log, "495 more warnings" in log) == (not all_stages, not all_stages)


def test_running_stages_share_a_line_in_a_log(capsys):
    reporter = ProgressReporter()
    for label in cells(500):
        reporter.watch(Meter(label, total=2, done=1, sent=1))
    reporter.log_running()
    assert capsys.readouterr().err == (
        "logic.generate aac: 500 stages running, 500/1,000 done, 0 cached, 0 failed\n"
    )


def test_a_rare_cause_is_not_lost_among_repeated_ones(capsys):
    repeated = [f"aac/m{n}/cot: {n} of 900 replies cannot be read.\n  One: {n}" for n in range(500)]
    say_some("warning", [*repeated, "The budget is spent."], "see elsewhere")
    assert capsys.readouterr().err.splitlines()[10:] == [
        "warning: The budget is spent.",
        "… and 495 more warnings; see elsewhere.",
    ]
