"""Write what a release stores, for test_stored.py: python tests/store_release.py tests/stored/X.Y.Z

Run it once, when the version is set. The folder is never changed afterwards.
"""

import csv
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import spacy
import srsly
from synthetic import FACTORIES, corpus, fit, pipeline, predict, scores, small
from thinc.api import Config, fix_random_seed

from spacy_depre import Relation, add_judged, to_record
from spacy_depre.annotations.anaphors import Anaphor, set_anaphors
from spacy_depre.annotations.docbin import read_docs, write_docs
from spacy_depre.pipeline.ensemble import make_ensemble
from spacy_depre.pipeline.factories import recipe
from spacy_depre.ready.factories import with_name_states
from spacy_depre.teachers.answers import AnswerStore

FIRST = Path(__file__).parent / "stored" / "0.1.0"
SCHEMA = {
    "mentions": {"BOAT": {"names": ["Sandpiper"]}},
    "relations": {
        "BUY": {
            "head": ["ORG"],
            "tail": ["ORG"],
            "statements": ["{head} bought {tail}."],
            "details": {
                "price": {"types": ["MONEY"], "statements": ["{head} paid {price} for {tail}."]}
            },
            "patterns": [
                [
                    {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LOWER": "bought"}},
                    {"LEFT_ID": "verb", "REL_OP": ">--", "RIGHT_ID": "head", "RIGHT_ATTRS": {}},
                    {"LEFT_ID": "verb", "REL_OP": ">++", "RIGHT_ID": "tail", "RIGHT_ATTRS": {}},
                ]
            ],
        }
    },
}


def depre(*arguments):
    subprocess.run([sys.executable, "-m", "spacy", "depre", *map(str, arguments)], check=True)


def store_models(folder):
    found = {}
    for factory in FACTORIES:
        nlp = pipeline(factory)
        gold = corpus(nlp.vocab)
        fit(nlp, gold).to_disk(folder / factory)
        found[factory] = scores(predict(nlp, gold))
    srsly.write_json(folder / "scores.json", found)


def store_docs(folder):
    """The first release's, which have every field, in today's formats."""
    docs = list(read_docs(FIRST / "docs.spacy", spacy.blank("xx").vocab))
    write_docs(folder / "docs.spacy", docs)
    srsly.write_jsonl(folder / "docs.jsonl", map(to_record, docs))


def store_details(folder):
    """Docs with a detail, an anaphor and a judged label, and a model that finds the detail."""
    nlp = pipeline("eawgcn_relex", screen=0.1)
    [doc] = corpus(nlp.vocab, [("Zenith/ORG bought Acme/ORG for millions/MONEY . It grew", [])])
    buyer, target, price = doc.spans["sc"]
    doc._.relations = [Relation("BUY", (buyer, target), details={"price": price})]
    fit(nlp, [doc]).to_disk(folder / "details")
    set_anaphors(doc, [Anaphor(doc.char_span(34, 36, "ORG"), "pronoun", buyer, 0.75)])
    add_judged(doc, [(buyer, target)], labels=["BUY"])
    write_docs(folder / "details.spacy", [doc])
    srsly.write_jsonl(folder / "details.jsonl", [to_record(doc)])


def store_name_states(folder):
    """A finder as `init-config` makes it, without the parser's vectors, which are large."""
    fix_random_seed(0)
    nlp = spacy.blank("en", vocab=spacy.load("en_core_web_lg", enable=["tok2vec"]).vocab)
    config = small("mention_finder")
    config["model"]["tok2vec"] = with_name_states(config["model"]["tok2vec"])
    pipe = nlp.add_pipe("mention_finder", config=config)
    gold = corpus(nlp.vocab)
    fit(nlp, gold)
    pipe.to_disk(folder / "name_states", exclude=["vocab"])
    srsly.write_json(folder / "name_states.json", {"config": config, "found": pipe.predict(gold)})


def store_teachers(folder):
    nlp = spacy.blank("en")
    nlp.add_pipe("relation_ruler", config={"schema": SCHEMA})
    nlp.add_pipe("zeroshot_relex", config={"schema": SCHEMA})
    nlp.add_pipe("llm_relex", config={"schema": SCHEMA, "model": "none"})
    nlp.add_pipe("fact_qualifier")
    nlp.to_disk(folder / "teachers")


def raw_text_pipeline(seed):
    fix_random_seed(seed)
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    for name in ("mention_finder", "eawgcn_relex"):
        nlp.add_pipe(name, config=Config(small(name)).merge(recipe(name)["without_parse"]))
    with nlp.select_pipes(disable="sentencizer"):
        fit(nlp, corpus(nlp.vocab))
    nlp.add_pipe("alias_resolver", before="eawgcn_relex")
    return nlp


def store_runs(folder):
    """An ensemble that reads raw text, and what `apply` and `distill` keep of its work."""
    model, texts = folder / "raw_text", folder / "texts.txt"
    nlp = make_ensemble(map(raw_text_pipeline, (0, 1)))
    nlp.to_disk(model)
    texts.write_text("".join(f"{doc.text.strip()}\n" for doc in corpus(nlp.vocab)))
    depre("apply", model, texts, folder / "results.jsonl", "--lines")
    with tempfile.TemporaryDirectory() as student:
        options = ["--lines", "--no-train", "--parser", "en_core_web_sm"]
        depre("distill", model, texts, student, *options)
        shutil.copytree(Path(student, "labels"), folder / "labels")


def store_table(folder):
    """What `extract` and `review` keep, with one row judged wrong, and a teacher's answer."""
    table = folder / "table"
    depre("extract", folder / "texts.txt", table, "--lines", "--model", folder / "raw_text")
    with tempfile.TemporaryDirectory() as scratch:
        sheet = Path(scratch, "sheet.csv")
        depre("review", table, "--sheet", sheet)
        with sheet.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        with sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(
                r | {"correct": "no" if r["head"] == "Zenith" else "yes"} for r in rows
            )
        depre("review", table, "--read", sheet)
    (table / "facts.html").unlink()
    with closing(sqlite3.connect(table / ".extract.sqlite")) as cache, cache:
        cache.execute("PRAGMA secure_delete = ON")
        cache.execute("UPDATE inputs SET path = replace(path, ?, '')", [str(folder.resolve())])
    with AnswerStore(table / ".answers.sqlite") as answers:
        answers.put(["model"], ["A premise.", "A statement."], 0.75)


if __name__ == "__main__":
    release = Path(sys.argv[1])
    release.mkdir()
    for store in (store_models, store_docs, store_details, store_name_states, store_teachers):
        store(release)
    store_runs(release)
    store_table(release)
    for lock in release.rglob(".*.lock"):
        lock.unlink()
