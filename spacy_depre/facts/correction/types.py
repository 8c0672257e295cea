"""One type for each name of a document, from all of its mentions."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

from ..names import country_of, read_name, regions
from ..parse import SUBJECTS, Parse
from ..word_lists import word_list, word_union
from .cues import (
    ORG,
    PERSON,
    PRODUCT,
    STRONG,
    SURE,
    WEAK,
    Cue,
    context_cues,
    is_courtesy_title,
    spelling_cues,
)
from .edges import MAX_WORDS, Mention

# The types that the recogniser confuses. The earlier wins a tie.
NAME_TYPES = (ORG, PERSON, "GPE", "LOC", "FAC", PRODUCT, "NORP", "WORK_OF_ART", "EVENT")
PLACES = ("GPE", "LOC", "FAC")
# The weights of the recogniser's labels, of a fuller name that a name is short for, and of the
# doubt about a surname that the text never gives in full.
LABELS, FULL_NAME, LONE_SURNAME = 2.0, 3.0, 1.0
# Cues are read at so many mentions of a name.
MAX_READ = 12

_MODEL_NUMBER = re.compile(r"[a-z]{0,2}\d{1,4}[a-z]?")

Key = tuple[str, ...]


def key_of(words: list[str]) -> Key:
    start = len(words) > 1 and words[0] == "the"
    return tuple(words[start:])


def settle_types(parse: Parse, families: dict[Key, list[Mention]]) -> None:
    """Longer names go first, so that they can tell what their short forms are."""
    fuller: dict[Key, dict[str, float]] = defaultdict(dict)
    # A missed name is more likely a heading, if the text also has it in lower case.
    plain_words = set(compress(parse.words, parse.is_lower))
    for key in sorted(families, key=len, reverse=True):
        mentions = families[key]
        for mention in mentions[:MAX_READ]:
            mention.cues = list(context_cues(parse, mention.start, mention.end))
        longer = fuller.get(key, {})
        label = _likeliest(parse, key, mentions, longer)
        if len(key) == 1 and not any(m.label for m in mentions) and longer.get(label) != FULL_NAME:
            label = "" if key[0] in plain_words else label
        is_surname = any(mention.label == PERSON for mention in mentions)
        for mention in mentions:
            if not mention.is_fixed:
                mention.label = _own_type(parse, mention, longer, is_surname) or label
        is_sure = label != PERSON or is_surname or any(spelling_cues(key))
        for form, weight in _short_forms(key, label) if is_sure else ():
            fuller[form][label] = max(weight, fuller[form].get(label, 0))
    for key, mentions in families.items():
        # "Boeing 737" is a product of Boeing.
        makers = families.get(key[:-1]) if _MODEL_NUMBER.fullmatch(key[-1]) else None
        if makers and makers[0].label == ORG:
            for mention in mentions:
                if mention.label == ORG and not mention.is_fixed:
                    mention.label = PRODUCT


def _likeliest(
    parse: Parse, key: Key, mentions: Sequence[Mention], fuller: dict[str, float]
) -> str:
    labels = Counter(m.label for m in mentions if m.label)
    if fixed := next((m.label for m in mentions if m.is_fixed), None):
        return fixed
    cues = [*spelling_cues(key), *(cue for mention in mentions for cue in mention.cues)]
    if len(labels) == 1 and not cues and not fuller:
        return next(iter(labels))
    if "GPE" in labels and country_of(read_name(" ".join(key), "GPE")):
        cues = [*(cue for cue in cues if cue[1] == SURE), ("GPE", FULL_NAME)]
    scores: dict[str, float] = defaultdict(float)
    for label, count in labels.items():
        scores[label] += LABELS * count / labels.total()
    for label, weight in cues:
        scores[label] += weight
    for label, weight in fuller.items():
        if label == PERSON or ORG in scores or not _is_used_as_place(parse, mentions):
            scores[label] += weight
    if len(key) == 1 and PERSON in labels and ORG in scores and PERSON not in fuller:
        scores[ORG] += LONE_SURNAME * (key[0] not in word_union("male_names", "female_names"))
    if PERSON not in labels and not _becomes_person(parse, key, mentions, cues, fuller):
        scores.pop(PERSON, None)
    elif len(key) > 1 and scores.get(PERSON) == scores.get(ORG, -1):
        return PERSON
    best = max(NAME_TYPES, key=lambda label: scores.get(label, 0))
    return best if labels or scores.get(best, 0) > 1 else ""


def _is_used_as_place(parse: Parse, mentions: Sequence[Mention]) -> bool:
    """Boston is not short for Boston Marine Ltd, unless it acts and nothing is ever in it."""
    if any(mention.label not in (*PLACES, "NORP") for mention in mentions):
        return False
    if any(parse.words[m.start - 1] in word_list("place_prepositions") for m in mentions):
        return True
    return all(parse.deps[mention.end - 1] not in SUBJECTS for mention in mentions)


def _becomes_person(
    parse: Parse, key: Key, mentions: Sequence[Mention], cues: list[Cue], fuller: dict[str, float]
) -> bool:
    """The recogniser seldom misses a person every time, so one misread sentence is too little."""
    if (PERSON, SURE) in cues:
        return _may_be_person(key)
    first = mentions[0]
    if not _may_be_person(key) or "the" in parse.words[max(first.start - 1, 0) : first.start + 1]:
        return False
    text = parse.text(first.start)
    if len(key) == 1 and (
        text in regions() or first.label == "NORP" or len(text) < 5 and text.isupper()
    ):
        return fuller.get(PERSON) == FULL_NAME
    weight = sum(weight for label, weight in cues if label == PERSON)
    return PERSON in fuller or weight > len(mentions) ** 0.5 + (first.label in PLACES)


def _may_be_person(key: Key) -> bool:
    others = word_union("body_nouns", "company_nouns", "firm_endings", "english_small_words")
    return len(key) <= 4 and others.isdisjoint(key)


def _own_type(
    parse: Parse, mention: Mention, fuller: dict[str, float], is_surname: bool
) -> str | None:
    """The type of a mention that differs from its namesakes: "in Paris", or "Ford's profits"."""
    prepositions = ("in", "near") if is_surname else word_list("place_prepositions")
    is_located = parse.words[mention.start - 1] in prepositions and parse.tags[mention.end] != "POS"
    if is_located and mention.label in PLACES and not mention.cues:
        return mention.label
    if len(fuller) > 1 and mention.cues:
        label, weight = max(mention.cues, key=lambda cue: cue[1])
        return label if label in fuller and weight >= WEAK else None
    return None


def _short_forms(key: Key, label: str) -> Iterator[tuple[Key, float]]:
    """Each with how surely it stands for this name. "Brenn" seldom means the Brenn Foundation."""
    if label == PERSON and len(key) > 1 and _may_be_person(key):
        if names := [word for word in key if word.isalpha() and word not in word_list("sons")]:
            yield (names[-1],), FULL_NAME
            if not is_courtesy_title(names[0]):
                yield (names[0],), STRONG
    elif label == ORG:
        is_firm = (
            key[-1] in word_union("sure_legal_forms", "designators") and key[-1] != "university"
        )
        for end in range(1, min(len(key), MAX_WORDS)):
            if key[end] not in ("of", "for", "'s", "’s") and key[end - 1].isalnum():
                is_all_but_the_form = end == len(key) - 1 and is_firm
                yield key[:end], FULL_NAME if is_all_but_the_form else STRONG if is_firm else WEAK
