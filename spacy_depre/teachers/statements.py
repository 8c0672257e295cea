"""From claims to the questions that an entailment model answers, as few as will do."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from spacy.tokens import Doc, Span

from ..annotations.clean_text import clean_text
from ..annotations.phrases import PHRASE
from ..annotations.storage import offsets
from .answers import Model, Question
from .arguments import Arguments, plain
from .schema import SLOT, Definition

PREMISE_WORDS = 120
# The word that joins names in a screening question. Other languages are not screened.
OR = {"en": " or "}
LEAST_SCREENED = 4

# Each English pronoun as a subject, an object and a possessive, and under each of those forms.
_PRONOUNS = (
    "I me my",
    "we us our",
    "he him his",
    "she her her hers",
    "it it its",
    "they them their",
)
_FORMS = {form.lower(): forms.split() for forms in _PRONOUNS for form in forms.split()}
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do"}
_SLOT_AND_ENDING = re.compile(SLOT.pattern + r"(['’]s\b)?")
_PLURAL_AND_VERB = re.compile(r"^(I|We|They) (\w+s)\b")


@dataclass(frozen=True)
class Claim:
    """That `label` links `head` to `tail`, which are two of a Doc's `arguments`."""

    label: str
    head: Span
    tail: Span
    arguments: Arguments

    def turned(self) -> "Claim":
        return Claim(self.label, self.tail, self.head, self.arguments)

    @cached_property
    def context(self) -> Span:
        return context(self.arguments, self.head, self.tail)

    @property
    def has_phrase(self) -> bool:
        return PHRASE in (self.head.label_, self.tail.label_)

    @cached_property
    def words(self) -> dict[str, str]:
        """What a statement calls the head and the tail."""
        pair = {"head": self.head, "tail": self.tail}
        return {role: _wording(self.arguments, s, self.context) for role, s in pair.items()}

    @cached_property
    def premise(self) -> str:
        return self.premise_in(self.context)

    def premise_in(self, context: Span) -> str:
        """A bare title gets the name of the employer that it implies."""
        for span in filter(self.arguments.is_employer, (self.head, self.tail)):
            before, after = span.doc[context.start : span.start], span.doc[span.start : context.end]
            return clean_text(f"{before.text_with_ws}{self.arguments.name(span)} {after.text}")
        return plain(context)

    def question(self, statement: str) -> Question:
        return self.premise, hypothesis(statement, self.words)


def context(arguments: Arguments, *spans: Span, size: int = PREMISE_WORDS) -> Span:
    """The spans' sentences, or `size` words of longer ones. All between the spans always stays."""
    doc, start, end = arguments.doc, min(s.start for s in spans), max(s.end for s in spans)
    whole = arguments.sentences(start, end)
    if len(whole) <= size:
        return whole
    spare = max(size - sum(not token.is_space for token in doc[start:end]), 0)
    before = _words(doc, range(start - 1, whole.start - 1, -1), spare)
    after = _words(doc, range(end, whole.end), spare)
    before = before[: max(spare // 2, spare - len(after))]
    after = after[: spare - len(before)]
    return doc[min([start, *before]) : max([end - 1, *after]) + 1]


def _words(doc: Doc, places: Iterable[int], count: int) -> list[int]:
    return list(islice((i for i in places if not doc[i].is_space), count))


def _wording(arguments: Arguments, span: Span, context: Span) -> str:
    """An anaphor takes its entity's name if the model can read that, and else its first words."""
    if (anaphor := arguments.anaphor(span)) is None:
        return plain(span)
    if anaphor.kind in ("demonym", "employer"):
        return str(arguments.name(span))
    entity = arguments.entity(span)
    same = [
        each
        for each in arguments.within(context)
        if arguments.entity(each) == entity and not arguments.is_employer(each)
    ]
    first = min(same or [span], key=lambda each: (not arguments.is_name(each), offsets(each)))
    words = plain(first)
    if arguments.is_name(first):
        return words
    return _FORMS[words.lower()][0] if words.lower() in _FORMS else words[0].lower() + words[1:]


def hypothesis(statement: str, words: Mapping[str, str]) -> str:
    """The statement filled in, with each pronoun in the case that its place asks for."""

    def filled(slot: re.Match[str]) -> str:
        word, ending = words[slot[1].lower()], slot[2] or ""
        if word in _FORMS or word == "I":
            subject, object_, possessive, *_ = _FORMS[word.lower()]
            is_subject = statement[: slot.start()].split()[-1:] in ([], ["that"])
            word, ending = possessive if ending else subject if is_subject else object_, ""
        elif not word.startswith(("the ", "its ", "a ", "an ")):
            return word + ending
        return (word if slot.start() else word[0].upper() + word[1:]) + ending

    return _PLURAL_AND_VERB.sub(_agreeing, _SLOT_AND_ENDING.sub(filled, statement))


def _agreeing(match: re.Match[str]) -> str:
    subject, verb = match.groups()
    if subject == "I" and verb in ("is", "was"):
        return "I am" if verb == "is" else "I was"
    stem = re.sub(r"(?<=ch|sh|ss)es$|s$", "", re.sub(r"(?<=\w\w)ies$", "ys", verb))
    return f"{subject} {_PLURAL_VERBS.get(verb, stem)}"


def entailed(
    claims: Sequence[Claim], definitions: Mapping[str, Definition], model: Model, screen: float
) -> list[float]:
    """Each claim's probability, which is that of its likeliest statement, or NaN if too long.

    Claims of one label and premise are first asked together, as in "A or B works for C or D".
    If that scores under `screen`, they all take its score.
    """
    # The Doc is in the key, so that no result depends on what else is in the batch.
    groups: dict[tuple[int, str, str], list[int]] = defaultdict(list)
    for number, claim in enumerate(claims):
        for statement in definitions[claim.label].statements:
            groups[id(claim.arguments), claim.premise, statement].append(number)
    joint = {
        group: (group[1], any_of)
        for group, numbers in groups.items()
        if screen and (any_of := _any_of([claims[n] for n in numbers], group[2]))
    }
    bounds = dict(zip(joint, model(list(joint.values())), strict=True))
    scores: list[list[float]] = [[] for _ in claims]
    asked = []
    for group, numbers in groups.items():
        if bounds.get(group, 1.0) < screen:
            for number in numbers:
                scores[number].append(bounds[group])
        else:
            asked += [(number, claims[number].question(group[2])) for number in numbers]
    answers = model([question for _, question in asked])
    for (number, _), answer in zip(asked, answers, strict=True):
        scores[number].append(answer)
    return [math.nan if any(map(math.isnan, each)) else max(each) for each in scores]


def _any_of(group: Sequence[Claim], statement: str) -> str | None:
    names = dict.fromkeys((claim.words["head"], claim.words["tail"]) for claim in group)
    word = OR.get(group[0].head.doc.lang_)
    if word is None or len(names) < LEAST_SCREENED:
        return None
    head, tail = (word.join(dict.fromkeys(side)) for side in zip(*names, strict=True))
    return hypothesis(statement, {"head": head, "tail": tail})


def detail_question(claim: Claim, statement: str, name: str, value: Span) -> Question:
    """The premise grows by the next sentence if the value stands there."""
    passage = context(claim.arguments, claim.head, claim.tail, value)
    words = claim.words | {name.lower(): _wording(claim.arguments, value, passage)}
    return claim.premise_in(passage), hypothesis(statement, words)
