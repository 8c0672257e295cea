"""Pre-annotations for brat: a `.txt` and an `.ann` for each document, and `annotation.conf`."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc, Span

from ..annotations import Event, get_events
from .brat_names import BratNames
from .markup import NO_IDS, Markup
from .report import Report

# brat's spans cannot hold a line break, so such a span is written in fragments.
_FRAGMENT = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")
_FILE_NAME = re.compile(r"\w[\w.-]{0,59}")
# Holds the ids, metadata and labels that brat's own files cannot, for `convert` to restore.
INDEX = "spacy_depre.json"


def write_brat(docs: Iterable[Doc], folder: Path, report: Report, *, ranked: bool = False) -> None:
    """With `ranked`, each name starts with the document's position, as brat lists them by name."""
    writer, taken, documents = _BratWriter(report), set(), {}
    for position, doc in enumerate(docs, 1):
        markup = Markup(doc, report)
        name, given = f"{position:06}", "" if markup.info.id is None else str(markup.info.id)
        if _FILE_NAME.fullmatch(given):
            name = f"{name}-{given}" if ranked else given
        while name.casefold() in taken:
            name += f"-{position}"
        if markup.info.meta or markup.info.id not in (None, name):
            documents[name] = {"id": markup.info.id, "meta": markup.info.meta}
        taken.add(name.casefold())
        report.lose("NUL character, written as U+FFFD", doc.text.count("\0"))
        for suffix, text in (("txt", doc.text), ("ann", writer.annotations(markup))):
            # A file with a NUL in it passes for no text, or for UTF-16.
            text = text.replace("\0", "\ufffd")
            (folder / f"{name}.{suffix}").write_text(text, encoding="utf-8", newline="")
    (folder / "annotation.conf").write_text(writer.configuration(), encoding="utf-8")
    if labels := writer.names.labels:
        (folder / "visual.conf").write_text(writer.names.visual_configuration(), encoding="utf-8")
        kind = f"label that brat forbids, written under another name: {INDEX} restores it"
        report.lose(kind, len(labels))
    if documents or labels:
        index = {"version": 1, "documents": documents, "labels": labels}
        (folder / INDEX).write_text(json.dumps(index, indent=1), encoding="utf-8")


class _BratWriter:
    def __init__(self, report: Report) -> None:
        self.report = report
        self.names = BratNames()
        self.is_event: dict[str, bool] = {}
        self.types: set[str] = set()
        self.relations: set[str] = set()
        self.roles: dict[str, set[str]] = defaultdict(set)
        self.values: dict[str, set[str]] = defaultdict(set)
        self.lines: list[str] = []
        self.counts: Counter[str] = Counter()

    def annotations(self, markup: Markup) -> str:
        self.lines, self.counts = [], Counter()
        events = get_events(markup.doc)
        ids = {id(event): f"E{i}" for i, event in enumerate(events, 1)}
        arguments = [
            [
                ids[id(a.event)] if a.event else f"T{markup.position(a.span) + 1}"
                for a in e.arguments
            ]
            for e in events
        ]
        for span, kb_ids in zip(markup.spans, markup.kb_ids, strict=True):
            self.types.add(label := self._span_name(span.label_, is_event=False))
            key = self._span(label, span)
            for kb_id in sorted(kb_ids):
                if re.fullmatch(r"\S+:\S+", kb_id):
                    self._line("N", f"Reference {key} {kb_id}\t{kb_id}")
                else:
                    self.report.lose(f"{NO_IDS}: brat needs the form DATABASE:ID")
        for link in markup.links:
            self.relations.add(label := self.names.name(link.label))
            key = self._line("R", f"{label} Arg1:T{link.head + 1} Arg2:T{link.tail + 1}")
            self._note(key, [("score", link.score)])
        triggers: dict[tuple[int, int, str], str] = {}
        for event, keys in zip(events, arguments, strict=True):
            label = self._span_name(event.label, is_event=True)
            trigger = (event.trigger.start, event.trigger.end, label)
            if trigger not in triggers:
                triggers[trigger] = self._span(label, event.trigger)
            self._event(event, label, triggers[trigger], keys)
        return "".join(f"{line}\n" for line in self.lines)

    def configuration(self) -> str:
        events = [
            f"{label}\t{', '.join(map(_declared, sorted(roles)))}".strip()
            for label, roles in self.roles.items()
        ]
        attributes = [
            f"{name}\tArg:<EVENT>" + (f", Value:{'|'.join(sorted(values))}" if values else "")
            for name, values in self.values.items()
        ]
        relations = [f"{label}\tArg1:<ENTITY>, Arg2:<ENTITY>" for label in self.relations]
        relations.append("<OVERLAP>\tArg1:<ANY>, Arg2:<ANY>, <OVL-TYPE>:<ANY>")
        sections = {"entities": self.types, "relations": relations}
        sections |= {"events": events, "attributes": attributes}
        return "".join(
            "\n".join([f"[{title}]", *sorted(lines), "\n"]) for title, lines in sections.items()
        )

    def _event(self, event: Event, label: str, trigger: str, keys: list[str]) -> None:
        numbered = list(self._roles(label, [argument.role for argument in event.arguments]))
        links = [f"{role}:{key}" for role, key in zip(numbered, keys, strict=True)]
        key = self._line("E", " ".join([f"{label}:{trigger}", *links]))
        scores = zip(numbered, (argument.score for argument in event.arguments), strict=True)
        self._note(key, [("score", event.score), *scores])
        for name, value in event.attrs.items():
            if value is True or (isinstance(value, str) and value):
                values = [] if value is True else [self.names.name(value)]
                self.values[name := self.names.name(name)].update(values)
                self._line("A", " ".join([name, key, *values]))
            else:
                self.report.lose("event's attribute that is neither true nor a word, left out")

    def _span(self, label: str, span: Span) -> str:
        found, origin = list(_FRAGMENT.finditer(span.text)), span.start_char
        places = ";".join(f"{origin + m.start()} {origin + m.end()}" for m in found)
        places = places or f"{origin} {span.end_char}"
        return self._line("T", f"{label} {places}\t{' '.join(m[0] for m in found)}")

    def _note(self, key: str, scores: list[tuple[str, float]]) -> None:
        if doubts := [f"{name} {score:.3f}" for name, score in scores if score < 1]:
            self._line("#", f"AnnotatorNotes {key}\t{', '.join(doubts)}")

    def _line(self, kind: str, body: str) -> str:
        self.counts[kind] += 1
        key = f"{kind}{self.counts[kind]}"
        self.lines.append(f"{key}\t{body}")
        return key

    def _span_name(self, label: str, *, is_event: bool) -> str:
        """To brat, a name is a type of mention or of event, and never both."""
        return self.names.name(label, second=self.is_event.setdefault(label, is_event) != is_event)

    def _roles(self, event: str, roles: list[str]) -> Iterator[str]:
        """brat numbers a role's repeats, so one that ends in a digit repeats by another name."""
        counts = {self.names.name(role): 0 for role in roles}
        self.roles[event].update(counts)
        for role in roles:
            name = self.names.name(role)
            if counts[name] and name[-1].isdigit():
                self.roles[event].add(name := self.names.name(role, second=True))
            if counts.get(name):
                numbered, counts[name] = self.names.repeat(name, counts[name] + 1)
                yield numbered
            else:
                counts[name] = 1
                yield name


def _declared(role: str) -> str:
    """brat discards a whole config in which a role that ends in a digit may repeat."""
    return f"{role}{'?' if role[-1].isdigit() else '*'}:<ANY>"
