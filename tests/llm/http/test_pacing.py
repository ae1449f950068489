import pytest

from proofmill.llm.http.pacing import Pacer, backoff


def test_without_limits_nothing_waits():
    pacer = Pacer(None, None)
    assert [pacer.take(10**6, 5.0) for _ in range(3)] == [0, 0, 0]


def test_requests_are_spaced_evenly_and_idle_time_is_not_saved_up():
    pacer = Pacer(30, None)
    assert [pacer.take(1, now) for now in (0, 0.5, 2, 100, 100)] == [0, 1.5, 0, 0, 2]


@pytest.mark.parametrize(("used", "wait"), [(100, 10), (30, 3), (500, 50)])
def test_tokens_are_booked_by_estimate_and_corrected_by_usage(used, wait):
    pacer = Pacer(None, 600)
    assert pacer.take(100, 0) == 0
    pacer.correct(100, used)
    assert pacer.take(1, 0) == pytest.approx(wait)


@pytest.mark.parametrize(("failures", "ceiling"), [(1, 0.25), (2, 0.5), (6, 8), (5000, 8)])
def test_backoff_doubles_to_a_cap_with_jitter(failures, ceiling):
    waits = {backoff(failures, None) for _ in range(20)}
    assert len(waits) > 1
    assert all(ceiling / 2 <= wait <= ceiling for wait in waits)


def test_backoff_is_never_shorter_than_the_server_asked():
    assert all(30 < backoff(1, 30) < 31 for _ in range(20))
