"""The components `alias_resolver` and `anaphora_resolver`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span

from ..annotations import get_mentions
from ..annotations.anaphors import Anaphor, get_anaphors, set_anaphors
from ..annotations.clusters import Cluster, get_clusters, set_clusters
from ..annotations.finders import entity_finders
from ..annotations.storage import offsets
from .alias_table import AliasRow, AliasTable
from .anaphora.linking import link_anaphors
from .anaphora.pronouns import pronoun_kinds
from .anaphora.relatives import link_relatives
from .grouping import Grouping
from .names import DEMONYM_TYPES, demonyms, kind_of
from .parse import Parse, has_english_parse


class AliasResolver(Pipe):
    """Groups the mentions of `doc.ents` and `doc.spans[spans_key]` into entities."""

    def __init__(
        self,
        name: str,
        *,
        spans_key: str | None,
        aliases: str | Mapping[str, Any] | None,
        clusters_prefix: str | None,
    ) -> None:
        self.name, self.spans_key, self.clusters_prefix = name, spans_key, clusters_prefix
        self.path = Path(aliases) if isinstance(aliases, str) else None
        # Where the file is missing, a saved pipeline brings its own copy of the table.
        self.table: AliasTable | None = None
        if self.path is None:
            self.table = AliasTable.of(aliases or {}, f"{name}: `aliases`")
        elif self.path.exists():
            self.table = AliasTable.read(self.path)

    def __call__(self, doc: Doc) -> Doc:
        grouping = Grouping(doc, _mentions(doc, self.spans_key), self._table())
        grouping.take_clusters([*_given_clusters(doc), *self._coreference(doc)])
        grouping.join_aliases()
        set_clusters(doc, filter(_tells_something, grouping.clusters()))
        return doc

    def to_bytes(self, *, exclude: Sequence[str] = ()) -> bytes:
        return srsly.json_dumps([list(row) for row in self._table().rows]).encode()

    def from_bytes(self, data: bytes, *, exclude: Sequence[str] = ()) -> "AliasResolver":
        if self.table is None:
            self.table = AliasTable(AliasRow(*row) for row in srsly.json_loads(data))
        return self

    def to_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        Path(path, "aliases.json").write_bytes(self.to_bytes())

    def from_disk(self, path: str | Path, *, exclude: Sequence[str] = ()) -> "AliasResolver":
        saved = Path(path, "aliases.json")
        if self.table is None and saved.exists():
            try:
                self.from_bytes(saved.read_bytes())
            except (ValueError, TypeError) as error:
                raise ValueError(f"{saved} is damaged. Copy the pipeline again.") from error
            # An empty copy means that the pipeline was saved without the file that is now named.
            self.table = self.table or None
        return self

    def _table(self) -> AliasTable:
        if self.table is None:
            raise FileNotFoundError(
                f"{self.name}: there is no table of aliases at {self.path}. Correct `aliases`."
            )
        return self.table

    def _coreference(self, doc: Doc) -> Iterator[Cluster]:
        if self.clusters_prefix is None:
            return
        for key in list(doc.spans):
            if key.startswith(self.clusters_prefix):
                yield Cluster(tuple(get_mentions(doc, key)))
        # fastcoref gives character offsets, and coreferee gives the tokens of each mention's head.
        for chain in _extension(doc, "coref_clusters"):
            spans = (
                at if isinstance(at, Span) else doc.char_span(at[0], at[1], alignment_mode="expand")
                for at in chain
                if at is not None
            )
            yield Cluster(tuple(filter(None, spans)))
        for chain in _extension(doc, "coref_chains"):
            heads = (mention.token_indexes for mention in chain)
            yield Cluster(tuple(doc[at[0] : at[0] + 1] for at in heads if len(at) == 1))


class AnaphoraResolver(Pipe):
    """Links pronouns, descriptions, titles and demonyms to the entities that they stand for."""

    def __init__(
        self, nlp: Language, name: str, *, spans_key: str | None, relatives: bool = False
    ) -> None:
        self.name, self.spans_key, self.relatives = name, spans_key, relatives
        self._nlp = nlp

    def __call__(self, doc: Doc) -> Doc:
        if not has_english_parse(doc):
            return doc
        mentions, clusters = _mentions(doc, self.spans_key), _given_clusters(doc)
        clustered = {(span.start, span.end) for cluster in clusters for span in cluster.mentions}
        clusters += [Cluster((s,)) for s in mentions if (s.start, s.end) not in clustered]
        parse, types = Parse(doc), self._types(doc, mentions)
        discourse = link_anaphors(parse, [cluster.mentions for cluster in clusters])
        if self.relatives:
            link_relatives(discourse)

        anaphors, added = list(_demonyms(mentions, types)), defaultdict(list)
        for start, end, kind, referent, antecedent, score in discourse.links.values():
            span = parse.span(start, end, antecedent.label_)
            anaphors.append(Anaphor(span, kind, antecedent, score))
            if kind != "employer" and (span.start, span.end) not in clustered:
                added[referent].append(span)
        for word in discourse.unlinked:
            labels = [types[kind] for kind in pronoun_kinds(parse.words[word]) if kind in types]
            anaphors += [Anaphor(parse.span(word, word + 1, label), "pronoun") for label in labels]
        set_anaphors(doc, anaphors)
        grown = (
            cluster._replace(mentions=tuple(sorted([*cluster.mentions, *added[own]], key=offsets)))
            for cluster, own in zip(clusters, discourse.referents, strict=True)
        )
        set_clusters(doc, sorted(filter(_tells_something, grown), key=_first_offsets))
        return doc

    def _types(self, doc: Doc, mentions: Sequence[Span]) -> dict[str, str]:
        """What the Doc or else the pipeline calls a person, an organisation and a place."""
        labels = {span.label_ for span in mentions}
        if self.spans_key not in doc.spans:
            for name in entity_finders(self._nlp):
                labels.update(getattr(self._nlp.get_pipe(name), "labels", ()))
        # GPE, which countries have, goes before LOC.
        return {kind_of(label): label for label in sorted(labels, reverse=True)}


def _mentions(doc: Doc, spans_key: str | None) -> list[Span]:
    """A Span of `doc.ents` goes first, since it has the entity ruler's id."""
    if not spans_key or spans_key not in doc.spans:
        return list(doc.ents)
    distinct: dict[tuple[Any, ...], Span] = {}
    for span in (*doc.ents, *get_mentions(doc, spans_key)):
        key = (*offsets(span), span.label, span.kb_id)
        if key not in distinct or (span.id and not distinct[key].id):
            distinct[key] = span
    return list(distinct.values())


