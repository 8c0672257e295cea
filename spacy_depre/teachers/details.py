"""The spans that could be a relation's details, such as its price or a job title."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from spacy.tokens import Span, Token

from ..annotations import Relation
from ..annotations.phrases import PHRASE
from ..facts.correction.cues import is_courtesy_title
from ..facts.word_lists import word_union
from .arguments import Arguments, has_phrases
from .schema import Detail

# The most spans that are tried for one detail of one relation. The nearest go first.
MAX_VALUES = 8

# The labels of spaCy's English parsers, and of Universal Dependencies.
_MODIFIERS = ("compound", "amod", "nmod", "flat", "advmod", "npadvmod")
_PREDICATES = ("attr", "oprd", "xcomp")
_CLAUSES = ("relcl", "acl", "acl:relcl")
# The word before a detail's slot, such as "over" in "{head} sued {tail} over {matter}."
_LINK = re.compile(r"(\w+) \{(?!head|tail)", re.IGNORECASE)
_NOUNS = ("NOUN", "PROPN")
# These tell when a post is held, which is the fact's status and no part of the title.
_TIMES = {
    *("former", "ex", "then", "onetime", "late", "retired", "outgoing"),
    *("formerly", "previously", "once", "now", "currently"),
    *("current", "new", "next", "incoming", "elected"),
}


def detail_values(arguments: Arguments, head: Span, tail: Span, detail: Detail) -> list[Span]:
    """Mentions of its types in the pair's sentences or the next, or phrases tied to the pair."""
    start, end = min(head.start, tail.start), max(head.end, tail.end)
    passage = arguments.sentences(start, end, more=1)
    values = [
        span
        for span in arguments.within(passage)
        if span.label_ in detail.types and span.label_ != PHRASE
        if arguments.may_pair(span, head) and arguments.may_pair(span, tail)
        if not arguments.is_unlinked(span)
    ]
    if not detail.types or PHRASE in detail.types:
        links = (word.lower() for each in detail.statements for word in _LINK.findall(each))
        values += tied_phrases(arguments, head, tail, {"as", *links})
    values.sort(key=lambda span: max(start - span.end, span.start - end, 0))
    return values[:MAX_VALUES]


def answers_to(value: Span, statement: str) -> bool:
    """A sum for each share is not what something cost, unless the statement is about shares."""
    return with_unit(value)[-1].lower_ != "share" or "share" in statement.lower()


def with_unit(value: Span) -> Span:
    """The value, and "a share" or "per year" if that follows a number."""
    doc = value.doc
    words = [word for word in doc[value.end : value.end + 5] if not word.is_space]
    for link, unit in list(pairwise(words))[:2] if any(word.like_num for word in value) else ():
        is_link = link.lower_ == "per" or (link.lower_ in ("a", "an") and link == words[0])
        if is_link and unit.is_alpha and words[0].is_alpha:
            return Span(doc, value.start, unit.i + 1, value.label)
    return value


def worded(arguments: Arguments, value: Span) -> Span:
    """A detail is shown in its own words, so an anaphor gives way to its antecedent."""
    anaphor = arguments.anaphor(value)
    return anaphor.antecedent if anaphor and anaphor.antecedent else with_unit(value)


def value_at(arguments: Arguments, relation: Relation, detail: Detail, word: Token) -> Span | None:
    """The value that has this word, if there is one of the detail's types."""
    for span in arguments.within(arguments.sentences(word.i, word.i + 1)):
        if span.label_ in detail.types and span.start <= word.i < span.end:
            is_other = all(arguments.may_pair(span, each) for each in relation.args)
            return worded(arguments, span) if is_other and not arguments.is_unlinked(span) else None
    return phrase_at(arguments, word) if not detail.types or PHRASE in detail.types else None


