"""Linking descriptions, such as "the firm", and titles, such as "its chief executive"."""

from itertools import islice

from ..parse import owner
from ..word_lists import word_list, word_union
from .choice import Candidate, Context, choose
from .discourse import MAX_CANDIDATES, THRESHOLD, Discourse
from .referents import NEVER, Referent, noun_gender

# The most words in a description or a title.
MAX_PHRASE = 6

_PEOPLE = ("male_nouns", "female_nouns", "person_nouns", "posts")
_PLACES = ("place_nouns", "country_nouns")
NOUNS = (*_PEOPLE, *_PLACES, "company_nouns", "trade_nouns", "body_nouns")


def noun_kind(noun: str) -> str:
    """The kind of entity that one of `NOUNS` describes."""
    if noun in word_union(*_PEOPLE):
        return "person"
    return "place" if noun in word_union(*_PLACES) else "organization"


def read_noun(discourse: Discourse, word: int) -> None:
    parse = discourse.parse
    noun, dep = parse.words[word], parse.deps[word]
    is_predicate = dep in ("attr", "oprd", "appos") or parse.words[parse.heads[word]] == "as"
    if word in discourse.describing or is_predicate or dep in ("compound", "nmod", "amod"):
        return
    determiner = parse.child(word, "det", "poss")
    article = "" if determiner is None else parse.words[determiner]
    kind, choice = noun_kind(noun), None
    if determiner is not None and (article in ("the", "this") or parse.deps[determiner] == "poss"):
        context = discourse.context(word)
        # In "Orvane raised its stake in the company", the company is another.
        if not (context.is_subject or context.is_possessive):
            context.excluded += context.governors[:1]
        model = "description" if context.is_subject else "description_elsewhere"
        choice = choose(model, context, _described(discourse, context, kind, determiner))
    if choice and choice[1] >= THRESHOLD:
        assert determiner is not None
        inside = range(determiner, word)
        is_plain = len(inside) < MAX_PHRASE and parse.deps[determiner] == "det"
        start = determiner if is_plain and discourse.named.isdisjoint(inside) else word
        if start == word and noun in word_list("posts"):
            start = _title_start(discourse, word)
        discourse.link(
            start, word, "title" if noun in word_list("posts") else "description", choice
        )
        choice[0].learn_noun(noun)
        discourse.remember(choice[0], word, by_anaphor=True)
    elif determiner is not None and kind != "place":
        stranger = Referent(kind, gender=noun_gender(noun), nouns={noun})
        if (holder := owner(parse, word)) is not None:
            stranger.holders[noun] = holder
        discourse.remember(stranger, word)


def find_holders(discourse: Discourse, referent: Referent, start: int, root: int) -> None:
    """Note whose chairman, wife or rival a name is. A title with no owner implies one."""
    parse = discourse.parse
    for noun in discourse.nouns[root]:
        text = parse.words[noun]
        is_post = referent.kind == "person" and text in word_list("posts")
        first = _title_start(discourse, noun) if is_post else noun
        holder = owner(parse, noun)
        if holder is None and noun == start - 1:
            holder = parse.child(root, "poss")
        if holder is None and is_post and first - 1 in discourse.named:
            holder = first - 1
        if holder is not None:
            referent.holders[text] = holder
        elif is_post and noun < start and _is_bare(discourse, first, noun):
            context = discourse.context(noun)
            firms = (r for r in discourse.latest("organization", context) if r.name is not None)
            candidates = [(r, False) for r in islice(firms, MAX_CANDIDATES)]
            choice = choose("description", context, candidates)
            if discourse.link(first, noun, "employer", choice):
                referent.holders[text] = discourse.links[noun].referent.word


def _described(
    discourse: Discourse, context: Context, kind: str, determiner: int
) -> list[Candidate]:
    """The referents that "the firm", "her lawyer" or "Orvane's chairman" could be."""
    parse, word = discourse.parse, context.word
    noun, holder = parse.words[word], owner(parse, word)
    modifiers = [child for child in parse.children(word) if determiner < child < word]
    if any(parse.words[m] in word_list("contrasting_words") for m in modifiers):
        return []
    if noun == "business" and modifiers:  # "The travel business" is a trade.
        return []
    # "The firm that owns it" and "the Tessel unit" say themselves which one is meant.
    clause = parse.child(word, "relcl", "acl")
    is_restricted = clause is not None and parse.words[word + 1] != ","
    if is_restricted or any(
        m in discourse.named and parse.deps[m] == "compound" for m in modifiers
    ):
        return []
    found = []
    for referent in discourse.latest(kind, context):
        described = noun in referent.nouns
        if holder is not None:
            theirs = discourse.at.get(referent.holders.get(noun, NEVER))
            fits = theirs not in (None, referent) and theirs is discourse.at.get(holder)
        elif kind == "organization":
            fits = described or _may_be_called(referent, noun)
        elif kind == "place":
            is_near = context.sentence - referent.sentence <= 2
            fits = is_near and referent.is_country == (noun in word_list("country_nouns"))
        else:
            fits = described
        if fits:
            found.append((referent, described))
            if len(found) == MAX_CANDIDATES:
                break
    return found


def _may_be_called(organization: Referent, noun: str) -> bool:
    """Any business is "the company" or "the airline", unless it is known as a court or the like."""
    if noun in word_list("body_nouns"):
        return False
    if not organization.nouns.isdisjoint(
        word_union("company_nouns", "trade_nouns", "firm_endings")
    ):
        return organization.nouns.isdisjoint(("university", "institute", "association"))
    return organization.nouns.isdisjoint(word_list("body_nouns"))


def _title_start(discourse: Discourse, post: int) -> int:
    start = post
    while post - start < MAX_PHRASE and start - 1 not in discourse.named:
        if discourse.parse.words[start - 1] not in word_union("post_modifiers", "posts"):
            break
        start -= 1
    while discourse.parse.words[start] in ("and", "-"):
        start += 1
    return start


def _is_bare(discourse: Discourse, first: int, post: int) -> bool:
    """Not so "President Brenn", who may lead a country, nor "film director Brenn"."""
    parse = discourse.parse
    if parse.words[post] in word_list("doubtful_posts") and parse.words[post - 1] not in (
        word_list("business_modifiers")
    ):
        return False
    return not parse.tags[first - 1].startswith(("NN", "JJ", "POS", "PRP$", "-RRB-", "HYPH"))
