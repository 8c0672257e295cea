"""PubTator: a title, an abstract, mentions with ids, and relations between those ids."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...inputs.file import InputFile
from ..draft import Draft, RelationDraft, SpanDraft
from ..options import ReaderContext

PASSAGE = re.compile(r"^([^\s|]+)\|([ta])\|(.*)$", re.MULTILINE)

Row = tuple[str, list[str]]

NO_ID = {"", "-", "-1", "None"}
SYMMETRIC = {
    # BioRED's.
    *("Association", "Bind", "Comparison", "Conversion", "Cotreatment", "Drug_Interaction"),
    *("Negative_Correlation", "Positive_Correlation"),
    # PubTator3's names for the same.
    *("associate", "compare", "cotreat", "drug_interact", "interact"),
    *("negative_correlate", "positive_correlate"),
}


@dataclass
class PubtatorArticle:
    place: str
    id: str
    passages: dict[str, str] = field(default_factory=dict)
    mentions: list[Row] = field(default_factory=list)
    relations: list[Row] = field(default_factory=list)


def recognizes(source: InputFile) -> bool:
    return bool(re.search(r"\A\s*[^\s|{]+\|t\||^\d+\|a\|.*\n+\d+\t\d+\t", source.opening, re.M))


def read(source: InputFile, context: ReaderContext) -> Iterator[Draft]:
    article = None
    for place, line in source.lines():
        name, *row = (cell.strip() for cell in line.strip().split("\t"))
        if match := PASSAGE.match(line):
            if not article or match[1] != article.id or match[2] in article.passages:
                if article:
                    yield _draft(article)
                article = PubtatorArticle(place, match[1])
            article.passages[match[2]] = match[3]
        elif not article or len(row) < 3 or (row[0].isdecimal() and not _is_mention(row)):
            raise ValueError(
                f"{place}: expected `id|t|title`, `id|a|abstract`, or after them a mention or a "
                f"relation with tabs between its columns, not {line[:80]!r}. Correct the line."
            )
        elif name != article.id:
            detail = f"It is for article {name}, but follows {article.id}. Move it to its article."
            context.report.lose("reference to a missing id", place, detail)
        else:
            (article.mentions if _is_mention(row) else article.relations).append((place, row))
    if article:
        yield _draft(article)


def _is_mention(row: list[str]) -> bool:
    return len(row) >= 4 and all(re.fullmatch(r"-?\d+", cell) for cell in row[:2])


def _draft(article: PubtatorArticle) -> Draft:
    title, abstract = article.passages.get("t", ""), article.passages.get("a")
    text = f"{title} {abstract}" if abstract else title
    draft = Draft(article.place, text, article.id, starts=[len(title)])
    for place, (start, end, words, label, *rest) in article.mentions:
        draft.add(SpanDraft(int(start), int(end), label, rest[:1] or [""], words, place=place))
    relations = []
    for place, (label, head, tail, *rest) in article.relations:
        fields = {"attrs": {"novelty": rest[0]}} if rest else {}
        relations.append(RelationDraft(label, (head, tail), fields=fields, place=place))
    link_entities(draft, relations)
    return draft


def link_entities(draft: Draft, relations: Sequence[RelationDraft]) -> None:
    """Split the composite ids of the draft's spans, and add `relations` between entities."""
    named = {str(entity) for relation in relations for entity in relation.args}
    types: dict[str, str | None] = {}
    for _, span in draft.spans:
        span.kb_ids = ids = _ids(span.kb_ids[0] or "", span.label or "", named)
        types.update(dict.fromkeys(ids, span.label))
    for relation in relations:
        head, tail = (_known(str(entity), types) for entity in relation.args)
        if relation.label == "CID" and (types.get(head), types.get(tail)) == (
            "Disease",
            "Chemical",
        ):
            head, tail = tail, head
        if relation.label in SYMMETRIC:
            draft.symmetric.add(relation.label)
        relation.args, relation.by_entity = (head, tail), True
        draft.relations.append(relation)


def _ids(joined: str, label: str, named: set[str]) -> list[str]:
    """Split composite ids. A variant's one id has bars in it, as in `p|SUB|V|600|E`."""
    is_variant = re.search("variant|mutation|snp", label, re.IGNORECASE)
    ids: list[str] = []
    for part in [joined] if joined in named else map(str.strip, joined.split(",")):
        ids += [part] if is_variant or part in named else map(str.strip, re.split("[|;]", part))
    return [entity for entity in dict.fromkeys(ids) if entity not in NO_ID] or [""]


def _known(entity: str, types: dict[str, str | None]) -> str:
    """PubTator3 writes `Type|id`, and for a variant only some of the id's parts."""
    if entity in types:
        return entity
    bare = re.sub(r"^[A-Z][A-Za-z]+\|", "", entity)
    if bare in types:
        return bare
    parts = set(bare.split(";"))
    return next((known for known in types if known and parts <= set(known.split(";"))), entity)