def tied_phrases(
    arguments: Arguments, head: Span, tail: Span, links: Collection[str] = ("as",)
) -> list[Span]:
    """The noun phrases that describe one of two entities, or hang on their path by `links`."""
    if not has_phrases(head.doc):
        return []
    sentence = arguments.sentences(min(head.start, tail.start), max(head.end, tail.end))
    entities = {arguments.entity(head), arguments.entity(tail)}
    others = (span for span in arguments.within(sentence) if arguments.entity(span) in entities)
    spans = dict.fromkeys((head, tail, *others))
    nouns = [noun for span in spans for noun in (*_describing(span), *_people(span))]
    for word in path_between(head.root, tail.root):
        nouns += (child for child in word.rights if child.dep_ in _PREDICATES)
        nouns += (noun for link in word.rights if link.lower_ in links for noun in link.rights)
    found = (phrase_at(arguments, noun) for noun in nouns[: 4 * MAX_VALUES])
    phrases = list(dict.fromkeys(filter(None, found)))
    return [
        one
        for one in phrases
        if not any(one != other and other.start <= one.start < other.end for other in phrases)
    ]


def phrase_at(arguments: Arguments, noun: Token) -> Span | None:
    """A noun with its modifiers and conjuncts, as in "chairman and chief executive", less names."""
    doc, sentence = noun.doc, arguments.sentences(noun.i, noun.i + 1)
    names = filter(arguments.is_name, arguments.within(sentence))
    taken = {i for span in names for i in range(span.start, span.end)}

    def is_free(token: Token) -> bool:
        is_address = is_courtesy_title(token.lower_)
        return token.i not in taken and token.pos_ in _NOUNS and not is_address

    def first_word(noun: Token) -> int:
        start = noun.i
        for word in reversed(list(doc[sentence.start : noun.i])):
            is_modifier = word.dep_ in _MODIFIERS and word.head.i >= start or word.text == "-"
            is_time = word.lower_ in _TIMES
            if word.i in taken or is_time or not (is_modifier or word.is_space):
                break
            start = word.i
        return next(
            word.i
            for word in doc[start : noun.i + 1]
            if word.text.strip().strip("-") or word == noun
        )

    if not is_free(noun):
        return None
    start, last = first_word(noun), noun
    for other in sorted(filter(is_free, noun.conjuncts), key=lambda other: abs(other.i - noun.i)):
        if other.i > last.i and _only_joins(doc[last.i + 1 : first_word(other)]):
            last = other
        elif other.i < start and _only_joins(doc[other.i + 1 : start]):
            start = first_word(other)
    # "Head of research" is one title, and "head of the firm" is not.
    for link in (word for word in last.rights if word.lower_ in ("of", "for")):
        field = next(filter(is_free, link.rights), None)
        if field and not doc[last.i + 1 : first_word(field)].text.replace(link.text, "").strip():
            is_field = field.pos_ == "NOUN" or noun.is_title
            last = field if is_field and field.i + 1 not in taken else last
    return Span(doc, start, last.i + 1, PHRASE)


def _only_joins(between: Span) -> bool:
    return all(word.pos_ == "CCONJ" or word.text == "," or word.is_space for word in between)


def path_between(one: Token, other: Token) -> list[Token]:
    """Without a common ancestor, it has the two words alone."""
    up, down = ([word, *word.ancestors] for word in (one, other))
    top = next((word for word in up if word in down), None)
    return [one, other] if top is None else [*up[: up.index(top) + 1], *down[: down.index(top)]]


def _people(span: Span) -> Iterator[Token]:
    """The nouns for people in "the actress", "an Orvane engineer" and "engineers at Orvane"."""
    root = span.root
    above = root.head.head if root.dep_ == "pobj" else root.head
    known = word_union("person_nouns", "posts", "titles")
    return (word for word in (root, above) if word.lemma_.lower() in known)


def _describing(span: Span) -> Iterator[Token]:
    """The nouns in "A, a director", "a director, A", "A, who is a director" and "director A"."""
    root = span.root
    if root.dep_ == "appos":
        yield root.head
    for child in root.rights:
        if child.dep_ == "appos":
            yield child
        elif child.dep_ in _CLAUSES:
            yield from (word for word in child.rights if word.dep_ in _PREDICATES)
    before = (span.doc[i] for i in range(span.start - 1, -1, -1))
    word = next((each for each in before if not each.is_space), None)
    if word is not None and (word.dep_ in _MODIFIERS or word == root.head):
        yield word
