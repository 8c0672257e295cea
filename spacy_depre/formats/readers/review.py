"""The verdicts that were given in `review`, on the texts of the results beside them."""

from collections import Counter
from collections.abc import Iterator

from ...inputs.file import InputFile
from ...inputs.results import RESULTS, holds_verdicts
from ...verdicts.teaching import judged_records
from ..draft import Draft
from ..options import ReaderContext
from .jsonl import record_draft


def recognizes(source: InputFile) -> bool:
    return holds_verdicts(source)


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    if source.on_disk is None or not source.on_disk.with_name(RESULTS).is_file():
        raise ValueError(
            f"{source.name} has no {RESULTS} beside it, which holds its texts. Give the folder "
            f"that was reviewed."
        )
    lost = Counter[str]()
    for record in judged_records(source.on_disk.parent, lost):
        yield record_draft(f"{source.name}, document {record.id}", record, context.report)
    for kind in lost.elements():
        context.report.skip(kind, source.name)
