"""Folders of results about fictional firms."""

import csv
import json
import re
from contextlib import contextmanager

from spacy_depre.review.api import Api
from spacy_depre.review.session import Session


def record(marked, *relations, id=None, **more):
    """Mentions stand in brackets. A relation is a label, two mentions' numbers and a score."""
    text, spans = "", []
    for i, part in enumerate(re.split(r"[][]", marked)):
        if i % 2:
            spans.append({"start": len(text), "end": len(text) + len(part), "label": "ORG"})
        text += part
    found = [
        {"label": label, "args": [spans[head], spans[tail]], "score": (*score, 0.9)[0]}
        for label, head, tail, *score in relations
    ]
    sentences = [match.span() for match in re.finditer(r"\S[^.]*\.?", text)]
    own = {"version": 3, "id": id, "text": text, "spans": spans, "sentences": sentences}
    return own | {"relations": found, "clusters": []} | more


def news():
    return [
        record("[Norvik] bought [Tessel]. It rained.", ("BUYS", 0, 1), id="a"),
        record("[Norvik] took over [Tessel], not [Quill].", ("BUYS", 0, 1), ("BUYS", 0, 2), id="b"),
        record("[Orvane] was sued by [Pell Foods].", ("SUES", 0, 1, 0.7), id="c"),
        record("[Brenn Marine] sued [Dalby] and [Ostrel].", ("BUYS", 0, 1, 0.6), id="d"),
    ]


NEWS = {
    "Norvik BUYS Tessel",
    "Norvik BUYS Quill",
    "Orvane SUES Pell Foods",
    "Brenn Marine BUYS Dalby",
}


def store(folder, records):
    """As `extract` does it: a new file takes the place of the old."""
    folder.mkdir(exist_ok=True)
    (folder / "new").write_text("".join(json.dumps(each) + "\n" for each in records))
    (folder / "new").replace(folder / "results.jsonl")
    return folder


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def claim(row):
    return f"{row['head']} {row['label']} {row['tail']}"


def table(folder, name="facts.csv"):
    return set(map(claim, read_csv(folder / name)))


def precision(folder):
    return json.loads((folder / "precision.json").read_text())


class Reviewer:
    """A session without its thread, which a test brings up to date when it chooses."""

    def __init__(self, session):
        self.session = session

    def __getattr__(self, action):
        return getattr(Api(self.session), action)

    def seek(self, search, verdict, **more):
        (fact,) = self.explore(search=search)["facts"]
        return self.judge(fact=fact["key"], verdict=verdict, **more)

    def draw(self, verdict):
        card = self.next()["card"]
        self.judge(fact=card["fact"]["key"], verdict=verdict(card["fact"]), sample=card["sample"])

    def table(self):
        self.session.update()
        return table(self.session.folder)


@contextmanager
def reviewing(folder):
    session = Session(folder)
    session.update()
    try:
        yield Reviewer(session)
    finally:
        session.close()