def _given_clusters(doc: Doc) -> list[Cluster]:
    """The Doc's clusters, without what an earlier run of `anaphora_resolver` added."""
    clusters = get_clusters(doc) or []
    own = {(*offsets(each.span), each.span.label) for each in get_anaphors(doc) if each.antecedent}
    if not own:
        return clusters
    kept = (
        c._replace(mentions=tuple(s for s in c.mentions if (*offsets(s), s.label) not in own))
        for c in clusters
    )
    return [cluster for cluster in kept if cluster.mentions]


def _demonyms(mentions: Sequence[Span], types: Mapping[str, str]) -> Iterator[Anaphor]:
    for span in mentions if "place" in types else ():
        if span.label_ in DEMONYM_TYPES:
            country = demonyms().get(" ".join(span.text.lower().split()))
            if country:
                place = Span(span.doc, span.start, span.end, types["place"])
                yield Anaphor(place, "demonym", name=country)


def _first_offsets(cluster: Cluster) -> tuple[int, int]:
    return offsets(cluster.mentions[0])


def _extension(doc: Doc, name: str) -> Any:
    return (doc._.get(name) or ()) if Doc.has_extension(name) else ()


def _tells_something(cluster: Cluster) -> bool:
    """A lone mention is stored only for a name, or for an id that it does not have itself."""
    first = cluster.mentions[0]
    return len(cluster.mentions) > 1 or bool(cluster.name) or cluster.id not in ("", first.kb_id_)
