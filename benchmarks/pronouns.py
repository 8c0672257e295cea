"""How well `anaphora_resolver` links he, him, his, she, her, it and its, from GUM's raw text.

    python -m benchmarks.pronouns CORPORA/gum/gum.tar.gz --split test

Recall counts the pronouns whose entity is a person or an organisation with a proper noun in one of
its mentions. Precision counts all that are joined to such a name. Every third document is the
test split, on which the rules were not developed.
"""

import argparse
import re
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc, Span

from spacy_depre.annotations.anaphors import get_anaphors
from spacy_depre.annotations.clusters import get_clusters
from spacy_depre.facts.factories import add_resolvers
from spacy_depre.facts.names import kind_of

PRONOUNS = {"he", "him", "his", "she", "her", "it", "its"}
_BRACKET = re.compile(r"\((\d+)-([^-]+)-[^()]*(\))?|(\d+)\)")


class Word(NamedTuple):
    start: int
    end: int
    is_proper: bool
    head: int


class GoldMention(NamedTuple):
    start: int
    end: int
    head: int
    entity: str
    type: str
    has_proper_noun: bool


class Article(NamedTuple):
    name: str
    text: str
    mentions: list[GoldMention]


def read_articles(path: Path, split: str) -> Iterator[Article]:
    with tarfile.open(path) as archive:
        names = sorted(name for name in archive.getnames() if name.endswith(".conllu"))
        for number, name in enumerate(names):
            if (number % 3 == 2) == (split == "test") and (file := archive.extractfile(name)):
                yield read_article(Path(name).stem, file.read().decode())


def read_article(name: str, conllu: str) -> Article:
    text, mentions = "", []
    for block in conllu.strip().split("\n\n"):
        if text:
            text += "\n\n" if "# newpar\n" in block else " "
        at = len(text)
        text += re.findall(r"^# text = (.*)", block, re.MULTILINE)[0]
        words: list[Word] = []
        opened = defaultdict(list)
        for row in (line.split("\t") for line in block.splitlines()):
            if not row[0].isdigit():
                continue
            start = max(text.find(row[1], at), at)
            at = start + len(row[1])
            words.append(Word(start, at, row[3] == "PROPN", int(row[6]) - 1))
            brackets = "".join(re.findall(r"Entity=([^|]*)", row[9]))
            for opens, type_, alone, closes in _BRACKET.findall(brackets):
                if opens:
                    opened[opens].append((len(words) - 1, type_))
                if (alone or closes) and opened[entity := opens or closes]:
                    first, type_ = opened[entity].pop()
                    own = words[first:]
                    head = next((w for w in own if not first <= w.head < len(words)), own[0])
                    proper = any(word.is_proper for word in own)
                    mentions.append(
                        GoldMention(own[0].start, at, head.start, entity, type_, proper)
                    )
    return Article(name, text, mentions)


def entities_of(span: Span, article: Article) -> set[str]:
    """The gold entities whose mention is headed in a name, or else that of the least around it."""
    start, end = span.start_char, span.end_char
    headed = [m for m in article.mentions if start <= m.head < end and m.end >= end - 2]
    around = [m for m in article.mentions if m.start <= span.root.idx < m.end]
    least = sorted(around, key=lambda mention: mention.end - mention.start)[:1]
    return {mention.entity for mention in headed or least}


def judge(doc: Doc, article: Article) -> Iterator[tuple[str, int, str]]:
    """Each pronoun's outcome (right, extra, wrong or missed), its offset and its antecedent."""
    kinds = ("person", "organization")
    named = {m.entity for m in article.mentions if m.has_proper_noun and m.type in kinds}
    gold = {
        m.start: m.entity
        for m in article.mentions
        if article.text[m.start : m.end].lower() in PRONOUNS
    }
    missed = {start for start, entity in gold.items() if entity in named}
    clustered = {span.start for cluster in get_clusters(doc) or () for span in cluster.mentions}
    for span, _, antecedent, *_ in get_anaphors(doc):
        if antecedent and span.text.lower() in PRONOUNS and kind_of(span.label_) in kinds:
            assert span.start in clustered
            start = span.start_char
            if gold.get(start) not in entities_of(antecedent, article):
                yield "wrong", start, antecedent.text
            else:
                yield "right" if start in missed else "extra", start, antecedent.text
                missed.discard(start)
    yield from (("missed", start, "") for start in sorted(missed))


def summary(counts: Counter[str]) -> str:
    """A right link that recall does not count, as the corpus has another type, is "extra"."""
    right, gold = counts["right"], counts["right"] + counts["missed"]
    precision = 1 - counts["wrong"] / max(right + counts["extra"] + counts["wrong"], 1)
    recall = right / max(gold, 1)
    f1 = 2 * precision * recall / (precision + recall)
    return f"{gold} pronouns: precision {precision:.1%}, recall {recall:.1%}, F1 {f1:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--parser", default="en_core_web_lg")
    args = parser.parse_args()
    nlp = spacy.load(args.parser)
    nlp.add_pipe("hide_whitespace", first=True)
    nlp.add_pipe("restore_whitespace")
    add_resolvers(nlp)
    genres: dict[str, Counter[str]] = defaultdict(Counter)
    for article in read_articles(args.corpus, args.split):
        outcomes = [outcome for outcome, *_ in judge(nlp(article.text), article)]
        for genre in (article.name.split("_")[1], "all"):
            genres[genre].update(outcomes)
    for genre, counts in sorted(genres.items()):
        print(f"{genre}, {summary(counts)}")


if __name__ == "__main__":
    main()
