"""What `zeroshot_relex` finds in raw text from a schema alone, as `init-pipeline` sets it up.

With --answers, the entailment model's answers are kept in that file, and are not asked again.
A file does not tell precisions apart, so give each its own.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import product, starmap
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from spacy_depre import Relation, get_relations
from spacy_depre.annotations.anaphors import get_anaphors
from spacy_depre.annotations.clean_text import clean_text
from spacy_depre.annotations.schema import Record
from spacy_depre.facts.status import status_of
from spacy_depre.teachers.answers import AnswerStore
from spacy_depre.teachers.arguments import Arguments
from spacy_depre.teachers.assembly import add_teachers
from spacy_depre.teachers.schema import Schema, read_schema

from . import acquisitions, knowledgenet
from .samples import schema_of

# The corpus's own words for a deal's status, where they are plain, and the statuses that agree.
PLAIN_STATUSES = {
    "abandoned": (r"terminat|called off|withdr|^ended|abandon", {"denied", "former"}),
    "agreed": (r"agree|letter of intent", {"planned"}),
    "completed": (r"^(completed?( the \w+)?|acquired|purchased|bought|sold|closed.*)$", {"stated"}),
}

app = typer.Typer(help=__doc__)


def pipeline(schema: Schema, answers: Path | None, **config: Any) -> tuple[Language, Any]:
    nlp = spacy.load("en_core_web_lg")
    teacher: Any = add_teachers(nlp, schema, {"zeroshot_relex": config}, mentions="parser")[0]
    if answers:
        teacher.keep_answers(AnswerStore(answers))
    return nlp, teacher


def only(schema: Schema, labels: Iterable[str]) -> Schema:
    relations = {label: schema.relations[label] for label in labels}
    return schema.model_copy(update={"relations": relations})


def show(name: str, scores: dict[str, Any]) -> None:
    print(f"{name:<18}", *(f"{key.upper()} {100 * scores[key]:5.1f}" for key in "prf"))


@app.command()
def biographies(
    corpus: Path,
    part: str = "dev",
    size: int = 300,
    seed: int = 0,
    precision: str = "auto",
    answers: Path | None = None,
) -> None:
    """Score a sample of KnowledgeNet's sentences. Each is asked only its judged labels."""
    schema, gold = schema_of("knowledgenet"), knowledgenet.read(corpus, part)
    random.Random(seed).shuffle(gold)
    nlp, teacher = pipeline(schema, answers, precision=precision)
    docs = []
    for record in gold[:size]:
        passages = record.judged_passages or ()
        teacher.use(only(schema, (label for each in passages for label in each.labels or ())))
        docs.append(nlp(record.text))
    scores = knowledgenet.score(gold[:size], docs)
    for name, each in {**scores["labels"], "all": scores}.items():
        show(name, each)


@app.command()
def deals(
    corpus: Path,
    part: str = "dev",
    compete: bool = True,
    window: int = 0,
    answers: Path | None = None,
) -> None:
    """Score the acquisitions corpus's deals, their prices and sellers, and their status."""
    gold = acquisitions.read(corpus, part)
    nlp, _ = pipeline(schema_of("acquisitions"), answers, compete=compete, window=window)
    docs = list(nlp.pipe(record.text for record in gold))
    print(f"{len(gold)} articles")
    for name, each in acquisitions.score(gold, docs)["counts"].items():
        show(f"{name} ({each['gold']})", each)
    counts = Counter(pair for each in zip(gold, docs, strict=True) for pair in statuses(*each))
    for wanted, (_, agreeing) in PLAIN_STATUSES.items():
        found = {status: n for (own, status), n in counts.items() if own == wanted}
        right = sum(n for status, n in found.items() if status in agreeing)
        print(f"{wanted:<18} {right} of {sum(found.values())} agree: {found}")


def statuses(gold: Record, doc: Doc) -> Iterable[tuple[str, str]]:
    """The corpus's status and the likeliest finding's, for each right deal with a plain one."""
    fillers = acquisitions.template(gold).get("STATUS", [])
    words = " ".join(wordings[0] for wordings in fillers).lower()
    wanted = next((name for name, (cue, _) in PLAIN_STATUSES.items() if re.search(cue, words)), "")
    for outcome in acquisitions.compare(gold, doc) if wanted else ():
        if outcome.label == "deal" and outcome.matched and not outcome.gold:
            yield wanted, status_of(outcome.item.attrs)


@app.command()
def reach(corpus: Path, part: str = "test") -> None:
    """Count the deals by how many sentences apart their two sides are. No model is asked."""
    gold = acquisitions.read(corpus, part)
    nlp, teacher = pipeline(schema_of("acquisitions"), None)
    gaps: dict[str, Counter[str]] = defaultdict(Counter)
    docs = nlp.pipe((record.text for record in gold), disable=[teacher.name])
    for record, doc in zip(gold, docs, strict=True):
        slots, arguments = acquisitions.template(record), Arguments(doc, doc.ents, phrases=True)
        sentences = [arguments.within(sentence) for sentence in doc.sents]
        for way, name in (("own words", lambda _: None), ("with anaphors", arguments.name)):
            names = [[name(span) or span.text for span in spans] for spans in sentences]
            for sides in product(slots["PURCHASER"], slots["ACQUIRED"]):
                places = product(*(_sentences_with(side, names) for side in sides))
                gap = min((abs(one - other) for one, other in places), default=None)
                gaps[way]["no mention" if gap is None else f"{min(gap, 2)} apart"] += 1
    for way, counts in gaps.items():
        print(way, sorted(counts.items()))


def _sentences_with(wordings: list[str], names: list[list[str]]) -> list[int]:
    pairs = (product(wordings, own) for own in names)
    return [n for n, own in enumerate(pairs) if any(starmap(acquisitions.same_name, own))]


@app.command()
def titles(folder: Path, articles: int = 60, seed: int = 0, answers: Path | None = None) -> None:
    """Print the `general` schema's WORKS_FOR rows for a sample of text files, in random order."""
    paths, chance = sorted(folder.iterdir()), random.Random(seed)
    nlp, _ = pipeline(only(read_schema("general"), ["WORKS_FOR"]), answers)
    texts = (
        path.read_text(encoding="utf-8", errors="replace")
        for path in chance.sample(paths, articles)
    )
    rows = [row for doc in nlp.pipe(texts, batch_size=1) for row in _rows(doc)]
    for row in chance.sample(rows, len(rows)):
        print(row)


def _rows(doc: Doc) -> list[str]:
    """One for each pair of names in a sentence."""
    anaphors = {each.span: each for each in get_anaphors(doc)}
    best: dict[tuple[Any, ...], Relation] = {}
    for found in sorted(get_relations(doc), key=lambda each: (len(each.details), each.score)):
        names = [anaphors[span].antecedent if span in anaphors else span for span in found.args]
        if all(names):
            best[*(clean_text(str(name)) for name in names), found.head.sent] = found
    return [
        f"{head} | {tail} | {clean_text(str(found.details.get('title', '')))} | "
        f"{status_of(found.attrs)} | {clean_text(sentence.text)}"
        for (head, tail, sentence), found in best.items()
    ]


if __name__ == "__main__":
    app()
