"""Accuracy and speed of the components that need no annotations.

Times are CPU time on one thread. The systems take turns, so that other work on the machine
weighs on all alike.
"""

import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import islice, permutations
from pathlib import Path
from typing import Annotated, Any

import spacy
import torch
import typer
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import minibatch

from spacy_depre.annotations import Relation, all_mentions, get_relations
from spacy_depre.annotations.docbin import read_docs, write_docs
from spacy_depre.pipeline.interfaces import extractor_names
from spacy_depre.teachers.arguments import plain
from spacy_depre.teachers.factories import ENTAILMENT_MODEL
from spacy_depre.teachers.schema import Schema, fill, read_schema
from spacy_depre.teachers.suggester import sentence_mentions
from spacy_depre.training.corpus import without_gold

from .samples import SIZES, in_scope, judged_sentences, sample, schema_of, tally

System = Callable[[list[Doc]], list[list[Relation]]]
TURNS = 5

app = typer.Typer(help=__doc__)


def fitting_pairs(doc: Doc, schema: Schema) -> list[tuple[Span, Relation]]:
    """Every label of every ordered pair of different names in a sentence whose types fit."""
    return [
        (sentence, Relation(label, (head, tail)))
        for sentence, mentions in sentence_mentions(doc, all_mentions(doc))
        for head, tail in permutations(mentions, 2)
        if plain(head).casefold() != plain(tail).casefold()
        for label, definition in schema.relations.items()
        if definition.fits(head.label_, tail.label_)
    ]


def every_pair(schema: Schema) -> System:
    return lambda docs: [[relation for _, relation in fitting_pairs(d, schema)] for d in docs]


