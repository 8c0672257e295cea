"""One pass through a document, which links each anaphor to a referent that came before."""

from collections.abc import Iterable, Sequence

from spacy.tokens import Span

from ...annotations.anaphors import AnaphorKind
from ..parse import Parse
from ..word_lists import word_union
from .descriptions import NOUNS, find_holders, noun_kind, read_noun
from .discourse import Discourse, Link
from .pronouns import THIRD_PERSON, pronoun_kinds, read_pronoun
from .speakers import link_speakers


def anaphor_kinds() -> dict[str, str]:
    """The words that may stand for a name of another sentence, each with its likeliest kind."""
    singular = (name for name in THIRD_PERSON if name != "plural_pronouns")
    pronouns = word_union(*singular, "speaker_pronouns", "speakers_group_pronouns")
    kinds = {noun: noun_kind(noun) for noun in word_union(*NOUNS)}
    return kinds | {pronoun: pronoun_kinds(pronoun)[0] for pronoun in pronouns}


def link_anaphors(parse: Parse, entities: Iterable[Sequence[Span]]) -> Discourse:
    discourse, words, tags = Discourse(parse, entities), parse.words, parse.tags
    pronouns, known = word_union(*THIRD_PERSON), word_union(*THIRD_PERSON, *NOUNS)
    cues = {word for word, text in enumerate(words) if text in known} - discourse.named
    for word in sorted({*cues, *discourse.mentions}):
        if word in discourse.mentions:
            _read_mention(discourse, word)
        elif words[word] in pronouns:
            if tags[word].startswith("PRP"):
                read_pronoun(discourse, word)
        elif tags[word] in ("NN", "NNP"):
            read_noun(discourse, word)
    link_speakers(discourse)
    return discourse


def _read_mention(discourse: Discourse, word: int) -> None:
    referent, (start, end, name) = discourse.at[word], discourse.mentions[word]
    if name is not None:
        referent.name, referent.certainty = name, 1.0
        if word in discourse.nouns:
            find_holders(discourse, referent, start, word)
    elif referent.name is not None:
        is_pronoun = discourse.parse.tags[word].startswith("PRP")
        kind: AnaphorKind = "pronoun" if is_pronoun else "description"
        discourse.links[word] = Link(start, end, kind, referent, referent.name, 1.0)
    elif discourse.parse.tags[word].startswith("PRP"):
        discourse.unlinked.append(word)
    discourse.remember(referent, word, by_anaphor=name is None)
