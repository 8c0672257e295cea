import pytest
import spacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, Span

from spacy_depre import Relation, get_relations, set_relations
from spacy_depre.pipeline.probabilities import Candidate
from spacy_depre.teachers.paths import compile_example, describe, has_words

JOINED = "Ida:1:nsubj joined:1:ROOT Orv:1:dobj"
DIRECTOR = "Ida:0:ROOT director:0:appos of:1:prep Orv:2:pobj"
VOCAB = spacy.blank("en").vocab


def tree(text):
    """A Doc from `word:head:label`, in which a word with a capital is a mention."""
    words, heads, deps = zip(*(word.split(":") for word in text.split()), strict=True)
    names = [word[0].isupper() for word in words]
    doc = Doc(
        VOCAB,
        list(words),
        heads=list(map(int, heads)),
        deps=list(deps),
        lemmas=list(words),
        pos=["PROPN" if name else "NOUN" for name in names],
    )
    doc.ents = [Span(doc, i, i + 1, "NAME") for i, name in enumerate(names) if name]
    return doc


def compiled(example):
    names = {span.text: span for span in tree(example).ents}
    return compile_example(names["Ida"], names["Orv"])


def ruler(patterns, **definition):
    schema = {"relations": {"R": {"patterns": patterns, **definition}}}
    return spacy.blank("en", vocab=VOCAB).add_pipe("relation_ruler", config={"schema": schema})


def found(doc):
    return [f"{relation.head} {relation.tail}" for relation in get_relations(doc)]


@pytest.mark.parametrize(
    ("example", "text", "wanted"),
    [
        (JOINED, "A:1:nsubj joined:1:ROOT B:1:dobj", ["A B"]),
        (JOINED, "A:1:nsubj left:1:ROOT B:1:dobj", []),
        (JOINED, "A:2:nsubj C:0:conj joined:2:ROOT B:2:dobj", ["A B", "C B"]),
        (JOINED, "A:1:nsubj joined:1:ROOT firm:1:dobj B:2:appos", ["A B"]),
        (JOINED, "A:1:nsubj left:1:ROOT joined:1:conj B:2:dobj", ["A B"]),
        (JOINED, "A:1:nsubj left:1:ROOT C:3:nsubj joined:1:conj B:3:dobj", ["C B"]),
        (JOINED, "A:4:nsubj (:0:punct C:0:appos ):0:punct joined:4:ROOT B:4:dobj", ["A B"]),
        (JOINED, "A:1:nsubj joined:1:ROOT B:1:dobj [:2:punct C:2:conj D:4:conj ]:2:punct", ["A B"]),
        (JOINED, "(:3:punct A:3:nsubj C:1:conj joined:3:ROOT B:3:dobj ):3:punct", ["A B", "C B"]),
        (DIRECTOR, "A:0:ROOT (:0:punct director:0:appos of:2:prep B:3:pobj ):0:punct", ["A B"]),
        (DIRECTOR, "A:0:ROOT founder:0:appos director:1:conj of:2:prep B:3:pobj", ["A B"]),
        (DIRECTOR, "A:0:ROOT founder:0:appos director:1:conj of:1:prep B:3:pobj", ["A B"]),
        (DIRECTOR, "A:0:ROOT director:0:appos of:1:prep B:2:pobj C:0:conj", ["A B"]),
        ("Ida:1:nsubj joined:1:ROOT X:1:dobj Orv:2:conj", JOINED, ["Ida Orv"]),
        ("Ida:1:nsubj left:1:ROOT joined:1:conj Orv:2:dobj", JOINED, ["Ida Orv"]),
        ("Ida:2:nsubj Orv:0:conj wed:2:ROOT", "A:2:nsubj B:0:conj wed:2:ROOT", ["A B"]),
        ("Ida:2:nsubj Orv:0:conj wed:2:ROOT", "A:2:nsubj B:0:conj ran:2:ROOT", []),
        ("Ida:0:ROOT wife:2:compound Orv:0:conj", "A:0:ROOT son:2:compound B:0:conj", []),
        ("Ida:0:ROOT wife:2:compound Orv:0:conj", "A:0:ROOT wife:2:compound B:0:conj", ["A B"]),
    ],
)
def test_an_example_sees_through_conjunctions_and_appositions(example, text, wanted):
    pipe = ruler(compiled(example))
    assert found(pipe(tree(text))) == wanted
    assert "Ida Orv" in found(pipe(tree(example)))


def test_an_example_becomes_patterns_that_spacy_matches():
    matcher, patterns = DependencyMatcher(VOCAB, validate=True), compiled(DIRECTOR)
    matcher.add("R", patterns)
    assert [places for _, places in matcher(tree(DIRECTOR))] == [[0, 1, 2, 3]]
    assert describe(patterns[0]) == "head (appos director (prep of (pobj tail)))"
    assert has_words(patterns[0]) and not has_words(compiled("Ida:0:ROOT Orv:0:appos")[0])


