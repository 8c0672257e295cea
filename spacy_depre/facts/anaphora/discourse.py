"""What a reader of a document knows so far: its referents, and which words mean them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from typing import NamedTuple

from spacy.tokens import Span

from ...annotations.anaphors import AnaphorKind
from ...annotations.storage import span_text
from ..names import country_of, is_anaphoric, kind_of, read_name
from ..parse import Parse, describing_nouns
from .choice import Choice, Context
from .quotations import Quotations
from .referents import Referent

# Below this probability, nothing is linked.
THRESHOLD = 0.55
# An anaphor is compared with so many referents that agree with it, of the latest so many.
MAX_CANDIDATES = 5
MAX_RECENT = 30
# The parse and the names are wrong too often for any link to be surer.
MAX_SCORE = 0.97


class Link(NamedTuple):
    """The words from `start` to `end` mean `referent`, whose latest name was `antecedent`."""

    start: int
    end: int
    kind: AnaphorKind
    referent: Referent
    antecedent: Span
    score: float


class Discourse:
    """`entities` has each entity's mentions, which may include anaphors that others have linked.

    referents: the Referent of each entity.
    links, unlinked: the results, by each anaphor's head word.
    at: what each head word is known to mean.
    mentions: for the head word of each given mention, its extent, and its Span if it is a name.
    named: the words that are inside names.
    nouns: for a name's head word, the nouns that describe it there. `describing` has them all.
    protagonists: the person of each gender who has been mentioned most.
    source: of the organisations that have said something, the latest to be a subject.
    unnamed_things: the common nouns that an "it" has made referents.
    """

    def __init__(self, parse: Parse, entities: Iterable[Sequence[Span]]) -> None:
        self.parse, self.quotations = parse, Quotations(parse)
        self.referents: list[Referent] = []
        self.links: dict[int, Link] = {}
        self.unlinked: list[int] = []
        self.at: dict[int, Referent] = {}
        self.mentions: dict[int, tuple[int, int, Span | None]] = {}
        self.named: set[int] = set()
        self.describing: set[int] = set()
        self.nouns: dict[int, list[int]] = {}
        self._recent: dict[str, dict[Referent, None]] = defaultdict(dict)
        self.protagonists: dict[str | None, Referent] = {}
        self.source: Referent | None = None
        self.unnamed_things: set[int] = set()
        for mentions in entities:
            self._add_entity(mentions)
        for root, (start, _, name) in sorted(self.mentions.items()):
            if name is not None and self.at[root].kind in ("person", "organization", "place"):
                self._describe(self.at[root], start, root)

    def remember(self, referent: Referent, word: int, *, by_anaphor: bool = False) -> None:
        self.at[word] = referent
        referent.mention(self.parse, word, by_anaphor=by_anaphor)
        for group in (referent.kind, "person" if referent.kind == "person" else "thing"):
            self._recent[group].pop(referent, None)
            self._recent[group][referent] = None
        if (
            referent.kind == "organization"
            and referent.has_spoken
            and referent.topic == referent.sentence
        ):
            self.source = referent
        if referent.kind == "person" and referent.name is not None:
            rival = self.protagonists.get(referent.gender)
            if rival is None or referent.mentions > rival.mentions:
                self.protagonists[referent.gender] = referent

    def latest(self, group: str, context: Context) -> Iterator[Referent]:
        latest = islice(reversed(self._recent[group]), MAX_RECENT)
        return (referent for referent in latest if referent not in context.excluded)

    def context(self, word: int) -> Context:
        return Context(self.parse, self.quotations, self.at, word)

    def link(self, start: int, word: int, kind: AnaphorKind, choice: Choice | None) -> bool:
        if choice is None or choice[1] < THRESHOLD or choice[0].name is None:
            return False
        referent, score = choice
        assert referent.name is not None
        # A doubtful link makes the next one look surer than it is.
        referent.certainty = min(score * (1 + referent.certainty) / 2, MAX_SCORE)
        link = Link(start, word + 1, kind, referent, referent.name, round(referent.certainty, 3))
        self.links[word] = link
        return True

    def _add_entity(self, mentions: Sequence[Span]) -> None:
        texts = list(map(span_text, mentions))
        are_names = [
            bool(s.label) and not is_anaphoric(t) for s, t in zip(mentions, texts, strict=True)
        ]
        names = list(compress(mentions, are_names))
        referent = Referent(kind_of(names[0].label_), names[0]) if names else Referent("other")
        self.referents.append(referent)
        if not names and len(mentions) == 1:
            return
        for span, text, is_name in zip(mentions, texts, are_names, strict=True):
            start, end = self.parse.place(span)
            if is_name:
                self.named.update(range(start, end))
                name = read_name(text, span.label_)
                referent.learn_name(name)
                referent.is_country |= referent.kind == "place" and bool(country_of(name))
            if start < end and referent.kind != "value":
                root = self.parse.root(start, end)
                self.at[root] = referent
                self.mentions[root] = start, end, span if is_name else None

    def _describe(self, referent: Referent, start: int, root: int) -> None:
        words = self.parse.words
        for noun in describing_nouns(self.parse, start, root):
            if noun not in self.named and referent.may_be(words[noun]):
                referent.learn_noun(words[noun])
                self.describing.add(noun)
                self.nouns.setdefault(root, []).append(noun)
                self.at[noun] = referent
