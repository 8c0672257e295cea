"""Linking relative pronouns, as in "Brenn, who ..." and "Orvane, where ..."."""

from ..word_lists import word_list, word_union
from .discourse import MAX_SCORE, Discourse, Link

# A relative pronoun is at most so many arcs below its clause's verb, as in "with whose help".
MAX_DEPTH = 4


def link_relatives(discourse: Discourse) -> None:
    """Each stands for the noun that its clause describes, and changes no other link."""
    parse, pronouns = discourse.parse, word_union("personal_relatives", "other_relatives")
    for word, text in enumerate(parse.words):
        if text not in pronouns or not parse.tags[word].startswith("W") or word in discourse.named:
            continue
        is_personal, noun = text in word_list("personal_relatives"), _described(discourse, word)
        referent = None if noun is None else discourse.at.get(noun)
        kinds = ("person",) if is_personal else ("organization", "place")
        if referent and referent.name and (referent.kind in kinds or text == "whose"):
            link = None if noun is None else discourse.links.get(noun)
            score = link.score if link else MAX_SCORE
            discourse.links[word] = Link(word, word + 1, "pronoun", referent, referent.name, score)
        elif is_personal:
            discourse.unlinked.append(word)


def _described(discourse: Discourse, word: int) -> int | None:
    parse = discourse.parse
    for _ in range(MAX_DEPTH):
        word = parse.heads[word]
        if parse.deps[word] == "relcl":
            return parse.heads[word]
    return None
