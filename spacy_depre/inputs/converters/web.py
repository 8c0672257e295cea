"""Web pages, without what surrounds their content.

Only what the markup shows to be surroundings is left out. A library that guesses at the main
article also loses some of its headings and paragraphs, and says nothing.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import chardet
from lxml import etree

from .part import (
    MAX_MARKUP_BYTES,
    Converted,
    damaged,
    iso_date,
    join_blocks,
    one_line,
    tidy_lines,
    too_large,
)

BLOCKS = frozenset(
    """address article aside blockquote body caption center dd details div dl dt fieldset figcaption
    figure footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol p pre section summary table
    td th tr ul""".split()  # noqa: SIM905
)
NOT_SHOWN = frozenset(
    """audio button canvas del iframe noscript object rp rt script select style svg template
    textarea title video""".split()  # noqa: SIM905
)
SURROUNDINGS = frozenset(["aside", "dialog", "footer", "menu", "nav"])
ROLES = frozenset(["banner", "complementary", "contentinfo", "dialog", "navigation", "search"])
# A list, or a run of other blocks, is a menu if links make up more than this share of its text.
LINKS = 0.8

_NAMES = re.compile(
    r"(?<![a-z])(?:ads?|advert\w*|breadcrumbs?|comments?|consent|cookies?|footer|masthead|menu"
    r"|nav|nav(?:bar|box|footer|header|igation)|newsletter|pagination|promo|related|share|sharing"
    r"|sidebar|social|sphinxsidebar|subscribe|toc|headerlink|editsection|sr-only)(?![a-z])"
)
_AS_BROWSERS = {"ascii": "utf-8", "iso-8859-1": "cp1252"}
_HIDDEN = re.compile(r"(?i)display\s*:\s*none|visibility\s*:\s*hidden")
_SPACES = re.compile(r"\s+")
_NOTE_MARK = re.compile(r"\s*\[?\s*\w{1,3}\s*\]?\s*")
_PUBLISHED = re.compile(r'"datePublished"\s*:\s*"([^"]*)"')
_DATE_NAMES = re.compile(r"(?i)publi(sh|cation)|pubdate|^(dc\.|dcterms\.)?(date|issued|created)$")


class Block(NamedTuple):
    text: str
    is_link: bool


def read(data: bytes) -> Converted:
    if len(data) > MAX_MARKUP_BYTES:
        raise ValueError(too_large(MAX_MARKUP_BYTES))
    page = _parse(decode(data))
    title, date = _title(page), _date(page)
    has_scripts = page.find(".//script") is not None
    _remove_hidden(page)
    _remove_surroundings(page)
    heading = next((_words(each) for each in page.iter("h1")), "")
    text = join_blocks(_without_menus(list(_blocks(page))))
    if not text and has_scripts:
        raise ValueError(
            "It has no text until its scripts run. Open it in a browser, and save it from there."
        )
    # A page's title often adds the site's name to its heading.
    is_longer = heading and title.startswith(heading)
    return Converted(text, {"title": heading if is_longer or not title else title, "date": date})


def all_text(html: str) -> str:
    page = _parse(html)
    _remove_hidden(page)
    return join_blocks(block.text for block in _blocks(page))


def decode(data: bytes, declared: str = "") -> str:
    """chardet heeds what a page declares. An e-mail declares it outside the bytes."""
    if declared:
        with suppress(LookupError, UnicodeError):
            return data.decode(_AS_BROWSERS.get(declared, declared))
    if (encoding := chardet.detect(data)["encoding"]) is None:
        raise ValueError("It is damaged: its bytes are not text. Fetch it again.")
    return data.decode(_AS_BROWSERS.get(encoding.lower(), encoding), "replace")


def _parse(html: str) -> Any:
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    # A browser reads on after these, and the parser does not.
    html = re.sub(r"(?i)</(?:html|body)\s*>", "", html)
    with damaged("web page"):
        page = etree.fromstring(html.encode(errors="replace") or b" ", parser)
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise ValueError("Its elements are nested too deeply. Save it as text.")
    return etree.Element("html") if page is None else page


def _title(page: Any) -> str:
    titles = page.xpath("//meta[@property='og:title']/@content | //head/title/text()")
    return one_line(min(titles, key=len, default=""))


def _date(page: Any) -> str:
    stamps = [
        meta.get("content", "")
        for meta in page.iter("meta")
        if any(_DATE_NAMES.search(meta.get(key, "")) for key in ("property", "name", "itemprop"))
    ]
    for script in page.xpath("//script[@type='application/ld+json']/text()"):
        stamps += _PUBLISHED.findall(script)
    stamps += page.xpath("//article//time/@datetime") or page.xpath("//time/@datetime")
    return next(filter(None, map(iso_date, stamps)), "")


def _remove_hidden(page: Any) -> None:
    """A footnote's mark goes too, since it would become a part of the word before it."""
    for element in list(page.iterdescendants()):
        is_hidden = element.get("hidden") is not None or _HIDDEN.search(element.get("style", ""))
        is_mark = (
            element.tag == "sup"
            and (element.find("a") is not None or element.getparent().tag == "a")
            and _NOTE_MARK.fullmatch(_words(element))
        )
        # Some pages hide all until their scripts have run.
        if element.tag in NOT_SHOWN or is_mark or is_hidden and element.tag != "body":
            element.clear(keep_tail=True)


