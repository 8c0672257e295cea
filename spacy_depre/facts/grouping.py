"""Grouping a Doc's mentions into entities, by ids, clusters, definitions and spelling."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from spacy.tokens import Doc, Span

from ..annotations.clusters import Cluster, get_clusters
from ..annotations.storage import offsets
from ..annotations.tokens import text_of
from .alias_table import AliasTable
from .definitions import Definitions
from .findings import Mention, real_id
from .merging import DisjointSets
from .names import Name, is_anaphoric, read_name
from .short_names import ShortNames, name_in

# How many tokens a mention may have on either side of its head, for coreference to find it.
HEAD_REACH = 8


class Grouping:
    """Mentions, of which two with different ids are never joined.

    It starts with those joined that have the same id, or else the same type and name.
    """

    def __init__(self, doc: Doc, spans: Iterable[Span], table: AliasTable | None = None) -> None:
        self.doc, self.text, self.table = doc, text_of(doc), table
        self.spans: list[Span] = []
        self.mentions: list[Mention] = []
        self.sets: DisjointSets[int] = DisjointSets()
        self.at: dict[tuple[int, int], list[int]] = defaultdict(list)
        self.ids: dict[int, str] = {}
        self.given_names: dict[int, str] = {}
        self.by_id: dict[str, int] = {}
        for span in sorted(spans, key=offsets):
            self._add(span)
        # Spans that a cluster adds come after these, and are not in text order.
        self.given = len(self.spans)
        self.names = {
            number: name_in(self.text, mention)
            for number, mention in enumerate(self.mentions)
            if not is_anaphoric(mention.text)
        }
        namesakes = defaultdict(list)
        for number, name in self.names.items():
            namesakes[self.mentions[number].type, _spelling(name)].append(number)
        for numbers in namesakes.values():
            if len(numbers) > 1:
                self._join_all(numbers)
        # The first mention of each name stands for the others.
        self.namesakes = {numbers[0]: numbers for numbers in namesakes.values()}

    def take_clusters(self, clusters: Iterable[Cluster]) -> None:
        for cluster in clusters:
            numbers = [self._find(span) for span in cluster.mentions]
            self._join_all(numbers)
            if numbers:
                self._identify(numbers[0], cluster.id, cluster.name)

    def join_aliases(self) -> None:
        self._join_definitions()
        short_names = ShortNames(self.text, self.mentions, self.names, self.namesakes)
        for short, longer in short_names:
            roots = set(map(self.sets.root, longer))
            # A surname that the user's table gives to someone says nothing about a full name.
            is_taken = (
                self.names[short].kind == "person" and self.sets.root(short) in self.given_names
            )
            if len(roots) == 1 and not is_taken:
                self._join(roots.pop(), short)

    def clusters(self) -> list[Cluster]:
        """Every entity in text order, even those with one mention."""
        groups: dict[int, dict[tuple[int, int], Span]] = defaultdict(dict)
        for number in sorted(range(len(self.spans)), key=lambda n: self.mentions[n][:2]):
            groups[self.sets.root(number)].setdefault(self.mentions[number][:2], self.spans[number])
        return [
            Cluster(tuple(spans.values()), self.ids.get(root, ""), self.given_names.get(root, ""))
            for root, spans in groups.items()
        ]

    def _add(self, span: Span) -> int:
        number, mention = len(self.spans), Mention.of(span, self.text)
        self.spans.append(span)
        self.mentions.append(mention)
        self.at[mention.start, mention.end].append(number)
        entry = self.table.find(mention.text) if self.table else None
        own_id = real_id(mention.kb_id) or span.id_
        if entry and (not own_id or entry.id in ("", own_id)):
            self._identify(number, own_id or entry.id, entry.name)
        elif own_id:
            self._identify(number, own_id, "")
        return number

    def _identify(self, number: int, id_: str, name: str) -> None:
        root = self.sets.root(number)
        for key, value, known in (("id", id_, self.ids), ("name", name, self.given_names)):
            if value and known.setdefault(root, value) == value:
                self._join(self.by_id.setdefault(f"{key} {value}", number), number)
                root = self.sets.root(number)

    def _find(self, span: Span) -> int:
        """The mention that a cluster's span means. One that is none, like a pronoun, is added."""
        if numbers := self.at.get(offsets(span)):
            return next((n for n in numbers if self.mentions[n].kb_id == span.kb_id_), numbers[0])
        # Coreference marks whole phrases, or only their heads: "the Dutch firm Orvane", "Brenn".
        head = (span.root if span[0].dep else span[-1]).i
        for start in range(max(head - HEAD_REACH, 0), head + 1):
            for end in range(head + 1, head + HEAD_REACH + 2):
                numbers = self.at.get(offsets(self.doc[start:end]))
                if numbers and self.mentions[numbers[0]].type:
                    return numbers[0]
        return self._add(span)

    def _join(self, first: int, second: int) -> None:
        first, second = self.sets.root(first), self.sets.root(second)
        if first != second and self._agree((first, second)):
            self.sets.join(first, second)
            for known in (self.ids, self.given_names):
                if second in known:
                    known[first] = known.pop(second)

    def _agree(self, roots: Sequence[int]) -> bool:
        return all(
            len({known[root] for root in roots if root in known}) <= 1
            for known in (self.ids, self.given_names)
        )

    def _join_all(self, numbers: Sequence[int]) -> None:
        """If they hold several ids, the mentions without one cannot be given to any."""
        roots = list(dict.fromkeys(map(self.sets.root, numbers)))
        if len(roots) > 1 and not self._agree(roots):
            roots = [r for r in roots if r not in self.ids and r not in self.given_names]
        for root in roots[1:]:
            self._join(roots[0], root)

    def _join_definitions(self) -> None:
        meanings: dict[tuple[str, ...], set[int]] = defaultdict(set)
        pairs = list(Definitions(self.text, self.mentions[: self.given]))
        for first, second in pairs:
            if second in self.names:
                meanings[self.names[second].words].add(first)
        # An alias that the text gives to two entities belongs to neither.
        shared = {words for words, owners in meanings.items() if not self._one_entity(owners)}
        for first, second in pairs:
            if second not in self.names or self.names[second].words not in shared:
                self._join(first, second)
        # A recogniser seldom gives an abbreviation the same type each time.
        defined = {self.names[n].words: n for pair in pairs for n in pair if n in self.names}
        for number in self.namesakes:
            name = self.names[number]
            if name.is_acronym and name.words in defined:
                self._join(defined[name.words], number)
        # "Orvane Ltd (the "Company")" says what that word means in the rest of the document.
        terms = defaultdict(set)
        for first, second in pairs:
            if second not in self.names:
                terms[read_name(self.mentions[second].text, "").words].add(first)
        owners = {words: min(own) for words, own in terms.items() if self._one_entity(own)}
        for number, mention in enumerate(self.mentions if owners else ()):
            owner = owners.get(read_name(mention.text, "").words)
            if number not in self.names and owner is not None:
                self._join(owner, number)

    def _one_entity(self, numbers: Iterable[int]) -> bool:
        return len(set(map(self.sets.root, numbers))) == 1


def _spelling(name: Name) -> tuple[str, ...]:
    """BlueFjord is Blue Fjord, but Ann Eastman is not Anne Astman, nor Well 1 2 Well 12."""
    letters = "".join(name.words)
    is_word = name.kind != "person" and letters.isalpha()
    return (letters,) if is_word else name.words


def group_aliases(doc: Doc, mentions: list[Span]) -> list[list[Span]]:
    """MrGCN's entities: the Doc's clusters, or else those that `alias_resolver` would find."""
    grouping, clusters = Grouping(doc, mentions), get_clusters(doc)
    if clusters is None:
        grouping.join_aliases()
    else:
        grouping.take_clusters(clusters)
    own = {id(span) for span in mentions}
    entities = ([s for s in cluster.mentions if id(s) in own] for cluster in grouping.clusters())
    return sorted(filter(None, entities), key=lambda spans: offsets(spans[0]))
