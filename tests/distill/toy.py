"""Fictional texts and toy components, which need no trained parser and so keep a run short."""

import itertools

from spacy.language import Language

from spacy_depre import Relation

PEOPLE = ["Ann", "Bob", "Cy", "Di", "Ed", "Flo"]
FIRMS = ["Acme", "Orbit", "Zenith", "Vex", "Nova"]
VERBS = ["founded", "visited", "sued"]
TEXTS = [f"{p} {verb} {firm} today." for p, firm, verb in itertools.product(PEOPLE, FIRMS, VERBS)]


@Language.component(
    "toy_tagger_and_parser", assigns=["token.dep", "token.is_sent_start", "token.tag"]
)
def toy_tagger_and_parser(doc):
    """Each word hangs on its sentence's second."""
    stops = [token.i + 1 for token in doc if token.text == "." and token.i + 1 < len(doc)]
    for start, end in itertools.pairwise([0, *stops, len(doc)]):
        for token in doc[start:end]:
            root = doc[min(start + 1, end - 1)]
            token.dep_, token.tag_ = "ROOT" if token == root else "dep", "X"
            token.head = root
    return doc


class Founders:
    """`read` lists every text that it was given, and `trouble` may raise an error for one."""

    read: list[str] = []
    trouble = None

    def __call__(self, doc):
        if Founders.trouble:
            Founders.trouble(doc.text)
        Founders.read.append(doc.text)
        doc._.relations = [
            Relation("FOUND", sentence.ents, source="founders")
            for sentence in doc.sents
            if "founded" in sentence.text and len(sentence.ents) == 2
        ]
        return doc


@Language.factory("founders", assigns=["doc._.relations"])
def make_founders(nlp, name):
    return Founders()
