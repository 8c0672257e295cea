"""Filling the templates."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import chain, cycle, islice
from typing import Any

import jinja2
from markupsafe import Markup
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..annotations import get_info
from ..annotations.restore import restore
from ..annotations.schema import Record
from ..export.xml import printable
from ..facts.status import STATUSES
from ..tables import Aliases, check_merge, open_tables
from .arcs import rounded
from .compare import compare
from .figure import lay_out
from .index import FactIndex, Side, rank_findings
from .scene import STATUS_WORDS, Scene

MAX_CHARACTERS = 2_000_000
# The leading facts that a page lists, whether or not it draws their documents.
LEADING = "place <= 2000"
# Lines fit a window of 1,024 pixels unscaled, also with the gold data beside them.
WIDTH, PICTURE_WIDTH = 900, 1200
HUES = (212, 28, 150, 280, 48, 185, 335, 95, 245, 8, 125, 305)
USUAL_HUES = {"ORG": 212, "PERSON": 28, "GPE": 150, "DATE": 48, "MONEY": 95}


class Page(str):
    """An HTML page, which Jupyter shows in a frame of its own."""

    heading = ""
    height = 600

    def _repr_html_(self) -> str:
        return _templates().get_template("frame.html.jinja").render(page=self)


class Picture(str):
    """An SVG image, which Jupyter shows."""

    def _repr_svg_(self) -> str:
        return str(self)


def render(
    docs: Doc | Span | Iterable[Doc | Span],
    *,
    gold: Doc | Iterable[Doc] | None = None,
    svg: bool = False,
    title: str | None = None,
    width: int | None = None,
    merge: str = "id",
    aliases: Aliases = None,
) -> str:
    """Draw Docs or sentences as one self-contained HTML page, or with `svg` one as an image.

    Each is shown beside the Doc in `gold` that has the same text. Lines wrap at `width` pixels.
    `merge` and `aliases` are those of `spacy_depre.export.export`. Without a `title`, the page is
    named after its first document. Jupyter displays the string that is returned.
    """
    check_merge(merge)
    _check_width(width)
    regions = list(islice(_regions(docs), 2 if svg else None))
    if svg and (len(regions) != 1 or gold is not None):
        raise ValueError(
            "An SVG shows one document or sentence, without gold. Choose one with --doc and "
            "--sentence, or write an HTML page."
        )
    if gold is None:
        scenes = [[Scene(region)] for region in regions]
    else:
        scenes = list(_beside(regions, [gold] if isinstance(gold, Doc) else gold))
    title = _title(regions, compared=gold is not None) if title is None else title
    if svg:
        (figure,) = lay_out(scenes[0], width or PICTURE_WIDTH)
        picture = _templates().get_template("picture.svg.jinja")
        return Picture(picture.render(figure=figure, hues=_hues(scenes), title=title))
    with ExitStack() as stack:
        # Each side is named apart, so that the gold aliases merge none of the predictions.
        sides = []
        for side in range(1 if gold is None else 2):
            own = dict.fromkeys(pair[side].region.doc for pair in scenes)
            tables = stack.enter_context(open_tables(own, merge=merge, aliases=aliases))
            sides.append(Side(tables, {doc: position for position, doc in enumerate(own, 1)}))
        return draw_page(scenes, sides, title, width)


def render_collection(
    results: Iterable[Doc | Record],
    limit: int,
    title: str,
    *,
    width: int | None = None,
    merge: str = "id",
    aliases: Aliases = None,
) -> tuple[Page, int]:
    """A page of the leading facts of all `results` that draws the first few, and their number."""
    _check_width(width)
    results, vocab = iter(results), Vocab()
    first = islice(results, limit)
    regions = list(_regions(d if isinstance(d, Doc) else restore(vocab, d) for d in first))
    positions = {region.doc: position for position, region in enumerate(regions, 1)}
    with open_tables(chain(positions, results), merge=merge, aliases=aliases) as tables:
        side = Side(tables, positions, LEADING)
        page = draw_page([[Scene(region)] for region in regions], [side], title, width)
        return page, tables.count("documents")


def draw_page(
    scenes: Sequence[Sequence[Scene]],
    sides: Sequence[Side],
    title: str,
    width: int | None = None,
    *,
    precision: Mapping[str, Any] | None = None,
) -> Page:
    """Each document has a scene for each of the `sides`. `precision` is that of precision.json."""
    if sides[-1].leading:
        rank_findings(sides[-1].tables, sides[-1].leading)
    data = page_data(scenes, sides, width or WIDTH // len(sides))
    statuses = {finding["status"] for finding in data["findings"]}
    labels = {finding["label"] for finding in data["findings"]}
    template = _templates().get_template("page.html.jinja")
    page = Page(
        template.render(
            title=title,
            drawn=Markup(data.pop("drawn")),
            labels=sorted(labels, key=lambda label: (label.casefold(), label)),
            statuses=[each for each in STATUSES if each in statuses],
            compared=len(sides) > 1,
            data=data,
            precision=precision if precision and precision["interval"] else None,
            nonce="",
        )
    )
    page.heading, page.height = title, min(round(data["height"] + 480), 720)
    return page


def draw_app(title: str, nonce: str, labels: Sequence[str], statuses: Sequence[str]) -> str:
    """The same page with the app's parts. It is empty until its scripts ask for the data."""
    empty: dict[str, Any] = dict.fromkeys(("documents", "entities", "facts", "findings"), ())
    template = _templates().get_template("page.html.jinja")
    return template.render(
        title=title,
        drawn="",
        labels=labels,
        statuses=statuses,
        compared=False,
        data=empty | {"statusWords": STATUS_WORDS, "hues": [*USUAL_HUES.items()]},
        precision=None,
        nonce=nonce,
    )


