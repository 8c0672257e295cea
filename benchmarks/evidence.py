"""Whether evidence is faithful: how far a relation's score falls when its words are hidden.

A hidden word becomes an unknown word with an unknown tag. The tree and the mentions stay.
"""

import random
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import typer
from spacy.tokens import Doc, Span

from spacy_depre import Relation, get_relations, set_relations
from spacy_depre.annotations import all_mentions, set_mentions
from spacy_depre.annotations.docbin import read_docs
from spacy_depre.pipeline.evidence import dependency_path
from spacy_depre.pipeline.sentence_relations import SentenceRelationPipe

UNKNOWN = "▇▇▇"


def choices(relation: Relation, rng: random.Random) -> dict[str, set[int]]:
    """Sets of tokens to hide. None has a token of the arguments."""
    arguments = {token.i for span in relation.args for token in span}
    words = [t.i for t in relation.head.sent if t.i not in arguments and not t.is_punct]
    evidence = {token.i for each in relation.evidence for token in each.span} - arguments
    path = dependency_path(relation.head.root, relation.tail.root) - arguments

    def filled(tokens: set[int]) -> set[int]:
        others = [i for i in words if i not in tokens]
        lack = max(len(evidence) - len(tokens), 0)
        return tokens.union(rng.sample(others, min(lack, len(others))))

    return {
        "evidence": evidence,
        "as many random words": filled(set()),
        "path": path,
        "path, filled up with random words": filled(path),
    }


def sentence_without(relation: Relation, hidden: Collection[int]) -> Doc:
    sentence = relation.head.sent
    first, last = sentence.start, sentence.end
    doc = Doc(
        sentence.doc.vocab,
        words=[UNKNOWN if token.i in hidden else token.text for token in sentence],
        tags=[UNKNOWN if token.i in hidden else token.tag_ for token in sentence],
        heads=[token.head.i - first for token in sentence],
        deps=[token.dep_ for token in sentence],
    )
    inside = (span for span in all_mentions(sentence.doc) if first <= span.start < last)
    set_mentions(
        doc, (Span(doc, s.start - first, min(s.end, last) - first, s.label) for s in inside)
    )
    return doc


def rescore(pipe: Any, relations: Sequence[Relation], hidden: Sequence[set[int]]) -> np.ndarray:
    """The score of each relation in its own sentence, without the `hidden` tokens."""
    docs = list(map(sentence_without, relations, hidden))
    scores = []
    for relation, found in zip(relations, pipe.predict(docs), strict=True):
        first, last = relation.head.sent.start, relation.head.sent.end
        mentions = [
            (span.start + first, span.end + first, span.label) for (span,) in found.entities
        ]
        pair = [mentions.index((s.start, min(s.end, last), s.label)) for s in relation.args]
        orders = [pair, pair[::-1]] if relation.label in pipe.inventory.symmetric else [pair]
        rows = [found.tuples.tolist().index(order) for order in orders]
        scores.append(found.probabilities[rows, pipe.labels.index(relation.label)].mean())
    return np.array(scores)


def main(model: Path, corpus: Path, seed: int = 0) -> None:
    """Find the relations among the gold mentions of CORPUS, a DocBin, with the pipeline MODEL."""
    nlp = spacy.load(model)
    (pipe,) = (pipe for _, pipe in nlp.pipeline if isinstance(pipe, SentenceRelationPipe))
    docs = list(read_docs(corpus, nlp.vocab))
    for doc in docs:
        set_relations(doc, ())
    relations = [relation for doc in pipe.pipe(docs) for relation in get_relations(doc)]
    rng = random.Random(seed)
    chosen = [choices(relation, rng) for relation in relations]
    whole = rescore(pipe, relations, [set()] * len(relations))
    hidden = {name: [each[name] for each in chosen] for name in chosen[0]}
    falls = {name: whole - rescore(pipe, relations, sets) for name, sets in hidden.items()}

    print(f"{pipe.name}: {len(relations)} relations, with a mean score of {whole.mean():.3f}")
    for name, fall in falls.items():
        lead = falls["evidence"] - fall
        margin = 1.96 * lead.std() / len(lead) ** 0.5
        print(
            f"  {name:34} {np.mean([len(tokens) for tokens in hidden[name]]):.2f} words, "
            f"falls by {fall.mean():.3f}. Evidence leads by {lead.mean():.3f} ± {margin:.3f}"
        )


if __name__ == "__main__":
    typer.run(main)
