"""Where a name or a sum begins and ends."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..names import demonyms, kind_of
from ..parse import Parse
from ..word_lists import word_list, word_union
from .cues import (
    PERSON,
    Cue,
    is_courtesy_title,
)

CURRENCY_SIGNS = tuple("$£€¥₹")
# A missed name has at most so many words.
MAX_WORDS = 6

_SUM = re.compile(r"(?:[a-z]{0,2}[$£€¥₹]|[$£€¥₹]?\d[\d.,]*(?:m|mn|mln|bn|bln|k)?)+")


@dataclass(slots=True)
class Mention:
    """Its words from `start` to `end`. `label` is empty where the recogniser found nothing."""

    start: int
    end: int
    label: str
    is_fixed: bool = False
    cues: list[Cue] = field(default_factory=list)


def mend_edges(parse: Parse, mention: Mention, taken: set[int]) -> None:
    """Leave out a possessive ending, and take in "Inc", "Jr" and the "Mrs" of "Mrs Brenn"."""
    words, start, end = parse.words, mention.start, mention.end
    if end - start > 1 and parse.tags[end - 1] in ("IN", "CC") and parse.is_lower[end - 1]:
        end -= 1
    # "McDonald's said" has no possessive.
    if end - start > 1 and parse.tags[end - 1] == "POS":
        end -= parse.deps[parse.root(start, end)] == "poss"
    if words[end] == ")" and "(" in words[start:end] and end not in taken:
        end += 1
    # In "Boulder, CO", the last word is a state.
    ending = end + (words[end] == "," and words[end + 1] not in ("co", "nv"))
    endings = word_union("sure_legal_forms", "sons")
    while words[ending] in endings and ending not in taken and not parse.is_lower[ending]:
        end = ending = ending + 1
    if start - 1 not in taken and start and not parse.is_lower[start - 1]:
        is_given_name = words[start - 1] in word_union("male_names", "female_names")
        is_given_name &= mention.label == PERSON and parse.deps[start - 1] == "compound"
        if is_given_name or (end - start == 1 and is_courtesy_title(words[start - 1])):
            start -= 1
    if (start, end) != (mention.start, mention.end):
        mention.start, mention.end = start, end
        taken.update(range(start, end))


def join_companies(parse: Parse, names: Sequence[Mention]) -> list[Mention]:
    """Make one name of "Brenn" and "Ostrey Corp" around a hyphen, and of "Orvane" and "N.V."."""
    words, forms, joined = parse.words, word_list("sure_legal_forms"), list[Mention]()
    for name in sorted(names, key=lambda each: each.start):
        last = joined[-1] if joined else None
        if last and words[name.end - 1] in forms and not (last.is_fixed or name.is_fixed):
            # "Denver CO" and "Texas AG" are no companies.
            is_form = last.end == name.start and forms.issuperset(words[name.start : name.end])
            is_form &= last.label == "ORG" or len(words[name.start]) > 2
            is_tied = last.end + 1 == name.start and words[last.end] == "-"
            is_tied = is_tied and " " not in parse.span(last.end - 1, name.start + 1, "").text
            if is_form or (is_tied and words[last.end - 1] not in forms):
                last.end, last.label = name.end, "ORG"
                continue
        joined.append(name)
    return joined


def missed_names(parse: Parse, taken: set[int]) -> Iterator[Mention]:
    """Runs of proper nouns outside every entity, less the titles that they begin with."""
    words = parse.words
    runs: list[Mention] = []
    proper = [i for i, tag in enumerate(parse.tags) if tag in ("NNP", "NNPS") and i not in taken]
    roles = word_union("person_nouns", "male_nouns", "female_nouns")
    given = word_union("male_names", "female_names")
    for word in proper:
        if parse.is_lower[word] or not words[word][0].isalpha() or len(words[word]) < 2:
            continue
        if runs and runs[-1].end == word and parse.sentences[word - 1] == parse.sentences[word]:
            runs[-1].end += 1
        elif words[word] not in roles and not is_no_name(words[word : word + 1]):
            runs.append(Mention(word, word + 1, ""))
    for run in runs:
        # Beside a hyphen, or in one phrase with an entity, it is only a piece of a name.
        is_piece = (
            "-" in (words[run.start - 1], words[run.end])
            or (run.end in taken and parse.deps[run.end - 1] == "compound")
            or (run.start - 1 in taken and parse.deps[run.start - 1] == "compound")
        )
        is_heading = words[run.end] == ":" and words[run.start] not in given
        if run.end - run.start <= MAX_WORDS and not (is_piece or is_heading):
            taken.update(range(run.start, run.end))
            yield run


def is_sum(words: Sequence[str]) -> bool:
    """As in "£40m" and "dlrs 5 mln", but not "3M"."""
    if words[0].isalpha() and words[0] not in word_union("currencies", "magnitudes"):
        return False
    known = word_union("currencies", "magnitudes")
    if not all(word in known or _SUM.fullmatch(word) for word in words):
        return False
    text = "".join(words)
    has_currency = re.search("[$£€¥₹]|bn|mln", text) or not word_list("currencies").isdisjoint(
        words
    )
    return bool(has_currency and re.search(r"\d", text))


def is_no_name(words: Sequence[str]) -> bool:
    """As "Mr", "Chief Executive" and "Inc" are."""
    titles = word_union("male_titles", "female_titles", "titles", "posts", "no_names")
    return all(word in titles or word.rstrip(".") in titles for word in words)


def trim(parse: Parse, names: Sequence[Mention]) -> None:
    """Cut off what a name has run together with, as captions and headlines invite."""
    words = parse.words
    people = {tuple(words[m.start : m.end]) for m in names if m.label == PERSON}
    others = {words[m.start] for m in names if m.label != PERSON and m.end - m.start == 1}
    for mention in names:
        if mention.end - mention.start > 1 and not mention.is_fixed:
            mention.end = _own_end(parse, mention.start, mention.end)
            if mention.label == PERSON:
                mention.start = _person_start(parse, mention, people, others)


def _own_end(parse: Parse, start: int, end: int) -> int:
    """Not past "Inc." into the next sentence, nor into a bracket that it does not close."""
    words, forms = parse.words, word_list("sure_legal_forms")
    half = (start + end) // 2
    if words[start:half] == words[half:end] and parse.text(start).isupper():  # "GE GE"
        return half
    for word in range(start + 1, end - 1):
        if words[word] in ("inc.", "ltd.", "corp.") and words[word + 1] not in forms:
            return word + 1
        if words[word] == "(" and ")" not in words[word:end]:
            return end if words[end] == ")" and words[end + 1] in forms else word
    return end - (words[end - 1] in ("-", "/", ":", ",", "("))


def _person_start(
    parse: Parse, mention: Mention, people: set[tuple[str, ...]], others: set[str]
) -> int:
    words, start, end = parse.words, mention.start, mention.end
    given = word_union("male_names", "female_names")
    for cut in range(start + 1, end - 1):
        # "Tom Ostrey Ida Brenn", in a text that also has "Ida Brenn"
        is_second = cut - start > 1 or words[start] not in given
        if tuple(words[cut:end]) in people and words[cut] in given and is_second:
            return start if is_courtesy_title(words[start]) else cut
    first = words[start]
    if first in given or is_courtesy_title(first) or not words[start + 1][0].isalpha():
        return start
    is_word = bool(parse.is_lower[start]) and not parse.is_lower[start + 1] and len(first) > 3
    is_word |= parse.tags[start] in ("DT", "PRP$", "RB", "IN")
    is_other = first in others and (
        words[start + 1] in given or (words[start + 1],) in people and end - start > 2
    )
    return start + (is_word or is_other)


def whole_sums(parse: Parse, mentions: list[Mention]) -> list[Mention]:
    """Make one sum of "12.2 mln dlrs", whose pieces the recogniser often takes for other things."""
    words, currencies = parse.words, word_list("currencies")
    if currencies.isdisjoint(words):
        return mentions
    at = {word: mention for mention in mentions for word in range(mention.start, mention.end)}
    sums: list[Mention] = []
    replaced: set[int] = set()
    for last in [word for word, text in enumerate(words) if text in currencies]:
        start = last - (words[last - 1] in demonyms() or words[last - 1] == "u.s.")
        has_magnitude = words[start - 1] in word_list("magnitudes")
        while last - start < MAX_WORDS and start and _is_number(parse, start - 1):
            start -= 1
        pieces = [at[word] for word in range(start, last + 1) if word in at]
        is_weight = words[last] in word_list("doubtful_currencies") and not has_magnitude
        is_money = any(piece.label == "MONEY" for piece in pieces)
        if not is_money and (is_weight or parse.tags[start] != "CD"):
            continue
        if pieces and kind_of(pieces[0].label) == "value":
            start = min(start, pieces[0].start)
        if not any(piece.is_fixed or piece.end > last + 1 for piece in pieces):
            replaced.update(map(id, pieces))
            sums.append(Mention(start, last + 1, "MONEY"))
            at |= dict.fromkeys(range(start, last + 1), sums[-1])
    return [mention for mention in (*mentions, *sums) if id(mention) not in replaced]


def signed_sums(parse: Parse, mentions: list[Mention]) -> list[Mention]:
    """Make one sum of "£85m", of which the recogniser often takes the number alone, or nothing."""
    words = parse.words
    signs = [word for word, text in enumerate(words[:-1]) if text.endswith(CURRENCY_SIGNS)]
    if not signs:
        return mentions
    at = {word: mention for mention in mentions for word in range(mention.start, mention.end)}
    sums: list[Mention] = []
    replaced: set[int] = set()
    for sign in (sign for sign in signs if words[sign + 1][:1].isdigit()):
        end = sign + 2
        end += end < len(words) and words[end] in word_list("sum_endings")
        pieces = [at[word] for word in range(sign, end) if word in at]
        # A longer sum, such as "about $5 million" or "$5 to $6", stays as it is.
        if not any(piece.is_fixed or piece.start < sign or piece.end > end for piece in pieces):
            replaced.update(map(id, pieces))
            sums.append(Mention(sign, end, "MONEY"))
    return [mention for mention in (*mentions, *sums) if id(mention) not in replaced]


def _is_number(parse: Parse, word: int) -> bool:
    text = parse.words[word]
    return parse.tags[word] == "CD" or (len(text) > 1 and text in word_list("magnitudes"))
