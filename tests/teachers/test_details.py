"""Anaphors, rival pairs, details and named candidates, with a table in place of the model."""

import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_depre import get_relations
from spacy_depre.annotations.anaphors import Anaphor, set_anaphors
from spacy_depre.pipeline.probabilities import Candidate
from spacy_depre.teachers.arguments import Arguments
from spacy_depre.teachers.details import tied_phrases
from spacy_depre.teachers.statements import hypothesis

BUYS = {
    "head": "O",
    "tail": ["O", "PHRASE"],
    "statements": "{head} buys {tail}",
    "details": {
        "price": {"types": "M", "statements": "{head} buys {tail} for {price}"},
        "seller": {"types": "O", "statements": "{head} buys {tail} from {seller}"},
    },
}
SCHEMA = {
    "relations": {
        "BUYS": BUYS,
        "WORKS": {"head": "P", "tail": "O", "statements": "{head} works for {tail}"},
        "BASED": {"head": "O", "tail": "G", "statements": "{head} is in {tail}"},
    }
}
SALE = "A/O:1:nsubj sold:1:ROOT B/O:1:dobj to:1:prep C/O:3:pobj"


@pytest.fixture
def teacher(blank, table):
    def add(scores, name=None, **config):
        pipe = blank.add_pipe(
            "zeroshot_relex", name, config={"schema": SCHEMA, "screen": 0, **config}
        )
        pipe.entailment = table(scores)
        return pipe

    return add


@pytest.fixture
def tree(blank):
    """A Doc from `word/TYPE:head:label`. Subjects and objects are nouns."""

    def build(text):
        parts, heads, deps = zip(*(word.split(":") for word in text.split()), strict=True)
        words, _, types = zip(*(part.partition("/") for part in parts), strict=True)
        pos = ["NOUN" if dep in ("nsubj", "dobj", "pobj", "conj") else "X" for dep in deps]
        doc = Doc(blank.vocab, list(words), heads=list(map(int, heads)), deps=list(deps), pos=pos)
        doc.ents = [Span(doc, i, i + 1, label) for i, label in enumerate(types) if label]
        return doc

    return build


def found(doc):
    return [" ".join(map(str, (*r.args, *r.details.values()))) for r in get_relations(doc)]


@pytest.mark.parametrize(
    ("statement", "head", "tail", "wanted"),
    [
        ("{head} is married to {tail}.", "he", "she", "He is married to her."),
        ("{tail} is {head}'s child.", "she", "I", "I am her child."),
        ("{head} studies at {tail}.", "they", "the college", "They study at the college."),
        ("{head} was sued by {tail}.", "the firm", "US", "The firm was sued by US."),
        ("{head} is {tail}'s unit.", "eBay", "IT", "eBay is IT's unit."),
    ],
)
def test_a_statement_reads_naturally(statement, head, tail, wanted):
    assert hypothesis(statement, {"head": head, "tail": tail}) == wanted


def test_an_anaphor_is_asked_by_a_name_that_the_model_can_read(teacher, tree):
    doc = tree("A/O:1:nsubj said:1:ROOT it:3:nsubj took:1:ccomp B/O:3:dobj Its:6:poss B/O:6:ROOT")
    set_anaphors(doc, [Anaphor(Span(doc, i, i + 1, "O"), "pronoun", doc.ents[0]) for i in (2, 5)])
    pipe = teacher({"A buys B": 0.9, "It buys B": 0.9})
    assert found(pipe(doc)) == ["A B", "it B", "Its B"]
    asked = {text for _, text in pipe.entailment.asked}
    assert asked == {"A buys B", "B buys A", "It buys B", "B buys it"}


def test_unlinked_pronouns_demonyms_and_bare_titles(teacher, tree):
    doc = tree("Danish:1:amod A/O:1:ROOT Boss:3:compound Ida/P:3:ROOT She:4:ROOT B/O:4:dobj")
    anaphors = [
        Anaphor(Span(doc, 0, 1, "G"), "demonym", name="Denmark"),
        Anaphor(Span(doc, 2, 3, "O"), "employer", doc.ents[0]),
        Anaphor(Span(doc, 4, 5, "P"), "pronoun"),
    ]
    set_anaphors(doc, anaphors)
    pipe = teacher({"A is in Denmark": 0.9, "Ida works for A": 0.9, "She works for B": 0.9})
    assert found(pipe(doc)) == ["A Danish", "Ida Boss", "She B"]
    assert ("A Boss Ida", "Ida works for A") in pipe.entailment.asked


def test_rival_pairs_compete_unless_told_not_to(teacher, tree):
    pipe = teacher({"C buys B": 0.99, "C buys A": 0.9, "A buys B": 0.8})
    assert found(pipe(tree(SALE))) == ["C B"]
    pipe.compete = False
    assert len(found(pipe(tree(SALE)))) == 3


def test_things_that_are_bought_together_are_no_rivals(teacher, tree):
    doc = tree("A/O:1:nsubj took:1:ROOT B/O:1:dobj and:2:cc C/O:2:conj")
    assert found(teacher({"A buys B": 0.99, "A buys C": 0.9})(doc)) == ["A B", "A C"]


def test_a_seller_is_not_also_the_thing_sold(teacher, tree):
    pipe = teacher({"C buys A": 0.95, "C buys B": 0.9, "C buys B from A": 0.99})
    assert found(pipe(tree(SALE))) == ["C B A"]