def _remove_surroundings(page: Any) -> None:
    """Pages give names such as "has-sidebar" to what holds their content, so that is spared."""
    sizes = _prose_sizes(page)
    content: set[Any] = set()
    for element in page.xpath("//main | //*[@role='main' or @itemprop='articleBody']"):
        content.update([element, *element.iterancestors()])
    for element in list(page.iterdescendants()):
        if element in content or element.tag == "body":
            continue
        is_marked = element.tag in SURROUNDINGS or element.get("role") in ROLES
        if element.tag == "header" and element.find(".//h1") is None:
            is_marked = next(element.iterancestors("article", "main", "section"), None) is None
        if is_marked and "footnote" not in element.get("class", ""):
            goes = sizes[element] < sizes[page] or element.tag == "nav"
        else:
            goes = sizes[element] < sizes[page] / 2 and _has_name_of_surroundings(element)
            goes = goes and element.find(".//h1") is None
        if goes:
            element.clear(keep_tail=True)


def _has_name_of_surroundings(element: Any) -> bool:
    """A section's id is often its heading, such as "related-work"."""
    is_section = element.tag == "section" or "section" in element.get("class", "").split()
    is_named = element.tag in ("div", "ul", "table") and not is_section
    names = f"{element.get('class', '')} {element.get('id', '') if is_named else ''}".lower()
    is_text = element.tag in ("article", "code", "span", "td", "tr") and "sr-only" not in names
    return not is_text and bool(_NAMES.search(names))


def _prose_sizes(page: Any) -> dict[Any, int]:
    """How many characters each element holds outside links."""
    sizes: dict[Any, int] = {}
    for _, element in etree.iterwalk(page):
        inner = sum(sizes[child] + len((child.tail or "").strip()) for child in element)
        sizes[element] = 0 if element.get("href") else inner + len((element.text or "").strip())
    return sizes


def _blocks(page: Any) -> Iterator[Block]:
    pieces: list[str] = []
    linked = in_link = in_pre = 0
    for event, element in etree.iterwalk(page, events=("start", "end")):
        step = 1 if event == "start" else -1
        if element.tag in BLOCKS or element is page:
            text = "".join(pieces)
            text = text.strip("\n").rstrip() if in_pre else tidy_lines(text)
            if text:
                yield Block(text, linked > LINKS * sum(map(str.isalnum, text)))
            pieces, linked = [], 0
        elif element.tag == "br" and event == "start":
            pieces.append("\n")
        in_link += step * (element.tag == "a" and element.get("href") is not None)
        in_pre += step * (element.tag == "pre")
        if text := element.text if event == "start" else element.tail:
            pieces.append(text.replace("\f", "\n") if in_pre else _SPACES.sub(" ", text))
            linked += sum(map(str.isalnum, text)) if in_link else 0


def _without_menus(blocks: list[Block]) -> Iterator[str]:
    """A link that stands alone may be a headline or a name. Several together are a menu."""
    is_link = [False, *(block.is_link for block in blocks), False]
    has_prose = not all(is_link[1:-1])
    for at, block in enumerate(blocks):
        is_row = block.is_link and any(sign in block.text for sign in "|·»›")
        if not (block.is_link and (is_link[at] or is_link[at + 2]) or is_row) or not has_prose:
            yield block.text


def _words(element: Any) -> str:
    return one_line("".join(element.itertext()))
