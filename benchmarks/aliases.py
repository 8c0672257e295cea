"""How well `alias_resolver` finds the names of one entity, on a corpus whose ids are hidden.

    python -m benchmarks.aliases corpus/redocred/dev.spacy corpus/redocred/test.spacy

It counts pairs of different names, so equal strings, in any letter case, earn nothing.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path

import spacy
from spacy.tokens import Doc, Span

from spacy_depre.annotations import all_mentions, set_mentions
from spacy_depre.annotations.clusters import get_clusters
from spacy_depre.annotations.docbin import read_docs
from spacy_depre.facts.merging import normalized_name


def name_pairs(entities: Iterable[Iterable[Span]]) -> set[tuple[str, str]]:
    names = (sorted({normalized_name(span.text) for span in spans}) for spans in entities)
    return {pair for own in names for pair in combinations(own, 2)}


def gold_pairs(doc: Doc) -> set[tuple[str, str]]:
    entities = defaultdict(list)
    for span in all_mentions(doc):
        if span.kb_id_ not in ("", "-1"):
            entities[span.kb_id_].append(span)
    return name_pairs(entities.values())


def without_ids(doc: Doc) -> Doc:
    blank = Doc(doc.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc])
    places = dict.fromkeys((span.start, span.end, span.label_) for span in all_mentions(doc))
    set_mentions(blank, [Span(blank, *place) for place in places])
    return blank


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--errors", action="store_true", help="Print the wrong and missed pairs")
    args = parser.parse_args()
    nlp = spacy.blank("en")
    nlp.add_pipe("alias_resolver")
    counts: Counter[str] = Counter()
    for doc in (doc for path in args.corpora for doc in read_docs(path, nlp.vocab)):
        gold = gold_pairs(doc)
        found = name_pairs(c.mentions for c in get_clusters(nlp(without_ids(doc))) or ())
        counts.update(documents=1, gold=len(gold), found=len(found), right=len(gold & found))
        if args.errors:
            for kind, pairs in (("wrong", found - gold), ("missed", gold - found)):
                print(*(f"{kind}: {a} = {b}\n" for a, b in sorted(pairs)), sep="", end="")
    right, found, gold = counts["right"], counts["found"], counts["gold"]
    print(
        f"{counts['documents']} documents, {gold} pairs: precision {100 * right / found:.1f}, "
        f"recall {100 * right / gold:.1f}, F1 {200 * right / (found + gold):.1f}"
    )


if __name__ == "__main__":
    main()
