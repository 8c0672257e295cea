"""What a name's spelling and its place in a sentence say about its type."""

from collections.abc import Iterator, Sequence

from ..parse import SUBJECTS, Parse, describing_nouns
from ..word_lists import word_list, word_union

PERSON, ORG, PRODUCT = "PERSON", "ORG", "PRODUCT"
# The recogniser's own labels of a name weigh 2 in all, so one strong cue outweighs them.
SURE, STRONG, WEAK = 10.0, 2.5, 1.5

# "Works for X" and "merged with X"
_VERB_LISTS = {"at": "staff_verbs", "for": "staff_verbs", "by": "firm_verbs", "with": "firm_verbs"}

Cue = tuple[str, float]


def spelling_cues(words: Sequence[str]) -> Iterator[Cue]:
    if len(words) < 2:
        return
    if words[-1] in word_list("sure_legal_forms"):
        yield ORG, SURE
    elif words[-1] in word_list("firm_endings"):
        yield ORG, WEAK
    elif is_courtesy_title(words[0]):
        yield PERSON, STRONG
    elif words[0] in word_union("male_names", "female_names") and len(words) <= 3:
        yield PERSON, WEAK


def is_courtesy_title(word: str) -> bool:
    return word.rstrip(".") in word_union("male_titles", "female_titles")


def context_cues(parse: Parse, start: int, end: int) -> Iterator[Cue]:
    words, root = parse.words, parse.root(start, end)
    dep, head = parse.deps[root], parse.heads[root]
    if dep == "compound":
        # In "Orvane chief executive Ida Brenn", the name depends on either of the others.
        if words[end] in word_list("firm_compounds") or _is_post(parse, end):
            yield ORG, WEAK
        return
    if is_courtesy_title(words[start - 1]):
        yield PERSON, SURE
    if words[end] in (",", "(") and _is_age(words[end + 1]) and words[end + 2] in (",", ")"):
        yield PERSON, STRONG
    if words[end] == "," and words[end + 1] in ("who", "whom", "which") and dep != "pobj":
        yield (ORG if words[end + 1] == "which" else PERSON), 1.0
    for noun in describing_nouns(parse, start, root):
        yield from _noun_cues(words[noun].rstrip("."), is_title=noun == start - 1)
    if dep == "poss":
        if words[head] in word_list("firm_belongings"):
            yield ORG, STRONG
        elif words[head] in word_list("person_belongings"):
            yield PERSON, STRONG
    elif dep == "pobj":
        governor = words[parse.heads[head]]
        if words[head] in ("of", "in", "at") and governor in word_list("firm_parts"):
            yield ORG, STRONG if governor == "shares" or words[head] != "in" else WEAK
        elif words[head] in _VERB_LISTS and governor in word_list(_VERB_LISTS[words[head]]):
            yield ORG, WEAK
    elif dep in SUBJECTS:
        yield from _subject_cues(parse, head)
    elif dep == "dobj" and words[head] in word_union("firm_verbs", "staff_verbs"):
        is_product = parse.child(root, "poss") is not None or words[start - 1] in ("a", "an")
        yield (PRODUCT if is_product else ORG), WEAK


def _is_post(parse: Parse, word: int) -> bool:
    is_chief = parse.words[word] == "chief"
    return parse.words[word + is_chief] in word_list("firm_belongings")


def _is_age(word: str) -> bool:
    return len(word) == 2 and word.isdigit()


def _noun_cues(noun: str, *, is_title: bool) -> Iterator[Cue]:
    """A post is a weak cue unless it is a title: "Ida Brenn, chairman, Orvane"."""
    if noun in word_union("male_nouns", "female_nouns", "person_nouns", "posts", "titles"):
        yield PERSON, STRONG if is_title or noun not in word_union("posts", "titles") else WEAK
    elif noun in word_list("company_nouns"):
        yield ORG, STRONG
    elif noun in word_list("trade_nouns"):
        yield ORG, WEAK
    elif noun in word_list("product_nouns"):
        yield PRODUCT, STRONG


def _subject_cues(parse: Parse, verb: int) -> Iterator[Cue]:
    words = parse.words
    if words[verb] in word_list("person_verbs"):
        yield PERSON, STRONG
    elif words[verb] in word_list("firm_verbs") or words[verb : verb + 2] == ["based", "in"]:
        yield ORG, WEAK
    elif words[verb] in word_list("speech_verbs"):
        after = words[verb + 1 + (words[verb + 1] == "that")]
        if after in ("he", "she"):
            yield PERSON, STRONG
        elif after in ("it", "its"):
            yield ORG, WEAK
    elif words[verb + 1] == "its":
        yield ORG, STRONG
    elif words[verb + 1] in ("his", "her"):
        yield PERSON, WEAK
