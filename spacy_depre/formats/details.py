"""Details in annotation tools, which know only links between two spans.

A link labelled `ACQUIRED__price` gives the price of every `ACQUIRED` whose tail it starts from.
If it starts from the tail of none, it gives the price of those whose head it starts from.
"""

from collections import defaultdict
from collections.abc import Sequence

from .draft import ArgumentDraft, Draft, Key, RelationDraft
from .report import ConversionReport

SEPARATOR = "__"
# The type of a span that is only a detail, and no mention.
DETAIL = "DETAIL"
TOOLS = ("brat", "prodigy", "label-studio", "doccano", "webanno", "ubiai", "uima", "bioc")


def attach_details(drafts: Sequence[Draft], report: ConversionReport) -> None:
    """Turn such links into their relations' details."""
    labels = {relation.label for draft in drafts for relation in draft.relations}
    names = {label: parts for label in labels if (parts := _split(label, labels))}
    for draft in drafts if names else ():
        links = [relation for relation in draft.relations if relation.label in names]
        draft.relations = [relation for relation in draft.relations if relation.label not in names]
        by_end: dict[tuple[str, Key, int], list[RelationDraft]] = defaultdict(list)
        for relation in draft.relations:
            for end in (0, -1):
                by_end[relation.label, relation.args[end], end].append(relation)
        for link in links:
            (label, name), start, place = names[link.label], link.args[0], link.place or draft.place
            relations = by_end.get((label, start, -1)) or by_end.get((label, start, 0)) or []
            if not relations:
                detail = f"{link.label} starts from no argument of a {label}. Add that relation."
                report.lose("detail without its relation", place, detail)
            for relation in relations:
                if any(other.role == name for other in relation.details):
                    detail = f"One {label} has two links {link.label}. Keep one."
                    report.lose("second value of a detail", place, detail)
                else:
                    relation.details = [*relation.details, ArgumentDraft(name, link.args[-1])]
    for _, span in (each for draft in drafts if names for each in draft.spans):
        if span.label == DETAIL:
            span.label, span.mention = "", False


def _split(label: str, labels: set[str]) -> tuple[str, str] | None:
    """The relation's label and the detail's name, if `label` is made of those."""
    cuts = (at for at in range(len(label) - len(SEPARATOR)) if label.startswith(SEPARATOR, at))
    return next(
        ((label[:at], label[at + len(SEPARATOR) :]) for at in cuts if label[:at] in labels), None
    )
