"""The entities that the resolvers and the table make of a folder of news articles.

    python -m benchmarks.entities FOLDER

It relates each name that is a clause's subject to the other names that the clause has, as an
extractor might, and prints those relations that join an entity to itself. Then it prints the
largest entities with all their names, to be read for wrong members and wrong names.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_depre import Relation, set_relations
from spacy_depre.facts.factories import add_resolvers
from spacy_depre.facts.names import kind_of
from spacy_depre.tables import open_tables


def resolving_pipeline(parser: str) -> Language:
    nlp = spacy.load(parser)
    nlp.add_pipe("hide_whitespace", first=True)
    nlp.add_pipe("restore_whitespace")
    add_resolvers(nlp)
    return nlp


def read_texts(folder: Path, count: int) -> list[str]:
    """The last of every other distinct text. The rules were developed on some of the rest."""
    paths = sorted(path for path in folder.iterdir() if path.suffix in ("", ".txt"))
    texts = (path.read_text(encoding="utf-8") for path in paths if not path.name.startswith("."))
    return list(dict.fromkeys(texts))[1::2][-count:]


def relations(doc: Doc) -> Iterator[Relation]:
    """A name is also paired with itself, under "NAMED", so that the table lists every name."""
    clauses: dict[int, list[Span]] = defaultdict(list)
    for name in doc.ents:
        if kind_of(name.label_) in ("person", "organization", "place"):
            yield Relation("NAMED", (name, name))
            word = name.root
            while word.dep_ in ("pobj", "prep", "agent") or word.dep_ == "attr" != name.root.dep_:
                word = word.head
            if word != name.root or word.dep_ in ("nsubj", "nsubjpass", "dobj", "dative"):
                is_verb = word.pos_ in ("VERB", "AUX")
                clauses[word.i if is_verb else word.head.i].append(name)
    for first, *others in clauses.values():
        if first.root.dep_ in ("nsubj", "nsubjpass"):
            yield from (Relation("CLAUSE", (first, other)) for other in others)


def report(docs: Iterable[Doc], largest: int) -> None:
    def related(doc: Doc) -> Doc:
        set_relations(doc, relations(doc))
        return doc

    names: dict[tuple[object, ...], Counter[str]] = defaultdict(Counter)
    counts: Counter[str] = Counter()
    with open_tables(map(related, docs)) as tables:
        for finding in tables.findings():
            head, tail = finding.members
            counts[finding.label] += 1
            if finding.label == "NAMED":
                text = " ".join(head.text.split())
                names[head.entity_name, head.entity_type, head.entity][text] += 1
            elif head.entity == tail.entity:
                counts["same name" if head.text == tail.text else "merged"] += 1
                print(f"{head.text} = {tail.text}: {' '.join(finding.cells['sentence'].split())}")
        likely = tables.count("likely_aliases")
    for (name, type_, _), own in sorted(names.items(), key=lambda item: -item[1].total())[:largest]:
        print(f"{name} ({type_}): {', '.join(f'{text} {n}' for text, n in own.most_common())}")
    print(
        f"{len(names)} entities and {likely} likely aliases. Of {counts['CLAUSE']} relations, "
        f"{counts['merged']} join two names of one entity, and {counts['same name']} repeat a name."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=int, default=300)
    parser.add_argument("--largest", type=int, default=100)
    parser.add_argument("--parser", default="en_core_web_lg")
    args = parser.parse_args()
    texts = read_texts(args.folder, args.documents)
    report(resolving_pipeline(args.parser).pipe(texts, batch_size=16), args.largest)


if __name__ == "__main__":
    main()
