"""How each label fares, and why, with sentences to look at."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc

from ..annotations import Relation
from ..annotations.clean_text import clean_text
from ..annotations.records import relation_records
from ..annotations.storage import offsets
from ..inputs.raw import Json
from .student import FEW_EXAMPLES

# A teacher is unsure of a label if this share of its findings score under SURE.
SURE, UNSURE_SHARE = 0.8, 0.4
# A label is not learned if its F1 stays under this. Fewer findings say nothing about either.
POOR, LEAST_FINDINGS = 0.35, 10
SHOWN, CONTEXT = 3, 80

ADVICE = {
    "few": "has too few examples. Raise the budget, or give text in which it is commoner.",
    "unsure": "leaves the teacher unsure. Reword or split its statement, or narrow its types.",
    "unlearned": "is hard to learn. See whether the teacher is right where the student differs.",
}


@dataclass
class Diagnosis:
    """Gathers, for each label, the teacher's findings and those that a student got wrong."""

    examples: Counter[str] = field(default_factory=Counter)
    doubts: Counter[str] = field(default_factory=Counter)
    unseen_f: dict[str, float] = field(default_factory=dict)
    sentences: dict[tuple[str, str], list[str]] = field(default_factory=lambda: defaultdict(list))

    def add_findings(self, record: Json) -> None:
        for each in (*record["relations"], *record["events"]):
            label = each["label"]
            self.examples[label] += 1
            self._note(label, "few", record["text"], each)
            if each["score"] < SURE:
                self.doubts[label] += 1
                self._note(label, "unsure", record["text"], each)

    def add_foreseen(self, label: str, foreseen: Sequence[tuple[Relation, float]]) -> None:
        """Each of the teacher's answers, with what the quick student said before it saw that."""
        right = sum(min(each.score, p) >= 0.5 for each, p in foreseen)
        said = sum((each.score >= 0.5) + (p >= 0.5) for each, p in foreseen)
        self.unseen_f[label] = 2 * right / max(said, 1)
        for each, p in sorted(foreseen, key=lambda pair: pair[1] - pair[0].score)[:SHOWN]:
            if each.score >= 0.5 > p:
                self._note(label, "unlearned", each.head.doc.text, *relation_records([each]))

    def add_misses(self, reference: Doc, wanted: Iterable[Relation], found: Json) -> None:
        said = {
            (each["label"], frozenset((span["start"], span["end"]) for span in each["args"]))
            for each in found["relations"]
        }
        for each in wanted:
            if (each.label, frozenset(map(offsets, each.args))) not in said:
                self._note(each.label, "unlearned", reference.text, *relation_records([each]))

    def labels(
        self, known: Iterable[str], gold: Counter[str], scores: Mapping[str, Any], *, soft: bool
    ) -> dict[str, Json]:
        """`scores` are the student's. `soft` says that the teacher's scores show its doubt."""
        by_label = {
            **(scores.get("event_trigger_per_type") or {}),
            **(scores.get("rel_per_type") or {}),
        }
        rows = {}
        for label in sorted({*known, *self.examples, *gold}):
            examples, own = self.examples[label] + gold[label], by_label.get(label, {})
            compared, found = own.get("gold", 0), self.examples[label]
            f = own.get("f") if compared >= LEAST_FINDINGS else self.unseen_f.get(label)
            faults = {
                "few": examples < FEW_EXAMPLES,
                "unsure": soft and self.doubts[label] >= max(UNSURE_SHARE * found, LEAST_FINDINGS),
                "unlearned": examples >= FEW_EXAMPLES and f is not None and f < POOR,
            }
            rows[label] = {
                "examples": examples,
                "compared": compared,
                **{key: own.get(key) if compared else None for key in "prf"},
                "faults": {name: self.sentences[label, name] for name in faults if faults[name]},
            }
        return rows

    def _note(self, label: str, fault: str, text: str, finding: Json) -> None:
        shown = self.sentences[label, fault]
        if len(shown) < SHOWN and (marked := _marked(text, finding)) not in shown:
            shown.append(marked)


def _marked(text: str, finding: Json) -> str:
    """The words around a finding, with its spans marked as in a schema's examples."""
    spans = finding.get("args") or [finding["trigger"]]
    roles = ("head ", "tail ") if len(spans) == 2 else [""] * len(spans)
    marks = sorted((s["start"], s["end"], role) for s, role in zip(spans, roles, strict=True))
    shown, reached = "", max(marks[0][0] - CONTEXT, 0)
    shown += "…" * bool(reached)
    for start, end, role in marks:
        shown += f"{text[reached:start]}[{role}{text[start:end]}]"
        reached = end
    shown += text[reached : reached + CONTEXT] + "…" * (reached + CONTEXT < len(text))
    return clean_text(shown)


def advice(labels: Mapping[str, Json]) -> Iterator[str]:
    for label, row in labels.items():
        for fault, sentences in row["faults"].items():
            yield "\n".join([f"{label} {ADVICE[fault]}", *(f"    {each}" for each in sentences)])