def test_a_phrase_stands_in_where_no_name_has_the_role(teacher, tree):
    text = "A/O:1:nsubj took:1:ROOT a:4:det paper:4:compound mill:1:dobj at:1:prep B/O:5:pobj"
    pipe = teacher({"A buys a paper mill": 0.99})
    assert found(pipe(tree(text))) == ["A a paper mill"]
    pipe = teacher({"A buys a paper mill": 0.99, "A buys B": 0.9}, name="second")
    assert found(pipe(tree(text))) == ["A B"]


def test_a_name_that_is_the_seller_leaves_the_role_to_a_phrase(teacher, tree):
    text = "A/O:1:nsubj took:1:ROOT a:4:det paper:4:compound mill:1:dobj from:1:prep B/O:5:pobj"
    scores = {"A buys B": 0.95, "A buys a paper mill": 0.95, "A buys a paper mill from B": 0.99}
    assert found(teacher(scores)(tree(text))) == ["A a paper mill B"]


def test_only_a_doubtful_claim_falls_to_one_in_another_sentence(teacher, tree):
    text = "A/O:1:nsubj took:1:ROOT B/O:1:dobj B/O:4:nsubj met:4:ROOT C/O:4:dobj"
    pipe = teacher({"A buys B": 0.999, "B buys C": 0.7})
    assert found(pipe(tree(text))) == ["A B"]
    assert found(teacher({"A buys B": 0.999, "B buys C": 0.95}, name="sure")(tree(text))) == [
        "A B",
        "B C",
    ]


def test_a_sum_for_each_share_is_no_price(teacher, tree):
    text = "A/O:1:nsubj took:1:ROOT B/O:1:dobj 2/M:1:dep a:5:det share:3:dep 9/M:1:dep"
    pipe = teacher({"A buys B": 0.9, "A buys B for 2": 0.99, "A buys B for 9": 0.95})
    assert found(pipe(tree(text))) == ["A B 9"]


def test_a_detail_is_the_likeliest_in_two_sentences_or_none(teacher, tree):
    text = "A/O:1:nsubj took:1:ROOT B/O:1:dobj 1/M:1:dep 2/M:4:ROOT 3/M:5:ROOT"
    pipe = teacher({"A buys B": 0.9, "A buys B for 1": 0.3, "A buys B for 3": 0.99})
    assert found(pipe(tree(text))) == ["A B"]
    pipe = teacher(pipe.entailment.scores | {"A buys B for 2": 0.97}, name="second")
    [relation] = get_relations(pipe(tree(text)))
    assert (relation.details["price"].text, relation.detail_scores["price"]) == ("2", 0.97)
    assert ("A took B 1 2", "A buys B for 2") in pipe.entailment.asked


def test_a_named_candidate_costs_its_own_question_and_its_rivals_only_if_likely(teacher, tree):
    pipe, doc = teacher({"C buys B": 0.99, "C buys A": 0.9}), tree(SALE)
    a, b, c = doc.ents
    [unlikely] = pipe.probabilities([doc], [[Candidate((doc[0:1], doc[2:3]), ["BUYS"])]])
    assert (unlikely.relations, len(unlikely.judged), len(pipe.entailment.asked)) == ([], 1, 1)
    [named] = pipe.probabilities([doc], [[Candidate((c, a))]], floor=0.0)
    [every] = pipe.probabilities([doc], floor=0.0)
    [relation] = named.relations
    assert relation in every.relations and relation.score == pytest.approx(0.01)
    assert named.midpoints["BUYS"] == 0.5 and not get_relations(doc)
    with pytest.raises(ValueError, match="asked about"):
        pipe.probabilities([doc], [[Candidate((a, b), ["SELLS"])]])


@spacy.registry.misc("test_last_pair.v1")
def make_last_pair():
    return lambda doc, mentions, fits: [tuple(mentions[-2:])]


def test_a_registered_suggester_chooses_the_pairs(teacher, tree):
    pipe = teacher({"A buys B": 0.9}, suggester={"@misc": "test_last_pair.v1"})
    assert not found(pipe(tree(SALE)))
    assert {text for _, text in pipe.entailment.asked} == {"B buys C", "C buys B"}


def test_without_a_parse_it_says_what_it_cannot_find(teacher, make):
    with pytest.warns(UserWarning, match="finds no PHRASE"):
        assert found(teacher({"A buys B": 0.9})(make("A/O B/O ."))) == ["A B"]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Mary Jones, the former chief executive of Siemens, resigned.", "chief executive"),
        ("Mary Jones is chairman and chief executive of Siemens.", "chairman and chief executive"),
        ("Siemens spokeswoman Mary Jones declined to comment.", "spokeswoman"),
        ("Mary Jones works as a software engineer at Siemens.", "software engineer"),
        ("Mary Jones, who was treasurer, left Siemens.", "treasurer"),
        ("The Siemens engineer thanked us, Mary Jones said.", "engineer"),
        ("Directors of Siemens, such as Mary Jones, agreed.", "Directors"),
        ("Mary Jones, head of research at Siemens, agreed.", "head of research"),
    ],
)
def test_a_title_is_among_the_phrases_tied_to_the_pair(parser, text, title):
    doc = parser(text)
    names = [doc.char_span(at := text.index(n), at + len(n)) for n in ("Mary Jones", "Siemens")]
    arguments = Arguments(doc, sorted(names, key=lambda span: span.start))
    assert title in [span.text for span in tied_phrases(arguments, *names)]


def test_a_form_of_address_is_no_title(parser):
    doc = parser("Mrs Jones joined Siemens.")
    names = [doc[1:2], doc[3:4]]
    assert tied_phrases(Arguments(doc, names), *names) == []
