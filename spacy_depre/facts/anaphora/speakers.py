"""Linking "I" and "we" in a quotation to its speaker."""

from ..word_lists import word_list, word_union
from .choice import Choice
from .discourse import Discourse
from .quotations import Quotation
from .referents import NEVER, Referent

# The scores of the links. The last two are factors.
SPEAKER = 0.97
SAME_SPEAKER = 0.85
SPEAKERS_EMPLOYER = 0.85
SPEAKER_AMONG_OTHERS = 0.65


def link_speakers(discourse: Discourse) -> None:
    """A quotation with no speaker, right after another or after "Brenn said", goes on."""
    parse = discourse.parse
    speakers: dict[Quotation, tuple[Referent | None, float]] = {}
    last: tuple[Referent | None, float] = None, 0.0
    reached = NEVER
    for quotation in discourse.quotations.all:
        if (word := quotation.speaker) is not None:
            link = discourse.links.get(word)
            is_known = link or word in discourse.mentions or word in discourse.describing
            last = discourse.at.get(word) if is_known else None, link.score if link else 1.0
            speakers[quotation] = last[0], last[1] * SPEAKER
        elif parse.sentences[quotation.start] - reached <= 1:
            speakers[quotation] = last[0], last[1] * SAME_SPEAKER
        else:
            continue
        reached = parse.sentences[max(quotation.end - 1, word or 0)]
    pronouns = word_union("speaker_pronouns", "speakers_group_pronouns")
    for word in [word for word, text in enumerate(parse.words) if text in pronouns]:
        if parse.tags[word].startswith("PRP") and word not in discourse.mentions:
            said = discourse.quotations.at.get(word)
            speaker, score = speakers.get(said, (None, 0.0)) if said else (None, 0.0)
            choice = _meant_by(discourse, speaker, parse.words[word], score) if speaker else None
            if not discourse.link(word, word, "pronoun", choice):
                discourse.unlinked.append(word)


def _meant_by(discourse: Discourse, speaker: Referent, pronoun: str, score: float) -> Choice | None:
    """An officer's "we" is the organisation."""
    if pronoun in word_list("speaker_pronouns"):
        return (speaker, score) if speaker.kind == "person" else None
    if speaker.kind == "organization":
        return speaker, score
    for noun, word in speaker.holders.items():
        employer = discourse.at.get(word)
        if noun in word_list("posts") and employer and employer.kind == "organization":
            return employer, score * SPEAKERS_EMPLOYER
    return (speaker, score * SPEAKER_AMONG_OTHERS) if speaker.kind == "person" else None
