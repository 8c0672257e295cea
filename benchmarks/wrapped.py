"""How many of a pipeline's relations stay when its text is typeset, as in a PDF or an e-mail.

python -m benchmarks.wrapped MODEL corpus/scierc-raw/test.spacy
"""

import re
import textwrap
import unicodedata
from functools import partial
from itertools import accumulate
from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc

from spacy_depre.annotations.docbin import read_docs

LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}


def wrap(doc: Doc, columns: int) -> str:
    return textwrap.fill(doc.text, columns, break_long_words=False, break_on_hyphens=False)


def hyphenate(doc: Doc, columns: int) -> str:
    """A word that does not fit is parted at its own hyphen, or else as late as it can be.

    As in print, two letters stay before the hyphen, and three come after it.
    """
    lines = [""]
    for word in doc.text.split():
        room = columns - len(lines[-1])
        places = [m.end() for m in re.finditer(r"\w-(?=\w)", word) if m.end() <= room]
        if "-" not in word:
            inner = re.finditer(r"(?<=[A-Za-z][a-z])(?=[a-z]{3})", word)
            places = [m.end() for m in inner if m.end() < room]
        if len(word) <= room:
            lines[-1] += f"{word} "
        elif places:
            lines[-1] += word[: places[-1]].removesuffix("-") + "-"
            lines.append(f"{word[places[-1] :]} ")
        else:
            lines.append(f"{word} ")
    return "\n".join(map(str.rstrip, lines))


def with_ligatures(doc: Doc) -> str:
    return re.sub("|".join(LIGATURES), lambda match: LIGATURES[match[0]], doc.text)


def as_bullets(doc: Doc, bullet: str, stop: bool) -> str:
    items = (sentence.text.strip() for sentence in doc.sents)
    return "\n".join(f"{bullet} {item if stop else item.rstrip(' .')}" for item in items)


def relations(doc: Doc) -> set[tuple]:
    """An argument's place is counted in letters, which typesetting does not move."""
    letters = (sum(map(str.isalnum, unicodedata.normalize("NFKD", char))) for char in doc.text)
    before = [0, *accumulate(letters)]
    return {
        (relation.label, *((before[s.start_char], before[s.end_char]) for s in relation.args))
        for relation in doc._.relations
    }


def main(model: Path, data: Path, columns: int = 60) -> None:
    nlp = spacy.load(model)
    sources = list(read_docs(data, nlp.vocab))
    plain = list(map(relations, nlp.pipe(doc.text for doc in sources)))
    total = sum(map(len, plain))
    for name, typeset in {
        "wrapping": partial(wrap, columns=columns),
        "hyphenation": partial(hyphenate, columns=columns),
        "ligatures": with_ligatures,
        "bullets": partial(as_bullets, bullet="•", stop=True),
        "dashes, no full stops": partial(as_bullets, bullet="-", stop=False),
    }.items():
        found = list(map(relations, nlp.pipe(map(typeset, sources))))
        kept = sum(len(a & b) for a, b in zip(plain, found, strict=True))
        added = sum(map(len, found)) - kept
        print(f"{name}: keeps {kept} of {total} ({kept / total:.1%}), and adds {added}")


if __name__ == "__main__":
    typer.run(main)
