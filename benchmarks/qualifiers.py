"""How well `fact_qualifier` marks gold events, and the relations of the news-style sentences.

python -m benchmarks.qualifiers corpus/cg-test.spacy corpus/genia-test.spacy
python -m benchmarks.qualifiers tests/facts/sentences/en_unseen.txt --parser en_core_web_lg
"""

import argparse
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from spacy_depre import Event, Relation, get_events, get_relations, set_events, set_relations
from spacy_depre.annotations.docbin import read_docs
from spacy_depre.facts.status import FORMER, NEGATION, PLANNED, SPECULATION, STATUS

QUALIFIERS = (NEGATION, SPECULATION)
MARKS = {
    "N": (NEGATION, True),
    "S": (SPECULATION, True),
    "F": (STATUS, FORMER),
    "P": (STATUS, PLANNED),
}


def without_attrs(events: Sequence[Event]) -> list[Event]:
    """Storing may reorder the events of one trigger, so each has its position as its source."""
    positions = {id(event): position for position, event in enumerate(events)}

    @cache
    def bare(position: int) -> Event:
        event = events[position]
        arguments = [
            replace(a, event=a.event and bare(positions[id(a.event)])) for a in event.arguments
        ]
        return replace(event, arguments=arguments, attrs={}, source=str(position))

    return list(map(bare, range(len(events))))


def score_events(path: Path, errors: bool) -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("fact_qualifier")
    counts: Counter[tuple[str, bool, bool]] = Counter()
    for doc in read_docs(path, nlp.vocab):
        gold = get_events(doc)
        set_events(doc, without_attrs(gold))
        for event in get_events(nlp(doc)):
            for name in QUALIFIERS:
                expected, found = name in gold[int(event.source)].attrs, name in event.attrs
                counts[name, expected, found] += 1
                if errors and expected != found:
                    cue = [e.span.text for e in event.evidence if e.span.label_ == name]
                    start, end = event.trigger.start, event.trigger.end
                    context = (
                        f"{doc[max(start - 9, 0) : start]} [{event.trigger}] {doc[end : end + 9]}"
                    )
                    print("wrong" if found else "missed", name, cue, *context.split())
    for name in QUALIFIERS:
        right = counts[name, True, True]
        found, gold_count = right + counts[name, False, True], right + counts[name, True, False]
        print(
            f"{path.name}, {gold_count} with {name}: precision {100 * right / found:.1f}, "
            f"recall {100 * right / gold_count:.1f}, F1 {200 * right / (found + gold_count):.1f}"
        )


def read_sentences(path: Path, nlp: Language) -> Iterator[tuple[str, dict[str, object], Doc]]:
    """Each line, with the attributes that it should get, and its Doc.

    A line has "-" or letters of `MARKS`, then perhaps a label and a colon, and then a sentence
    with the relation's arguments in brackets.
    """
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.strip() and not line.startswith("#"):
            marks, label, sentence = re.fullmatch(r"(\S+) (?:([A-Z_]+): )?(.*)", line).groups()
            doc = nlp(re.sub(r"[\[\]]", "", sentence))
            spans = [
                doc.char_span(m.start() - 2 * i, m.end() - 2 * i - 2, alignment_mode="expand")
                for i, m in enumerate(re.finditer(r"\[.*?\]", sentence))
            ]
            set_relations(doc, [Relation(label or "RELATED", spans)])
            yield line, dict(MARKS[mark] for mark in marks if mark in MARKS), doc


def score_sentences(path: Path, parser: str, errors: bool) -> None:
    nlp = spacy.load(parser, exclude=["attribute_ruler", "lemmatizer", "ner"])
    qualifier = nlp.add_pipe("fact_qualifier")
    right, total = Counter(), Counter()
    for line, expected, doc in read_sentences(path, nlp):
        (relation,) = get_relations(qualifier(doc))
        total[line.split()[0]] += 1
        right[line.split()[0]] += relation.attrs == expected
        if errors and relation.attrs != expected:
            print(
                line,
                dict(relation.attrs),
                [(e.span.label_, e.span.text) for e in relation.evidence],
            )
            print("   ", *(f"{t}/{t.tag_}/{t.dep_}>{t.head}" for t in doc if not t.is_punct))
    each = ", ".join(f"{marks} {right[marks]}/{count}" for marks, count in sorted(total.items()))
    print(f"{path.name}, {parser}: {100 * right.total() / total.total():.1f}% right ({each})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--parser", default="en_core_web_lg")
    parser.add_argument("--errors", action="store_true", help="Print each mistake")
    args = parser.parse_args()
    for path in args.paths:
        if path.suffix == ".txt":
            score_sentences(path, args.parser, args.errors)
        else:
            score_events(path, args.errors)


if __name__ == "__main__":
    main()
