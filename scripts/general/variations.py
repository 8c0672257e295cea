"""Sentences varied as news varies them: other names, surnames alone, fragments and headlines."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

SWAPPED = ("PERSON", "ORG", "GPE")
SWAP_SHARE = 0.5
SHORTENED_SHARE = 0.3
# Two names are crossed into one that has no vector.
UNKNOWN_SHARE = 0.12
CAPITALS_SHARE, TITLE_CASE_SHARE, NO_STOP_SHARE = 0.015, 0.03, 0.05
# Few kinds of word begin an encyclopedia's sentences, so any other would look like a name there.
FRAGMENT_SHARE = 0.2
CURLY_SHARE = 0.25
LONGEST_HEADLINE = 18
SMALL_WORDS = 3


class Phrase(NamedTuple):
    """The words of a mention, or of what lies between two, whose `label` is empty."""

    words: Sequence[str]
    label: str = ""


Sentence = list[Phrase]


def sentences_of(doc: Doc) -> Iterator[Sentence]:
    for sentence in doc.sents:
        phrases: list[tuple[list[str], str]] = []
        for token in sentence:
            if token.is_space:
                continue
            if not phrases or token.ent_iob_ == "B" or token.ent_type_ != phrases[-1][1]:
                phrases.append(([], token.ent_type_))
            phrases[-1][0].append(token.text)
        if phrases:
            yield [Phrase(*each) for each in phrases]


def length(sentence: Sentence) -> int:
    return sum(len(phrase.words) for phrase in sentence)


def as_doc(vocab: Vocab, sentences: Iterable[Sentence]) -> Doc:
    words: list[str] = []
    starts: list[bool | int | None] = []
    mentions = []
    for sentence in sentences:
        starts += [True] + [False] * (length(sentence) - 1)
        for own, label in sentence:
            mentions += [(len(words), len(words) + len(own), label)] if label else []
            words += own
    doc = Doc(vocab, words, sent_starts=starts)
    doc.set_ents([Span(doc, *mention) for mention in mentions])
    return doc


class Variations:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        names: dict[str, set[tuple[str, ...]]] = defaultdict(set)
        for words, label in (phrase for sentence in sentences for phrase in sentence):
            if label in SWAPPED and words[0][0].isupper():
                names[label].add(tuple(words))
        self.names = {label: sorted(own) for label, own in names.items()}

    def __call__(self, sentence: Sentence) -> Sentence:
        if random.random() < SWAP_SHARE:
            sentence = [self._other(each) if each.label in SWAPPED else each for each in sentence]
        if random.random() < FRAGMENT_SHARE:
            sentence = _fragment(sentence)
        if random.random() < CURLY_SHARE:
            sentence = list(_curly(sentence))
        if random.random() < NO_STOP_SHARE and sentence[1:] and sentence[-1].words[-1] == ".":
            sentence = [*sentence[:-1], Phrase(sentence[-1].words[:-1])]
        chance = random.random() if length(sentence) <= LONGEST_HEADLINE else 1
        if chance < CAPITALS_SHARE + TITLE_CASE_SHARE:
            recase = str.upper if chance < CAPITALS_SHARE else _in_title
            return [Phrase([recase(word) for word in words], label) for words, label in sentence]
        return sentence

    def _other(self, name: Phrase) -> Phrase:
        words, other = (list(random.choice(self.names[name.label])) for _ in range(2))
        if random.random() < UNKNOWN_SHARE:
            at = -1 if name.label == "PERSON" else 0
            words[at] = words[at][:4] + other[at][-4:].lower()
        if name.label == "PERSON" and random.random() < SHORTENED_SHARE:
            word = random.choice([words[0], words[-1], words[-1]])
            words = [word] if word.istitle() and word.isalpha() else words
        return Phrase(words, name.label)


def _fragment(sentence: Sentence) -> Sentence:
    """From a common word of its first half, which takes a capital."""
    places = [
        (number, at)
        for number, (words, label) in enumerate(sentence)
        for at, word in enumerate(words)
        if not label and word.islower() and word.isalpha() and len(word) > SMALL_WORDS
    ]
    if not places:
        return sentence
    number, at = random.choice(places[: len(places) // 2 + 1])
    first, *rest = sentence[number].words[at:]
    return [Phrase([first.capitalize(), *rest]), *sentence[number + 1 :]]


def _curly(sentence: Sentence) -> Iterator[Phrase]:
    quotes = cycle("“”")
    for words, label in sentence:
        yield Phrase([next(quotes) if w == '"' else w.replace("'", "’") for w in words], label)


def _in_title(word: str) -> str:
    return word if len(word) <= SMALL_WORDS else word[0].upper() + word[1:]
