"""Finds the cells most of whose replies cannot be read, and whose scores therefore mislead."""

from collections.abc import Iterator

from proofmill.warehouse.query import Snapshot

_SAMPLE_CHARACTERS = 160
_ADVICE = {
    "truncated": "Raise max_tokens in the model's params.",
    "too_long": "Raise the model's context size.",
    "unparsed": "Try another model, method or prompt.",
}

# A failed request has no reply, and an undecided one was read.
_CELLS = """
    select
        experiment, model, method, kind,
        count(*) as replies,
        count(*) filter (status not in ('ok', 'undecided')) as unread,
        histogram(status) filter (status not in ('ok', 'undecided')) as statuses
    from ({replies})
    where status != 'error'
    group by all
    having 2 * unread > replies
    order by all
"""

_SAMPLE = """
    select min(reply) from ({replies})
    where experiment = ? and model = ? and method = ? and kind = ? and status = ?
"""


def unreadable_cells(snapshot: Snapshot, replies: str) -> Iterator[str]:
    """A warning for each. `replies` is a query as in `Study.replies`."""
    for *cell, kind, total, unread, statuses in snapshot.query(_CELLS.format(replies=replies)).rows:
        commonest = max(sorted(statuses), key=statuses.get)
        [(sample,)] = snapshot.query(_SAMPLE.format(replies=replies), [*cell, kind, commonest]).rows
        counts = ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))
        yield (
            f"{'/'.join(cell)}: {unread:,} of {total:,} {kind} cannot be read ({counts}). "
            f"{_ADVICE.get(commonest, '')}".rstrip()
            + f"\n  One of them: {_shortened(sample or '')}"
        )


def _shortened(reply: str) -> str:
    """On one line, with its beginning and its end, where an answer is usually given."""
    text, half = " ".join(reply.split()), _SAMPLE_CHARACTERS // 2
    if len(text) > _SAMPLE_CHARACTERS:
        text = f"{text[:half]} … {text[-half:]}"
    return text or "(empty)"
