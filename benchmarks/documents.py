"""Whether the same articles give the same facts as text, PDF, DOCX, HTML and e-mail.

python -m benchmarks.documents MODEL assets/corpora/spouse/brat_spouse.zip corpus/documents

The files are left in the folder, and used again. Chromium prints the PDFs.
"""

import random
import re
import shutil
import textwrap
import zipfile
from email.message import EmailMessage
from html import escape
from pathlib import Path

import docx
import spacy
import typer
from playwright.sync_api import sync_playwright

import spacy_depre
from spacy_depre.annotations.clean_text import clean_text
from spacy_depre.inputs.documents import DocumentSource

KINDS = ["txt", "pdf", "columns.pdf", "docx", "html", "eml"]
# The site and its people are fictional. A fact about them is one that should have been left out.
OWNER = "Ida Brenn, the chief executive of Tarnow Media, lives in Oslo."
PAGE = f"""<!doctype html><meta charset="utf-8"><title>{{0}} | Daily Tarnow</title>
<style>@media print {{{{ header, nav, aside, footer, .cookies {{{{ display: none }}}} }}}}</style>
<script>const about = "{OWNER}"</script><header>Daily Tarnow</header>
<nav><a href="/">Home</a> <a href="/world">World</a></nav><div class="cookies">{OWNER}</div>
<div class="story"><h1>{{0}}</h1>{{1}}</div><aside>{OWNER}</aside><footer>{OWNER}</footer>"""
# The corpus has runs of spaces where its paragraphs ended, and some inside sentences.
PARAGRAPH = re.compile(r"\s{2,}+(?![a-z])")
COLUMNS = (
    ".story { columns: 2; text-align: justify; font-size: 20px } p { margin: 0; text-indent: 1em }"
)


def articles(corpus: Path, count: int, seed: int) -> list[list[str]]:
    """Each as a headline, made of its first words, and paragraphs."""
    with zipfile.ZipFile(corpus) as zipped:
        names = [name for name in zipped.namelist() if re.match(r"spouse/train/.*\.txt", name)]
        texts = [zipped.read(n).decode() for n in random.Random(seed).sample(sorted(names), count)]
    found = [[" ".join(p.split()) for p in PARAGRAPH.split(text.strip())] for text in texts]
    return [[" ".join(paragraphs[0].split()[:8]), *paragraphs] for paragraphs in found]


def write_all(found: list[list[str]], folder: Path) -> None:
    for kind in KINDS:
        (folder / kind).mkdir(parents=True)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for number, (headline, *paragraphs) in enumerate(found):
            path = {kind: folder / kind / f"{number:04}.{kind}" for kind in KINDS}
            path["txt"].write_text("\n\n".join([headline, *paragraphs]), "utf-8")
            html = PAGE.format(escape(headline), "".join(f"<p>{escape(p)}" for p in paragraphs))
            path["html"].write_text(html, "utf-8")
            tab.set_content(html)
            margin = dict.fromkeys(["top", "bottom", "left", "right"], "2.5cm")
            tab.pdf(path=path["pdf"], margin=margin, display_header_footer=True)
            tab.add_style_tag(content=COLUMNS)
            tab.pdf(path=path["columns.pdf"], margin=margin, display_header_footer=True)
            write_word(headline, paragraphs, path["docx"])
            write_mail(headline, paragraphs, path["eml"])


def write_word(headline: str, paragraphs: list[str], path: Path) -> None:
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = OWNER
    document.add_heading(headline)
    for paragraph in paragraphs:
        document.add_paragraph(paragraph)
    document.save(str(path))


def write_mail(headline: str, paragraphs: list[str], path: Path) -> None:
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Ida Brenn <ida@example.org>", headline
    body = "\n\n".join(textwrap.fill(paragraph, 72) for paragraph in paragraphs)
    mail.set_content(body, cte="quoted-printable")
    path.write_bytes(bytes(mail))


def facts(nlp: spacy.Language, folder: Path) -> set[tuple]:
    texts = (item.record()["text"] for item in DocumentSource([folder]).items())
    return {
        (number, relation.label, *(clean_text(span.text) for span in relation.args))
        for number, doc in enumerate(nlp.pipe(texts, batch_size=8))
        for relation in doc._.relations
    }


def main(model: str, corpus: Path, folder: Path, count: int = 100, seed: int = 0) -> None:
    folder /= f"{count}-{seed}"
    if not folder.exists():
        write_all(articles(corpus, count, seed), folder)
    nlp = spacy_depre.load(model)
    plain = facts(nlp, folder / "txt")
    for kind in KINDS[1:]:
        found = facts(nlp, folder / kind)
        same = len(plain & found)
        print(
            f"{kind}: {same} of the text's {len(plain)} facts and {len(found) - same} others, "
            f"so {same / len(plain | found):.1%} are the same"
        )


if __name__ == "__main__":
    typer.run(main)
