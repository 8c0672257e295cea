"""Linking he, she, it and they."""

from itertools import islice

from ..parse import SUBJECTS
from ..word_lists import word_list
from .choice import Candidate, Choice, Context, choose
from .discourse import MAX_CANDIDATES, THRESHOLD, Discourse
from .referents import Referent

THIRD_PERSON = ("male_pronouns", "female_pronouns", "neuter_pronouns", "plural_pronouns")
# "It" may mean a name of the last few sentences, or one of the last few nouns.
MAX_THING_SENTENCES = 3
MAX_NOUNS = 3
MAX_NOUN_DISTANCE = 40

_ARGUMENTS = (*SUBJECTS, "dobj", "attr")


def pronoun_kinds(pronoun: str) -> tuple[str, ...]:
    """The kinds of entity that a pronoun could stand for."""
    if pronoun in word_list("neuter_pronouns"):
        return "organization", "place"
    if pronoun in word_list("plural_pronouns"):
        return "person", "organization"
    return ("organization",) if pronoun in word_list("speakers_group_pronouns") else ("person",)


def read_pronoun(discourse: Discourse, word: int) -> None:
    text, gender = discourse.parse.words[word], None
    if text in word_list("neuter_pronouns"):
        if text == "it" and _is_pleonastic(discourse, word):
            return
        nouns, context = _nouns_before(discourse, word), discourse.context(word)
        choice = choose("neuter", context, _things(discourse, context, nouns))
    elif text in word_list("plural_pronouns"):
        choice = _plural(discourse, discourse.context(word))
    else:
        gender = "male" if text in word_list("male_pronouns") else "female"
        context = discourse.context(word)
        choice = choose("personal", context, _people(discourse, context, gender))
    if not discourse.link(word, word, "pronoun", choice):
        discourse.unlinked.append(word)
    if choice and choice[1] > THRESHOLD / 2:
        if choice[1] >= THRESHOLD:
            choice[0].gender = choice[0].gender or gender
        discourse.remember(choice[0], word, by_anaphor=True)


def _people(discourse: Discourse, context: Context, gender: str) -> list[Candidate]:
    fitting = (r for r in discourse.latest("person", context) if r.gender in (None, gender))
    found = list(islice(fitting, MAX_CANDIDATES))
    for other in (discourse.protagonists.get(gender), *context.governors):
        fits = other and other.kind == "person" and other.gender in (None, gender)
        if other and fits and other not in found and other not in context.excluded:
            found.append(other)
    return [(referent, referent.gender == gender) for referent in found]


def _things(discourse: Discourse, context: Context, nouns: list[Referent]) -> list[Candidate]:
    latest = islice(discourse.latest("thing", context), MAX_CANDIDATES - 1)
    found = [r for r in latest if context.sentence - r.sentence <= MAX_THING_SENTENCES]
    found += [r for r in nouns if r not in found]
    found.sort(key=lambda referent: -referent.word)
    found += [r for r in context.governors if r and r.kind != "person" and r not in found]
    if context.speaks and discourse.source and discourse.source not in found:
        found.append(discourse.source)
    # A report or a country may say something too, but only once it has been a subject.
    if context.speaks and any(r.kind == "organization" for r in found):
        found = [r for r in found if r.kind == "organization" or r.topic >= context.sentence - 1]
    singular = (r for r in found if not (r.name and r.name.label_ == "NORP"))
    return [(referent, False) for referent in singular if referent not in context.excluded]


def _nouns_before(discourse: Discourse, word: int) -> list[Referent]:
    """Common nouns are too many to follow, so they become referents only before an "it"."""
    parse, found = discourse.parse, []
    for noun in range(word - 1, max(word - MAX_NOUN_DISTANCE, -1), -1):
        if parse.tags[noun] in ("NN", "NNP") and parse.deps[noun] in _ARGUMENTS:
            if parse.sentences[word] - parse.sentences[noun] > 1:
                break
            if noun not in discourse.at:
                discourse.unnamed_things.add(noun)
                discourse.at[noun] = Referent("other")
                discourse.at[noun].mention(parse, noun)
            if noun in discourse.unnamed_things:
                found.append(discourse.at[noun])
    return found[:MAX_NOUNS]


def _plural(discourse: Discourse, context: Context) -> Choice | None:
    """Only as in "Orvane said they ..." and "Orvane sold their ...", with no plural before."""
    parse, referent = discourse.parse, next(iter(context.governors), None)
    if not referent or referent.kind != "organization" or referent in context.excluded:
        return None
    subject = context.subjects[0]
    between = parse.tags[max(subject, context.word - MAX_NOUN_DISTANCE) + 1 : context.word]
    if subject > context.word or {"NNS", "NNPS", "CC"} & set(between):
        return None
    return (referent, 0.8) if context.is_possessive or referent in context.reporters else None


def _is_pleonastic(discourse: Discourse, word: int) -> bool:
    """As in "it seems", "it is hard to say", "it is said that" and "made it clear"."""
    parse, verb = discourse.parse, discourse.parse.heads[word]
    if parse.deps[word] not in SUBJECTS:
        return False
    if parse.words[verb] in word_list("impersonal_verbs") or parse.tags[verb] == "JJ":
        return True
    clause = parse.child(verb, "ccomp", "xcomp")
    if clause is None or clause < verb:
        return False
    is_passive = parse.deps[word] == "nsubjpass" and parse.deps[clause] == "ccomp"
    return is_passive or parse.child(verb, "acomp", "attr") is not None
