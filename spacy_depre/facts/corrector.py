"""The component `name_corrector`, which mends the entities of spaCy's stock English recogniser."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from spacy.language import Language
from spacy.pipeline import EntityRuler, Pipe, SpanRuler
from spacy.tokens import Doc

from ..annotations import SPANS_KEY
from .names import country_of, demonyms, read_name
from .parse import SUBJECTS, Parse, has_english_parse
from .type_cues import (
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
from .word_lists import word_list, word_union

# The types that the recogniser confuses. The earlier wins a tie.
NAME_TYPES = (ORG, PERSON, "GPE", "LOC", "FAC", PRODUCT, "NORP", "WORK_OF_ART", "EVENT")
PLACES = ("GPE", "LOC", "FAC")
# The weights of the recogniser's labels, of a fuller name that a name is short for, and of the
# doubt about a surname that the text never gives in full.
LABELS, FULL_NAME, LONE_SURNAME = 2.0, 3.0, 1.0
# Cues are read at so many mentions of a name, and a missed name has at most so many words.
MAX_READ = 12
MAX_WORDS = 6

_SUM = re.compile(r"(?:[a-z]{0,2}[$£€¥₹]|[$£€¥₹]?\d[\d.,]*(?:m|mn|mln|bn|bln|k)?)+")
_MODEL_NUMBER = re.compile(r"[a-z]{0,2}\d{1,4}[a-z]?")

Key = tuple[str, ...]


@dataclass(slots=True)
class Mention:
    """Its words from `start` to `end`. `label` is empty where the recogniser found nothing."""

    start: int
    end: int
    label: str
    is_fixed: bool = False
    cues: list[Cue] = field(default_factory=list)


class NameCorrector(Pipe):
    """Gives each name in `doc.ents` one type, mends its edges, and adds names that were missed."""

    def __init__(self, nlp: Language, name: str) -> None:
        self.name, self._nlp = name, nlp

    def __call__(self, doc: Doc) -> Doc:
        if SPANS_KEY in doc.spans or not has_english_parse(doc):
            return doc
        parse, ruled = Parse(doc), self._ruled(doc)
        before = {}
        mentions = []
        for span in doc.ents:
            start, end = parse.place(span)
            is_given = bool(span.kb_id or span.id) or (span.start, span.end) in ruled
            if start < end:
                before[start, end, span.label_] = span
                mentions.append(Mention(start, end, span.label_, is_given))
        mentions = correct(parse, mentions)
        after = [(m.start, m.end, m.label) for m in mentions if m.label]
        added = [parse.span(*place) for place in after if before.pop(place, None) is None]
        if added or before:
            covered = {token for span in added for token in range(span.start, span.end)}
            left = {token for s in before.values() for token in range(s.start, s.end)} - covered
            doc.set_ents(added, outside=[doc[i : i + 1] for i in left], default="unmodified")
        return doc

    def _ruled(self, doc: Doc) -> set[tuple[int, int]]:
        """The places of the user's own names."""
        places = set()
        for _, pipe in self._nlp.pipeline:
            if isinstance(pipe, EntityRuler) and len(pipe):
                places |= {(start, end) for _, start, end in pipe.match(doc)}
            elif isinstance(pipe, SpanRuler) and len(pipe):
                places |= {(span.start, span.end) for span in pipe.match(doc)}
        return places


def correct(parse: Parse, mentions: list[Mention]) -> list[Mention]:
    """The mentions with their edges and types settled. One without a label is no name."""
    taken = {word for mention in mentions for word in range(mention.start, mention.end)}
    names = [m for m in mentions if m.label in NAME_TYPES]
    for mention in names:
        if not mention.is_fixed:
            _mend_edges(parse, mention, taken)
    missed = list(_missed(parse, taken))
    for mention in missed:
        _mend_edges(parse, mention, taken)
    families: dict[Key, list[Mention]] = defaultdict(list)
    for mention in (*names, *missed):
        words = parse.words[mention.start : mention.end]
        if mention.is_fixed:
            families[_key(words)].append(mention)
        elif _is_sum(words):
            mention.label = "MONEY"
        elif _is_no_name(words):
            mention.label = ""
        elif " ".join(words) not in demonyms() or mention.label != "NORP":
            families[_key(words)].append(mention)
    _settle(parse, families)
    return [*mentions, *missed]


def _mend_edges(parse: Parse, mention: Mention, taken: set[int]) -> None:
    """Leave out a possessive ending, and take in "Inc", "Jr" and the "Mrs" of "Mrs Brenn"."""
    words, start, end = parse.words, mention.start, mention.end
    if end - start > 1 and parse.tags[end - 1] in ("IN", "CC") and parse.is_lower[end - 1]:
        end -= 1
    # "McDonald's said" has no possessive.
    if end - start > 1 and parse.tags[end - 1] == "POS":
        end -= parse.deps[parse.root(start, end)] == "poss"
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


def _missed(parse: Parse, taken: set[int]) -> Iterator[Mention]:
    """Runs of proper nouns outside every entity, less the titles that they begin with."""
    words, runs = parse.words, []
    proper = [i for i, tag in enumerate(parse.tags) if tag in ("NNP", "NNPS") and i not in taken]
    roles = word_union("person_nouns", "male_nouns", "female_nouns")
    for word in proper:
        if parse.is_lower[word] or not words[word][0].isalpha() or len(words[word]) < 2:
            continue
        if runs and runs[-1].end == word and parse.sentences[word - 1] == parse.sentences[word]:
            runs[-1].end += 1
        elif words[word] not in roles and not _is_no_name(words[word : word + 1]):
            runs.append(Mention(word, word + 1, ""))
    for run in runs:
        # Beside a hyphen, or in one phrase with an entity, it is only a piece of a name.
        is_piece = (
            "-" in (words[run.start - 1], words[run.end])
            or (run.end in taken and parse.deps[run.end - 1] == "compound")
            or (run.start - 1 in taken and parse.deps[run.start - 1] == "compound")
        )
        if run.end - run.start <= MAX_WORDS and not is_piece:
            taken.update(range(run.start, run.end))
            yield run


def _is_sum(words: Sequence[str]) -> bool:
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


def _is_no_name(words: Sequence[str]) -> bool:
    """As "Mr", "Chief Executive" and "Inc" are."""
    titles = word_union("male_titles", "female_titles", "titles", "posts", "no_names")
    return all(word in titles or word.rstrip(".") in titles for word in words)


def _key(words: list[str]) -> Key:
    start = len(words) > 1 and words[0] == "the"
    return tuple(words[start:])


def _settle(parse: Parse, families: dict[Key, list[Mention]]) -> None:
    """Longer names go first, so that they can tell what their short forms are."""
    fuller: dict[Key, dict[str, float]] = defaultdict(dict)
    for key in sorted(families, key=len, reverse=True):
        mentions = families[key]
        for mention in mentions[:MAX_READ]:
            mention.cues = list(context_cues(parse, mention.start, mention.end))
        longer = fuller.get(key, {})
        label = _likeliest(parse, key, mentions, longer)
        is_surname = any(mention.label == PERSON for mention in mentions)
        for mention in mentions:
            if not mention.is_fixed:
                mention.label = _own_type(parse, mention, longer, is_surname) or label
        for form, weight in _short_forms(key, label):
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
    if PERSON not in labels and not _may_be_person(key):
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
