"""Fictional texts and toy components, which need no trained parser and so keep a run short."""

import itertools

from spacy.language import Language
from spacy.tokens import Doc

from spacy_depre import Relation

PARSE = ["TAG", "HEAD", "DEP"]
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
    sentences = itertools.pairwise([0, *stops, len(doc)])
    heads = [min(start + 1, end - 1) for start, end in sentences for _ in range(start, end)]
    deps = ["ROOT" if head == i else "dep" for i, head in enumerate(heads)]
    parsed = Doc(doc.vocab, [t.text for t in doc], heads=heads, deps=deps, tags=["X"] * len(doc))
    return doc.from_array(PARSE, parsed.to_array(PARSE))


class Founders:
    """`read` lists every text that it was given, and `trouble` may raise an error for one."""

    read: list[str] = []
    trouble = None

    def __call__(self, doc):
        if Founders.trouble:
            Founders.trouble(doc.text)
        Founders.read.append(doc.text)
        doc._.relations = [
            Relation("FOUND", sentence.ents, source="founders", details={"when": when})
            for sentence in doc.sents
            if "founded" in sentence.text and len(sentence.ents) == 2
            for when in [doc[-2:-1] if doc.text.endswith("May.") else sentence[3:4]]
        ]
        return doc


@Language.factory("founders", assigns=["doc._.relations"])
def make_founders(nlp, name):
    return Founders()
