"""Fictional sentences with simple trees, and a component whose answers are scripted."""

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_depre import Argument, Event, Relation, get_relations, set_events, set_relations
from spacy_depre.annotations import set_mentions
from spacy_depre.pipeline.relation_inventory import RelationInventory
from spacy_depre.pipeline.thresholds import label_thresholds

FIRMS = ["Avo", "Bex", "Cuna", "Dorl", "Elk"]
VOCAB = spacy.blank("en").vocab


def news(*sentences, parsed=True):
    """Sentences such as "Avo bought Bex", where the verb gives a relation and an event."""
    words = [word for sentence in sentences for word in (*sentence.split(), ".")]
    heads = [i - i % 4 + 1 for i in range(len(words))]
    deps = ["nsubj", "ROOT", "dobj", "punct"] * len(sentences)
    doc = Doc(VOCAB, words=words, **({"heads": heads, "deps": deps} if parsed else {}))
    firms = [Span(doc, i, i + 1, "ORG") for i in range(0, len(doc), 2)]
    set_mentions(doc, firms)
    relations, events = [], []
    for one, other in zip(firms[::2], firms[1::2], strict=True):
        verb = doc[one.end : other.start]
        if verb.text != "met":
            relations.append(Relation(verb.text.upper(), (one, other)))
            events.append(
                Event(verb.text.upper(), verb, [Argument("A", one), Argument("B", other)])
            )
    set_relations(doc, relations)
    set_events(doc, events)
    return doc


def corpus(verbs=("bought", "sued", "met"), firms=FIRMS, **settings):
    pairs = [(one, other) for one in firms for other in firms if one != other]
    return [news(f"{one} {verb} {other}", **settings) for one, other in pairs for verb in verbs]


@Language.factory(
    "scripted_relations",
    assigns=["doc._.relations"],
    default_config={"threshold": 0.4, "score_prefix": "rel"},
)
class Scripted:
    """`script` maps a text to rows of a label, two tokens, a score, and any price's token."""

    spans_key, needs_parse = None, False

    def __init__(self, nlp, name, script: dict, threshold: float | dict, score_prefix: str):
        self.name, self.threshold, self.score_prefix = name, threshold, score_prefix
        self.script = dict(script["rows"])
        self.labels = sorted({row[0] for rows in self.script.values() for row in rows})
        self.inventory = RelationInventory(self.labels)

    def __call__(self, doc):
        assert all(r.source for r in get_relations(doc)), "The answers reached the model."
        least = label_thresholds(self.threshold, self.labels, self.name)
        found = [
            Relation(
                label,
                (doc[a : a + 1], doc[b : b + 1]),
                score,
                source=self.name,
                details={"price": doc[price[0] : price[0] + 1]} if price else {},
            )
            for label, a, b, score, *price in self.script.get(doc.text, ())
            if score >= least[self.labels.index(label)]
        ]
        set_relations(doc, [*(r for r in get_relations(doc) if r.source != self.name), *found])
        return doc


def scripted(cases):
    nlp = spacy.blank("xx")
    rows = [[doc.text, [list(row) for row in rows]] for doc, rows in cases]
    nlp.add_pipe("scripted_relations", config={"script": {"rows": rows}})
    return nlp