def plain_recipe(schema: Schema) -> System:
    """One statement for each pair, in batches of 16 as they come, in bfloat16, kept from 0.5."""
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(ENTAILMENT_MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(ENTAILMENT_MODEL, dtype="bfloat16")

    def run(docs: list[Doc]) -> list[list[Relation]]:
        found: list[list[Relation]] = [[] for _ in docs]
        pairs = [(n, *pair) for n, doc in enumerate(docs) for pair in fitting_pairs(doc, schema)]
        for batch in minibatch(pairs, 16):
            premises = [plain(sentence) for _, sentence, _ in batch]
            hypotheses = [
                fill(
                    schema.relations[r.label].statements[0],
                    {"head": plain(r.head), "tail": plain(r.tail)},
                )
                for *_, r in batch
            ]
            inputs = tokenizer(premises, hypotheses, padding=True, return_tensors="pt")
            with torch.inference_mode():
                scores = model(**inputs).logits.float().softmax(-1)[:, 0].tolist()
            for (n, _, relation), score in zip(batch, scores, strict=True):
                if score >= 0.5:
                    found[n].append(Relation(relation.label, relation.args, score))
        return found

    return run


def of_pipeline(nlp: Language) -> System:
    """Only the extractors run, on Docs that have their parse and mentions."""
    others = [name for name in nlp.pipe_names if name not in extractor_names(nlp)]
    return lambda docs: [list(get_relations(doc)) for doc in nlp.pipe(docs, disable=others)]


def with_teacher(nlp: Language, factory: str, schema: Schema, **config: Any) -> Any:
    teacher: Any = nlp.add_pipe(factory, config={"spans_key": "sc", **config})
    teacher.use(schema)
    return teacher


def compare(corpus: str, references: Sequence[Doc], systems: dict[str, System]) -> None:
    found: dict[str, list[list[Relation]]] = defaultdict(list)
    seconds: dict[str, float] = defaultdict(float)
    for part in minibatch(references, -(-len(references) // TURNS)):
        for name, system in systems.items():
            docs = [without_gold(doc, mentions=True) for doc in part]
            started = time.process_time()
            results = system(docs)
            seconds[name] += time.process_time() - started
            found[name] += (in_scope(corpus, *each) for each in zip(docs, results, strict=True))
    words = sum(map(len, references))
    for name in systems:
        counts = tally(corpus, references, found[name])
        scores = "  ".join(f"{m.upper()} {100 * s:4.1f}" for m, s in counts.scores().items())
        size = f"{len(references)} Docs, {words:,} words, {counts.gold} relations"
        print(f"{corpus:9}{name:16}{scores}  {words / seconds[name]:9,.0f} words/s  ({size})")


@app.command()
def zeroshot(
    corpus: Annotated[str, typer.Argument(help="spouse, cdr or redocred")],
    dev: Path,
    trained: Annotated[Path | None, typer.Option(help="A pipeline to score beside it.")] = None,
    slow: Annotated[bool, typer.Option(help="Run the entailment model.")] = True,
    recipe: Annotated[bool, typer.Option(help="Run the plain recipe too.")] = True,
    precision: str = "auto",
    size: int = 0,
    seed: int = 0,
) -> None:
    """Score zeroshot_relex on a sample, beside the plain recipe and every fitting pair."""
    torch.set_num_threads(1)
    schema, nlp = schema_of(corpus), spacy.load(trained) if trained else spacy.blank("en")
    systems = {"every pair": every_pair(schema)}
    if trained:
        systems["trained"] = of_pipeline(nlp)
    if slow and recipe:
        systems["plain recipe"] = plain_recipe(schema)
    if slow:
        own = spacy.blank("en", vocab=nlp.vocab)
        with_teacher(own, "zeroshot_relex", schema, precision=precision).entailment([])
        systems["zeroshot_relex"] = of_pipeline(own)
    compare(corpus, sample(corpus, dev, nlp.vocab, size or SIZES[corpus], seed), systems)


@app.command()
def ruler(train: Path, dev: Path, parser: str = "en_core_web_lg") -> None:
    """Score ten examples on SPOUSE, and time 100 from its training data against `ner`."""
    nlp, schema = spacy.load(parser), schema_of("spouse")
    teacher = with_teacher(nlp, "relation_ruler", schema)
    references = list(read_docs(dev, nlp.vocab))
    compare("spouse", references, {"ten examples": of_pipeline(nlp)})

    examples = [
        marked(relation)
        for sentence in judged_sentences(read_docs(train, nlp.vocab))
        for relation in get_relations(sentence)
    ]
    random.Random(0).shuffle(examples)

    def compiles(chosen: list[str]) -> bool:
        definition = schema.relations["spouse"].model_dump() | {"examples": chosen}
        try:
            teacher.use(read_schema({"relations": {"spouse": definition}}))
            return bool(teacher.matcher.rules)
        except ValueError:
            return False

    compiles(list(islice((example for example in examples if compiles([example])), 100)))
    print(f"100 examples make {len(teacher.matcher.rules)} patterns")

    def ner(docs: list[Doc]) -> list[list[Relation]]:
        for doc in docs:
            doc.set_ents([], default="missing")
        return [[] for _ in nlp.get_pipe("ner").pipe(docs)]

    for docs in (references, list(judged_sentences(references))):
        compare("spouse", docs, {"100 examples": of_pipeline(nlp), "ner": ner})


def marked(relation: Relation) -> str:
    doc, (first, last) = relation.head.doc, sorted(relation.args, key=lambda span: span.start)
    before, between, after = doc[: first.start], doc[first.end : last.start], doc[last.end :]
    return (
        f"{before.text_with_ws}[head {first}]{first[-1].whitespace_}{between.text_with_ws}"
        f"[tail {last}]{last[-1].whitespace_}{after}"
    )


@app.command()
def sentences(data: Path, output: Path) -> None:
    """Save the sentences of SPOUSE that have judged pairs, which train far sooner than it all."""
    write_docs(output, judged_sentences(read_docs(data, spacy.blank("en").vocab)))


if __name__ == "__main__":
    app()