def test_a_match_names_its_pattern_has_its_path_and_leaves_others_results():
    doc = tree("so:0:ROOT A:2:nsubj joined:2:ROOT B:2:dobj")
    set_relations(doc, [Relation("TRAINED", doc.ents, source="eawgcn_relex")])
    pipe = ruler([compiled(DIRECTOR)[0], compiled(JOINED)[0]])
    own, other = get_relations(pipe(pipe(doc)))
    assert (own.attrs["pattern"], other.label) == ("R.patterns[1]", "TRAINED")
    assert [each.span.text for each in own.evidence] == ["A", "joined", "B"]


def test_types_and_symmetry():
    text = "B:1:dobj joined:1:ROOT A:1:nsubj C:1:punct"
    with pytest.warns(UserWarning, match="its schema links"):
        assert found(ruler(compiled(JOINED), tail="ORG")(tree(text))) == []
    pipe = ruler(compiled(JOINED), symmetric=True)
    assert found(pipe(tree(text))) == ["B A"]
    [judged] = pipe.judge([tree(text)])
    assert [(h.text, t.text, p) for h, t, p in judged] == [
        ("B", "A", {"R": 1.0}),
        ("A", "B", {"R": 1.0}),
    ]


@pytest.mark.parametrize(("size", "count", "reason"), [(3000, 0, "200,000 ways"), (60, 300, "300")])
def test_a_table_cannot_flood_it(size, count, reason):
    cells = (f"N{i}:0:{'nsubj' if i % 2 else 'dobj'}" for i in range(size))
    with pytest.warns(UserWarning, match=reason):
        assert (
            len(found(ruler(compiled(JOINED))(tree(f"joined:0:ROOT {' '.join(cells)}")))) == count
        )


def test_a_long_list_is_kept_whole_or_cut_with_a_warning():
    names = " ".join(f"N{i}:{i + 2}:conj" for i in range(149))
    doc, pipe = tree(f"{JOINED} {names}"), ruler(compiled(JOINED))
    assert len(found(pipe(doc))) == 150
    pipe.max_pairs = 149
    with pytest.warns(UserWarning, match="first 149"):
        assert len(found(pipe(doc))) == 149


def test_what_is_in_brackets_is_an_argument_only_if_the_example_has_it_so(parser):
    schema = {
        "relations": {
            "USES": {"examples": "[head Ida] uses [tail a hammer]."},
            "CAUSES": {"examples": "[head Smoke] causes [tail cancer]."},
            "IN": {"examples": "[head Tessel] ([tail Bergen]) uses Java.", "tail": "Oslo"},
        }
    }
    nlp = spacy.blank("en", vocab=parser.vocab)
    for name in ("tok2vec", "tagger", "parser", "attribute_ruler", "lemmatizer"):
        nlp.add_pipe(name, source=parser)
    names = ["Zelvatin", "Spenlow", "nausea", "Orvane", "Oslo", "Python"]
    nlp.add_pipe("entity_ruler").add_patterns([{"label": each, "pattern": each} for each in names])
    nlp.add_pipe("relation_ruler", config={"schema": schema})
    assert found(nlp("Zelvatin (Spenlow et al., 1995) causes nausea.")) == ["Zelvatin nausea"]
    relations = get_relations(nlp("Orvane (Oslo) uses Python."))
    assert {(each.head.text, each.label, each.tail.text) for each in relations} == {
        ("Orvane", "USES", "Python"),
        ("Orvane", "IN", "Oslo"),
    }


def test_it_needs_a_parse(make):
    with pytest.raises(ValueError, match="needs a dependency parse"):
        ruler(compiled(JOINED))(make("A/P joined B/O ."))
    with pytest.raises(ValueError, match="cannot parse its examples"):
        ruler([], examples="[head A] joined [tail B].")(tree(JOINED))


def test_it_rules_only_on_the_named_candidates_that_match():
    doc = tree("A:2:nsubj C:0:conj joined:2:ROOT B:2:dobj")
    a, c, b = doc.ents
    [answer] = ruler(compiled(JOINED)).probabilities(
        [doc], [[Candidate((c, b)), Candidate((b, a))]]
    )
    assert [each.args for each in answer.relations] == [(c, b)]
    assert answer.judged == [Candidate((c, b), ["R"])]


def test_a_node_named_after_a_detail_gives_it():
    price = {"LEFT_ID": "word 1", "REL_OP": ">", "RIGHT_ID": "price", "RIGHT_ATTRS": {"DEP": "obl"}}
    pipe = ruler([[*compiled(JOINED)[0], price]], details={"price": {"types": "NAME"}})
    [relation] = get_relations(pipe(tree(f"{JOINED} Ten:1:obl")))
    assert relation.details["price"].text == "Ten"
