"""What a person or `--verify` said of `extract`'s rows, which overrides the teacher."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterator, Sequence
from pathlib import Path

from spacy.vocab import Vocab

from ..annotations.schema import Record, validate
from ..inputs.keys import text_key
from ..inputs.raw import Json
from ..inputs.results import VERDICTS, VERIFIED, read_results
from ..verdicts.teaching import judged_records, overrule
from .excerpts import excerpts
from .labeller import TARGETS

# A person's verdict is read so many times beside its place among the teacher's labels.
WEIGHT = 3
UNKNOWN = "verdict on the label {label}, which the teacher does not have"


class Verdicts:
    """`records` has, for each text, those that judge it in part and how often each is taught.

    Only verdicts on the `known` labels count, if any are known.
    """

    def __init__(
        self, folders: Sequence[Path], known: Collection[str], warn: Callable[[str], None]
    ) -> None:
        self.records: dict[str, list[tuple[Record, int]]] = {}
        self._known, self._lost, self.count = known, Counter[str](), 0
        for folder in folders:
            if not any((folder / name).is_file() for name in (VERDICTS, VERIFIED)):
                raise FileNotFoundError(
                    f"--verdicts is {folder}, which has no verdicts. Name a folder of `extract` "
                    f"that you judged with `spacy depre review`, or made with --verify."
                )
        # A person has the last word.
        for path in filter(Path.is_file, (folder / VERIFIED for folder in folders)):
            for record in read_results(path, Vocab()):
                assert isinstance(record, Record)
                self._add(record, 1)
        for folder in folders:
            for record in (
                judged_records(folder, self._lost) if (folder / VERDICTS).exists() else ()
            ):
                self._add(record, WEIGHT)
        for kind, count in self._lost.items():
            warn(f"Not taught: {count:,} × {kind}.")

    def overrule(self, record: Json) -> Json:
        """A teacher's record, with the verdicts' answers in the place of its targets."""
        if record["text"] not in self.records:
            return record
        kept = ("version", "text", "spans", "anaphors", "symmetric")
        targets = {key: record[TARGETS][key] for key in ("relations", "judged")}
        own = validate(Record, {key: record[key] for key in kept if key in record} | targets)
        for verdicts, _ in self.records[record["text"]]:
            overrule(own, verdicts)
        changed = own.model_dump(mode="json")
        targets = record[TARGETS] | {key: changed[key] for key in targets}
        return record | {"spans": changed["spans"], TARGETS: targets}

    def lessons(self, dev_texts: Container[str]) -> Iterator[Json]:
        """The judged sentences, but of no text whose `text_key` is in `dev_texts`."""
        for text, own in self.records.items():
            for verdicts, weight in () if text_key(text) in dev_texts else own:
                record = {
                    k: v for k, v in verdicts.model_dump(mode="json").items() if v is not None
                }
                targets = {key: record[key] for key in ("relations", "judged")}
                record[TARGETS] = targets | {"events": [], "mentions": None}
                yield from weight * list(excerpts(record))

    def _add(self, record: Record, weight: int) -> None:
        if self._known:
            judged = record.judged or []
            others = [n for each in judged for n in each.labels or () if n not in self._known]
            self._lost.update(UNKNOWN.format(label=label) for label in others)
            record.judged = [each for each in judged if set(others).isdisjoint(each.labels or ())]
            record.relations = [each for each in record.relations if each.label not in others]
        if record.judged:
            self.count += len(record.judged)
            for earlier, _ in self.records.setdefault(record.text, []):
                overrule(earlier, record)
            self.records[record.text].append((record, weight))
