"""Filling the templates."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup
from spacy.tokens import Doc, Span

from ..annotations import get_info
from ..export.xml import printable
from ..facts.status import STATUSES
from ..tables import check_merge, open_tables
from .arcs import rounded
from .compare import compare
from .figure import lay_out
from .index import FactIndex, Side
from .scene import STATUS_WORDS, Scene

MAX_CHARACTERS = 2_000_000
WIDTH = 1200
HUES = (212, 28, 150, 280, 48, 185, 335, 95, 245, 8, 125, 305)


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
    aliases: str | Path | None = None,
) -> str:
    """Draw Docs or sentences as one self-contained HTML page, or with `svg` one as an image.

    Each is shown beside the Doc in `gold` that has the same text. Lines wrap at `width` pixels.
    `merge` and `aliases` are those of `spacy_depre.export.export`. Without a `title`, the page is
    named after its first document. Jupyter displays the string that is returned.
    """
    check_merge(merge)
    if width is not None and not 300 <= width <= 100_000:
        raise ValueError(f"The width is {width}. Give 300 to 100,000 pixels.")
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
        (figure,) = lay_out(scenes[0], width or WIDTH)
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


def draw_page(
    scenes: Sequence[Sequence[Scene]], sides: Sequence[Side], title: str, width: int | None = None
) -> Page:
    """Each document has a scene for each of the `sides`."""
    rows = [lay_out(own, width or WIDTH // len(sides)) for own in scenes]
    docs, hues = [own[-1].region.doc for own in scenes], _hues(scenes)
    names = [_name(doc, sides[-1].positions[doc]) for doc in docs]
    index = FactIndex(list(zip(names, scenes, strict=True)), sides)
    labels = {finding["label"] for finding in index.findings}
    statuses = {finding["status"] for finding in index.findings}
    data = index.data() | {
        "hues": [(printable(name), hue) for name, hue in hues.items()],
        "statusWords": STATUS_WORDS,
    }
    if sides[-1].leading:
        data["totals"] = {name: sides[-1].tables.count(name) for name in ("facts", "documents")}
    template = _templates().get_template("page.html.jinja")
    page = Page(
        template.render(
            title=title,
            documents=list(zip(names, rows, strict=True)),
            labels=sorted(labels, key=lambda label: (label.casefold(), label)),
            statuses=[each for each in STATUSES if each in statuses]
            if statuses - {"stated"}
            else [],
            compared=len(sides) > 1,
            numbers=index.numbers,
            data=data,
            hues=hues,
        )
    )
    page.heading = title
    page.height = min(round(sum(row[0].height + 70 for row in rows) + 480), 720)
    return page


def _hues(scenes: Sequence[Sequence[Scene]]) -> dict[str, int]:
    types = Counter(chip.label for own in scenes for scene in own for chip in scene.chips)
    return {label: HUES[i % len(HUES)] for i, (label, _) in enumerate(types.most_common())}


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
    environment.filters["id"] = id
    environment.globals["verbatim"] = lambda name: Markup(loader.get_source(environment, name)[0])
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment
