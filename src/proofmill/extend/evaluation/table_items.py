"""Makes items from the records of users' tables, for a study that has no layouts of its own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from proofmill.errors import BadFile, Problem, UserError
from proofmill.extend.evaluation.dataset import Item
from proofmill.extend.job import Job
from proofmill.reading.mapping import ColumnMap, as_id
from proofmill.reading.records import Record, read_records

MakeItem = Callable[[Mapping[str, Any]], Item]


def read_items(
    job: Job, make: MakeItem, mapping: ColumnMap, *, required: Sequence[str], target: str
) -> Iterator[Item]:
    """An item for each record of `job.files`. The faults of files and records are reported.

    `make` is given a record's values under the study's names. It raises a ValueError to leave the
    record out, or a `UserError` to leave out its whole file. The item then gets the record's place
    and columns, and its `id` and `cluster` if it has them. No prompt can use the column `target`.
    """
    known = dict.fromkeys(["id", "cluster", *required, target, *mapping.columns], ())
    for file in job.files:
        items = []
        try:
            records, problems = read_records(file, known, [*required, target], mapping)
            job.report(problems)
            for record in records:
                try:
                    items.append(_completed(make(record.fields), file.name, record, target))
                except ValueError as fault:
                    job.report([Problem(file.name, record.place, str(fault))])
                except UserError as fault:
                    raise BadFile(file.name, record.place, str(fault)) from None
        except UserError as error:
            job.report([Problem.of_file(file.name, error)])
        else:
            yield from items


def _completed(item: Item, file: str, record: Record, target: str) -> Item:
    if not (item_id := as_id(record.fields.get("id", item.id))):
        raise ValueError("the id is empty. Fill it in.")
    return replace(
        item,
        id=item_id,
        cluster=as_id(record.fields.get("cluster")) or item.cluster,
        file=file,
        place=record.place,
        columns=record.source,
        target_columns=record.written(target),
    )