def page_data(
    scenes: Sequence[Sequence[Scene]], sides: Sequence[Side], width: int
) -> dict[str, Any]:
    """All that the page's scripts show. `drawn` is the HTML of the documents."""
    rows = [lay_out(own, width) for own in scenes]
    docs = [own[-1].region.doc for own in scenes]
    names = [_name(doc, sides[-1].positions[doc]) for doc in docs]
    index = FactIndex(list(zip(names, scenes, strict=True)), sides)
    hues = _hues(scenes, (entity["type"] for entity in index.entities))
    template = _templates().get_template("documents.html.jinja")
    documents, compared = list(zip(names, rows, strict=True)), len(sides) > 1
    data = index.data() | {
        "hues": [(printable(name), hue) for name, hue in hues.items()],
        "statusWords": STATUS_WORDS,
        "height": sum(row[0].height + 70 for row in rows),
        "drawn": template.render(
            documents=documents, compared=compared, numbers=index.numbers, hues=hues
        ),
    }
    if sides[-1].leading:
        data["totals"] = {name: sides[-1].tables.count(name) for name in ("facts", "documents")}
    return data


def _check_width(width: int | None) -> None:
    if width is not None and not 300 <= width <= 100_000:
        raise ValueError(f"The width is {width}. Give 300 to 100,000 pixels.")


def _hues(scenes: Sequence[Sequence[Scene]], more: Iterable[str] = ()) -> dict[str, int]:
    """The usual types always have the same colour, and others take turns, the commonest first."""
    types = Counter(chip.label for own in scenes for scene in own for chip in scene.chips)
    labels = dict.fromkeys([*(label for label, _ in types.most_common()), *more])
    usual = {label: hue for label, hue in USUAL_HUES.items() if label in labels}
    free = cycle(hue for hue in HUES if hue not in usual.values())
    return {label: usual.get(label) or next(free) for label in labels}


def _name(doc: Doc, position: int) -> str:
    doc_id = get_info(doc).id
    return str(position if doc_id is None else doc_id)


def _title(regions: list[Span], *, compared: bool) -> str:
    """The first document's id or opening words, and how many follow."""
    if not regions:
        return "No documents"
    doc_id, text = get_info(regions[0].doc).id, " ".join(regions[0].text[:200].split())
    named = doc_id is not None and len(regions[0]) == len(regions[0].doc)
    first = str(doc_id) if named else f"“{text[:48]}{'…' * (len(text) > 48)}”"
    more = f" and {len(regions) - 1:,} more" if len(regions) > 1 else ""
    return first + more + (", against gold" if compared else "")


def _regions(docs: Doc | Span | Iterable[Doc | Span]) -> Iterator[Span]:
    characters = 0
    for doc in [docs] if isinstance(docs, Doc | Span) else docs:
        if not isinstance(doc, Doc | Span):
            raise TypeError(
                f"Expected Docs or Spans, not a {type(doc).__name__}. Pass `nlp(text)`."
            )
        characters += len(doc.text)
        if characters > MAX_CHARACTERS:
            raise ValueError(
                f"A page holds up to {MAX_CHARACTERS:,} characters of text. Draw fewer documents, "
                f"as with --limit."
            )
        yield doc[:] if isinstance(doc, Doc) else doc


def _beside(regions: list[Span], gold: Iterable[Doc]) -> Iterator[list[Scene]]:
    """Copies of one text are paired in order, and the last gold one serves for any more."""
    texts = [region.doc.text for region in regions]
    wanted, answers = Counter(texts), defaultdict[str, deque[Doc]](deque)
    for doc in gold:
        if wanted[text := doc.text]:
            answers[text].append(doc)
            wanted[text] -= 1
    for region, text in zip(regions, texts, strict=True):
        if not answers[text]:
            raise ValueError(
                f"No gold document has the text that starts {text[:60]!r}. Give the gold "
                f"annotations of the same texts."
            )
        doc = answers[text].popleft() if len(answers[text]) > 1 else answers[text][0]
        part = doc.char_span(region.start_char, region.end_char, alignment_mode="expand")
        wanted_side, found_side = compare(doc, region.doc)
        yield [Scene(doc[:] if part is None else part, wanted_side), Scene(region, found_side)]


def _finalize(value: Any) -> Any:
    if isinstance(value, float):
        return f"{value:.1f}".removesuffix(".0")
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader(__package__)
    environment = jinja2.Environment(
        loader=loader,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["rounded"] = rounded
    environment.filters["score"] = lambda score: f"{score:.2f}"
    environment.filters["percent"] = lambda share: f"{share:.0%}"
    environment.filters["id"] = id
    environment.globals["verbatim"] = lambda name: Markup(loader.get_source(environment, name)[0])
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
