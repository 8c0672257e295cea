"""Random Docs with every kind of annotation."""

from hypothesis import strategies as st
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_depre import Argument, Event, Evidence, Relation, add_judged
from spacy_depre.annotations import DocInfo, set_info, set_mentions
from spacy_depre.annotations.anaphors import Anaphor, set_anaphors
from spacy_depre.annotations.judged import set_partial_mentions

VOCAB = Vocab()

words = st.sampled_from(["a", "Bc", "d-e", "😀", "é", ".", "\n", " "])
names = st.sampled_from(["A", "b c", "Ü"])
scores = st.floats(0, 1)
attrs = st.dictionaries(names, st.none() | st.booleans() | st.integers(0, 9) | names, max_size=2)
sources = st.none() | names


@st.composite
def docs(draw):
    tokens = [
        ("Go", True),
        *draw(st.lists(st.tuples(words, st.booleans()), max_size=8)),
        ("!", False),
    ]
    doc = Doc(VOCAB, words=[word for word, _ in tokens], spaces=[space for _, space in tokens])

    @st.composite
    def spans(draw):
        start = draw(st.integers(0, len(doc) - 1))
        end = draw(st.integers(start + 1, len(doc)))
        return Span(doc, start, end, draw(names | st.just("")), kb_id=draw(names | st.just("")))

    tuples = st.lists(spans(), min_size=2, max_size=3)
    set_mentions(doc, draw(st.lists(spans(), max_size=3)))
    doc._.relations = [
        Relation(
            draw(names),
            args,
            draw(scores),
            roles=[draw(names) for _ in args] if draw(st.booleans()) else (),
            mentions=[[span, draw(spans())] for span in args] if draw(st.booleans()) else (),
            evidence=draw(st.lists(st.builds(Evidence, spans(), scores), max_size=1)),
            attrs=draw(attrs),
            source=draw(sources),
            details=draw(st.dictionaries(names, spans(), max_size=2)),
            detail_scores=draw(st.dictionaries(names, scores, max_size=1)),
        )
        for args in draw(st.lists(tuples, max_size=2))
    ]
    events = []
    for _ in range(draw(st.integers(0, 3))):
        arguments = draw(st.lists(st.builds(Argument, names, spans(), scores), max_size=1))
        for inner in draw(st.lists(st.sampled_from(events), max_size=2)) if events else ():
            arguments.append(Argument(draw(names), inner.trigger, event=inner))
        trigger = events[0].trigger if events and draw(st.booleans()) else draw(spans())
        more = {"attrs": draw(attrs), "source": draw(sources)}
        events.append(Event(draw(names), trigger, arguments, draw(scores), **more))
    doc._.events = events
    for _ in range(draw(st.integers(0, 2))):
        add_judged(
            doc,
            draw(st.lists(tuples, max_size=2)),
            directed=draw(st.booleans()),
            labels=draw(st.none() | st.sets(names, min_size=1)),
            passages=draw(st.lists(spans(), max_size=1)),
        )
    set_partial_mentions(doc, draw(st.none() | st.booleans()))
    if draw(st.booleans()):
        set_anaphors(doc, [Anaphor(draw(spans()), "pronoun", draw(st.none() | spans()), 0.5)])
    set_info(doc, DocInfo(draw(sources), {"tags": [1, {"a": None}]}, ("A",), "supplied"))
    return doc
