"""Tiny fictional Docs with supplied parses, and small components that learn them by heart."""

from functools import cache

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_depre import Argument, Event, Relation, get_events, get_relations
from spacy_depre.annotations import set_mentions
from spacy_depre.pipeline.factories import recipe
from spacy_depre.training.inputs import without_gold

SENTENCE_FACTORIES = ["dpgcn_relex", "eawgcn_relex", "ceon_lstm_relex"]
RELATION_FACTORIES = [*SENTENCE_FACTORIES, "mrgcn_relex"]
FACTORIES = [*RELATION_FACTORIES, "dbrnn_events"]
each_network = pytest.mark.parametrize("factory", FACTORIES)
# For what all components inherit.
one_network = pytest.mark.parametrize("factory", ["eawgcn_relex"])

# Each text, with its facts: a label, the word that says so, and the numbers of the mentions.
NEWS = [
    ("Ann/PER founded Acme_Labs/ORG", [("FOUND", "founded", 0, 1)]),
    ("Bob/PER visited Zenith/ORG", []),
    ("Zenith/ORG bought Acme/ORG", [("BUY", "bought", 0, 1)]),
    ("Acme/ORG was sold to Orbit/ORG", [("BUY", "sold", 1, 0)]),
    ("Orbit/ORG sued Zenith/ORG", []),
    ("It rained . Bob/PER saw Ann/PER found Orbit/ORG", [("FOUND", "found", 1, 2)]),
]


def make_doc(vocab, text, *, tag="X", arc="dep"):
    """In `text`, `Acme_Labs/ORG/Q1` is a mention with a type and an id, and ` . ` ends a sentence.

    Each word hangs on its sentence's first word outside a mention.
    """
    words, heads, spans = [], [], []
    for sentence in filter(None, text.split(" . ")):
        start, plain = len(words), []
        for item in [*sentence.split(), "."]:
            name, *labels = item.split("/")
            first = len(words)
            words += name.split("_")
            if labels:
                spans.append((first, len(words), *labels))
            else:
                plain.append(first)
        heads += [plain[0]] * (len(words) - start)
    deps = ["ROOT" if head == i else arc for i, head in enumerate(heads)]
    doc = Doc(vocab, words=words, heads=heads, deps=deps, tags=[tag] * len(words))
    set_mentions(doc, [Span(doc, a, b, label, kb_id="".join(ids)) for a, b, label, *ids in spans])
    return doc


def phrase(doc, text):
    start = doc.text.index(text)
    return doc.char_span(start, start + len(text))


def annotate(doc, facts):
    """Give each fact both as a relation and as an event."""
    mentions = doc.spans["sc"]
    doc._.relations = [Relation(label, [mentions[n] for n in args]) for label, _, *args in facts]
    doc._.events = [
        Event(
            label, phrase(doc, word), map(Argument, ("Agent", "Theme"), (mentions[n] for n in args))
        )
        for label, word, *args in facts
    ]
    return doc


def corpus(vocab, rows=NEWS, **parse):
    return [annotate(make_doc(vocab, text, **parse), facts) for text, facts in rows]


def blank_copy(doc):
    return without_gold(doc, mentions=True)


def examples_of(docs):
    return [Example(blank_copy(doc), doc) for doc in docs]


def small(factory, **settings):
    """The default recipe with narrow layers."""

    def narrowed(block):
        return {
            key: narrowed(value)
            if isinstance(value, dict)
            else min(value, 16)
            if key.endswith("width")
            else value
            for key, value in block.items()
        }

    model = narrowed(recipe(factory)["component"]["model"])
    model["tok2vec"]["rows"] = [200] * len(model["tok2vec"]["rows"])
    model["tokens"].update(word_dropout=0.0, mention_dropout=0.0)
    model |= {"levels": 4} if factory == "ceon_lstm_relex" else {}
    return {**settings, "model": model | settings.get("model", {})}


def pipeline(factory, **settings):
    fix_random_seed(0)
    nlp = spacy.blank("xx")
    nlp.add_pipe(factory, config=small(factory, **settings))
    return nlp


def train(nlp, examples, steps=300):
    """Update until the loss is near zero, or for `steps`. Gives the last losses."""
    optimizer, losses = Adam(0.01, L2=0.5), {}
    for _ in range(steps):
        losses = nlp.update(examples, sgd=optimizer)
        if max(losses[name] for name in nlp.pipe_names) < 0.03:
            break
    return losses


def fit(nlp, docs, steps=300):
    examples = examples_of(docs)
    nlp.initialize(lambda: examples)
    train(nlp, examples, steps)
    return nlp


@cache
def trained_pipeline(factory):
    """A pipeline that knows the news by heart. Do not change it: all tests share it."""
    nlp = pipeline(factory)
    return fit(nlp, corpus(nlp.vocab))


def with_settings(trained, factory, **settings):
    nlp = pipeline(factory, **settings)
    nlp.get_pipe(factory).from_bytes(trained.get_pipe(factory).to_bytes())
    return nlp


def predict(nlp, docs, **options):
    return list(nlp.pipe(map(blank_copy, docs), **options))


def relations(doc, source=None):
    found = (r for r in get_relations(doc) if source in (None, r.source))
    return sorted((r.label, *(span.text for span in r.args)) for r in found)


def events(doc, source=None):
    def plain(event):
        fillers = (f"{a.role}={plain(a.event) if a.event else a.span}" for a in event.arguments)
        return f"{event.label}:{event.trigger}({', '.join(sorted(fillers))})"

    return sorted(plain(event) for event in get_events(doc) if source in (None, event.source))


def answers(factory, docs, source=None):
    """What a component of this factory writes, as plain values for each Doc."""
    return [(events if factory == "dbrnn_events" else relations)(doc, source) for doc in docs]


def scores(docs):
    """All the numbers in the results."""
    numbers = []
    for doc in docs:
        for relation in get_relations(doc):
            numbers += [relation.score, sum(e.weight for e in relation.evidence)]
        for event in get_events(doc):
            numbers += [event.score, *(argument.score for argument in event.arguments)]
    return numbers
