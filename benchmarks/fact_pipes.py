"""The CPU time of the resolvers and the qualifier, beside that of the stock `ner`.

    python -m benchmarks.fact_pipes FOLDER

The findings that the qualifier reads are those of `benchmarks.entities`. The second figure is for
the same articles as one document, which shows whether time grows in step with length.
"""

import argparse
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_depre import set_relations
from spacy_depre.facts.factories import RESOLVERS

from .entities import read_texts, relations, resolving_pipeline

ADDED = (*RESOLVERS, "fact_qualifier")


def run(nlp: Language, names: Sequence[str], docs: list[Doc], seconds: Counter[str]) -> list[Doc]:
    for name in names:
        pipe = nlp.get_pipe(name)
        for doc in docs if name == "fact_qualifier" else ():
            set_relations(doc, (each for each in relations(doc) if each.label == "CLAUSE"))
        started = time.process_time()
        docs = list(pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs))
        seconds[name] += time.process_time() - started
    return docs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--documents", type=int, default=300)
    parser.add_argument("--parser", default="en_core_web_lg")
    args = parser.parse_args()
    nlp = resolving_pipeline(args.parser)
    nlp.add_pipe("fact_qualifier")
    texts = read_texts(args.folder, args.documents)
    stock = [name for name in nlp.pipe_names if name not in ADDED]
    run(nlp, nlp.pipe_names, [nlp.make_doc(texts[0])], Counter())
    apart: Counter[str] = Counter()
    joined: Counter[str] = Counter()
    parsed = []
    for batch in minibatch(texts, 32):
        docs = run(nlp, stock, list(map(nlp.make_doc, batch)), apart)
        parsed += [doc.copy() for doc in docs]
        run(nlp, ADDED, docs, apart)
    whole = Doc.from_docs(parsed, exclude=["tensor", "user_data"])
    run(nlp, ADDED, [whole], joined)
    for title, seconds in ((f"{len(texts)} documents", apart), ("As one", joined)):
        shares = {name: seconds[name] / apart["ner"] for name in ADDED}
        each = ", ".join(f"{name} {share:.1%}" for name, share in shares.items())
        print(f"{title}, {len(whole):,} words: {sum(shares.values()):.1%} of ner's time ({each})")


if __name__ == "__main__":
    main()
