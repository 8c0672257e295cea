"""A pipeline's scores on KnowledgeNet's sentences, from raw text.

A gold fact is found if a prediction has its label and overlaps both its spans. A prediction that
matches none is false, if its sentence was judged for that label. A marriage counts in both orders.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import spacy
import srsly
import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_depre import get_relations, load
from spacy_depre.annotations.schema import Record
from spacy_depre.annotations.storage import Anchor, offsets
from spacy_depre.formats.corpus import read_corpus
from spacy_depre.formats.options import Options
from spacy_depre.formats.readers.knowledgenet import SYMMETRIC
from spacy_depre.formats.report import ConversionReport
from spacy_depre.pipeline.factories import SENTENCE_HIDERS
from spacy_depre.pipeline.thresholds import Threshold, threshold_of
from spacy_depre.ready import NAME_FINDER, PARSER
from spacy_depre.scoring.tally import Outcome, Tally, by_label

Fact = tuple[str, Anchor, Anchor]


def read(corpus: Path, part: str) -> list[Record]:
    """The sentences of train (folds 1 and 2), dev (3) or test (4)."""
    options = Options(format="knowledgenet", part=part)
    return [record for _, record in read_corpus(corpus, options, ConversionReport())]


def compare(gold: Record, doc: Doc) -> Iterator[Outcome]:
    """The outcome of each gold and predicted fact. `doc` has the predictions for `gold.text`."""
    if doc.text != gold.text:
        raise ValueError(f"The Doc for sentence {gold.id} has another text: {doc.text!r}.")
    judged = {label for passage in gold.judged_passages or () for label in passage.labels or ()}
    facts = [(r.label, *((span.start, span.end) for span in r.args)) for r in gold.relations]
    predicted: dict[Fact, float] = {}
    for relation in get_relations(doc):
        head, tail = offsets(relation.head), offsets(relation.tail)
        orders = [(head, tail), (tail, head)] if relation.label == SYMMETRIC else [(head, tail)]
        for order in orders if relation.label in judged else ():
            fact = (relation.label, *order)
            predicted[fact] = max(relation.score, predicted.get(fact, 0.0))
    for each in facts:
        scores = [score for other, score in predicted.items() if _match(each, other)]
        yield Outcome(each[0], True, bool(scores), (gold.id, each), max(scores, default=0.0))
    for fact, likelihood in predicted.items():
        right = any(_match(fact, other) for other in facts)
        yield Outcome(fact[0], False, right, (gold.id, fact), likelihood)


def score(gold: Iterable[Record], docs: Iterable[Doc]) -> dict[str, Any]:
    outcomes = [each for pair in zip(gold, docs, strict=True) for each in compare(*pair)]
    return scores_at(outcomes, 0.0)


def scores_at(outcomes: Iterable[Outcome], threshold: Threshold) -> dict[str, Any]:
    """The scores without the predictions under `threshold`, which is one number or one a label."""
    kept = [
        each._replace(matched=each.matched and is_kept)
        for each in outcomes
        for is_kept in [each.score >= threshold_of(threshold, each.label)]
        if each.gold or is_kept
    ]
    return {**Tally.of(kept).scores(), "labels": by_label(kept)}


def _match(first: Sequence[Any], second: Sequence[Any]) -> bool:
    spans = zip(first[1:], second[1:], strict=True)
    return first[0] == second[0] and all(a[0] < b[1] and b[0] < a[1] for a, b in spans)


def use_stock_ner(nlp: Language) -> None:
    """Put spaCy's `ner` and a full parse in the place of `name_finder`."""
    for name in (NAME_FINDER, *SENTENCE_HIDERS):
        nlp.remove_pipe(name)
    nlp.add_pipe("ner", source=spacy.load(PARSER), before="restore_whitespace")


def main(
    model: str,
    corpus: Path,
    part: str = "dev",
    label: list[str] | None = None,
    stock_ner: bool = False,
    output: Path | None = None,
) -> None:
    """Score MODEL on a part of CORPUS, which is the zip of KnowledgeNet's table or its folder."""
    gold, nlp = read(corpus, part), load(model)
    if stock_ner:
        use_stock_ner(nlp)
    pairs = zip(gold, nlp.pipe(record.text for record in gold), strict=True)
    outcomes = (each for pair in pairs for each in compare(*pair))
    scores = scores_at((each for each in outcomes if not label or each.label in label), 0.0)
    for name, each in {**scores["labels"], "all": scores}.items():
        print(f"{name:<18}", *(f"{key.upper()} {100 * each[key]:5.1f}" for key in "prf"))
    if output:
        srsly.write_json(output, scores)


if __name__ == "__main__":
    typer.run(main)
