"""A pipeline's scores on the deals of the corporate acquisitions corpus, from raw text.

A deal is an article's distinct pair of purchaser and thing acquired. Hedged ones count, and only
articles whose key has both slots are scored. Names match if the words of one begin the other,
without legal forms. Prices are scored on the deals that are right, by their first number.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import spacy
import srsly
import typer
from spacy.tokens import Doc, Span

from spacy_depre import Relation, get_relations, load
from spacy_depre.annotations.anaphors import get_anaphors
from spacy_depre.annotations.schema import Record
from spacy_depre.annotations.storage import offsets
from spacy_depre.formats.corpus import read_corpus
from spacy_depre.formats.options import Options
from spacy_depre.formats.readers.acquisitions import LABEL, Template, is_amount
from spacy_depre.formats.report import ConversionReport
from spacy_depre.scoring.tally import Outcome, Tally, by_label

# The measure has its own list, so that a change to the package's lists cannot move a score.
LEGAL_FORMS = {
    *("ab", "ag", "bv", "co", "company", "corp", "corporation", "cos", "gmbh", "inc"),
    *("incorporated", "limited", "llc", "lp", "ltd", "nv", "plc", "pty", "sa", "spa"),
}
NUMBER = re.compile(r"\d[\d,]*(\.\d+)?|\b(one|two|three|four|five|six|seven|eight|nine|ten)\b")


def read(corpus: Path, part: str) -> list[Record]:
    """The articles of train, dev or test that can be scored."""
    options = Options(format="acquisitions", include=["docs/*", "anskeys/*"], part=part)
    documents = read_corpus(corpus, options, ConversionReport())
    return [r for _, r in documents if {"PURCHASER", "ACQUIRED"} <= template(r).keys()]


def template(gold: Record) -> Template:
    """The article's key, which also has its STATUS in the corpus's own words."""
    found: Any = gold.meta["template"]
    return found


def compare(gold: Record, doc: Doc) -> Iterator[Outcome]:
    """Outcomes labelled `deal`, `price` and `seller`. A prediction's item is its best Relation."""
    slots, predicted = template(gold), distinct_deals(doc)
    right = set()
    for buyer, target in product(slots["PURCHASER"], slots["ACQUIRED"]):
        matching = [i for i, deal in enumerate(predicted) if _is_deal(deal, buyer, target)]
        # Two predictions may match one deal under its alternative names. Neither is false.
        right.update(matching)
        findings = sorted((r for i in matching for r in predicted[i]), key=lambda r: -r.score)
        best = findings[0].score if findings else 0.0
        yield Outcome("deal", True, bool(findings), (gold.id, buyer, target), best)
        if findings:
            yield from _compare_details(gold, findings)
    for i, deal in enumerate(predicted):
        yield Outcome("deal", False, i in right, deal[0], deal[0].score)


def score(gold: Iterable[Record], docs: Iterable[Doc]) -> dict[str, Any]:
    """`deal_p`, `deal_r`, `deal_f`, the same for `price` and `seller`, and their counts."""
    outcomes = [each for pair in zip(gold, docs, strict=True) for each in compare(*pair)]
    scores: dict[str, Any] = {}
    for name in ("deal", "price", "seller"):
        scores |= Tally.of(each for each in outcomes if each.label == name).scores(f"{name}_")
    return {**scores, "counts": by_label(outcomes)}


def distinct_deals(doc: Doc) -> list[list[Relation]]:
    """Each predicted deal's findings, with the likeliest first."""
    deals: dict[Relation, list[Relation]] = defaultdict(list)
    for found in sorted(_named_relations(doc), key=lambda relation: -relation.score):
        if found.label == LABEL:
            same = (r for r in deals if _is_deal([r], [found.head.text], [found.tail.text]))
            deals[next(same, found)].append(found)
    return list(deals.values())


def same_name(first: str, second: str) -> bool:
    shorter, longer = sorted((_words(first), _words(second)), key=len)
    return bool(shorter) and longer[: len(shorter)] == shorter


def same_price(first: str, second: str) -> bool:
    numbers = [NUMBER.search(price.lower()) for price in (first, second)]
    one, other = (number and number[0].replace(",", "") for number in numbers)
    return bool(one) and one == other


def _named_relations(doc: Doc) -> Iterator[Relation]:
    """As in the table, "it" stands for its antecedent, and without one it names nothing."""
    anaphors = {offsets(anaphor.span): anaphor for anaphor in get_anaphors(doc)}

    def named(span: Span) -> Span | None:
        anaphor = anaphors.get(offsets(span))
        return span if anaphor is None else anaphor.antecedent

    return filter(None, (relation.map_spans(named) for relation in get_relations(doc)))


def _compare_details(gold: Record, findings: list[Relation]) -> Iterator[Outcome]:
    for name, slot, same in (("price", "DLRAMT", same_price), ("seller", "SELLER", same_name)):
        wordings = [wording for filler in template(gold).get(slot, []) for wording in filler]
        wordings = [wording for wording in wordings if name != "price" or is_amount(wording)]
        having = [finding for finding in findings if name in finding.details]
        best = max(having, key=lambda r: r.score * r.detail_scores[name], default=None)
        matched = bool(best and any(same(best.details[name].text, each) for each in wordings))
        if wordings:
            yield Outcome(name, True, matched, (gold.id, wordings))
        if best:
            yield Outcome(name, False, matched, best, best.detail_scores[name])


def _is_deal(findings: Sequence[Relation], buyer: Sequence[str], target: Sequence[str]) -> bool:
    return any(
        same_name(finding.head.text, head) and same_name(finding.tail.text, tail)
        for finding, head, tail in product(findings, buyer, target)
    )


def _words(name: str) -> list[str]:
    words = re.findall(r"\w+", re.sub(r"\.|['’]s\b", "", name.lower()))
    return [word for word in words if word not in LEGAL_FORMS and word != "the"]


def main(
    model: str, corpus: Path, part: str = "dev", output: Path | None = None, gpu_id: int = -1
) -> None:
    """Score MODEL on a part of CORPUS, which holds the folders docs and anskeys.

    If OUTPUT exists, such as `evaluate`'s file of metrics, the scores join it under `deals`.
    """
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    gold = read(corpus, part)
    scores = score(gold, load(model).pipe(record.text for record in gold))
    for name, each in scores["counts"].items():
        figures = (f"{key.upper()} {100 * each[key]:5.1f}" for key in "prf")
        print(f"{name:<8}", *figures, f"of {each['gold']}")
    if output:
        earlier = srsly.read_json(output) if output.exists() else {}
        srsly.write_json(output, {**earlier, "deals": scores})


if __name__ == "__main__":
    typer.run(main)
