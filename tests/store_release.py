"""Write what a release stores, for test_stored.py: python tests/store_release.py tests/stored/X.Y.Z

Run it once, when the version is set. The folder is never changed afterwards.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import spacy
import srsly
from synthetic import FACTORIES, corpus, fit, pipeline, predict, scores, small
from thinc.api import Config, fix_random_seed

from spacy_depre import to_record
from spacy_depre.annotations.docbin import read_docs, write_docs
from spacy_depre.pipeline.ensemble import make_ensemble
from spacy_depre.pipeline.factories import recipe

FIRST = Path(__file__).parent / "stored" / "0.1.0"
SCHEMA = {
    "relations": {
        "BUY": {
            "head": ["ORG"],
            "tail": ["ORG"],
            "statements": ["{head} bought {tail}."],
            "patterns": [
                [
                    {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"LOWER": "bought"}},
                    {"LEFT_ID": "verb", "REL_OP": ">--", "RIGHT_ID": "head", "RIGHT_ATTRS": {}},
                    {"LEFT_ID": "verb", "REL_OP": ">++", "RIGHT_ID": "tail", "RIGHT_ATTRS": {}},
                ]
            ],
        }
    }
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


if __name__ == "__main__":
    release = Path(sys.argv[1])
    release.mkdir()
    for store in (store_models, store_docs, store_teachers, store_runs):
        store(release)
    for lock in release.rglob(".*.lock"):
        lock.unlink()
