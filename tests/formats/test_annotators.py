import json

import pytest
from formats.samples import (
    ANN,
    DOCCANO,
    PRODIGY,
    RESULT,
    SAMPLES,
    TEXT,
    TYPE_SYSTEM,
    WEBANNO,
    XMI,
    array,
    lines,
    link,
    triples,
    zipped,
)
from hypothesis import given
from hypothesis import strategies as st

from spacy_depre.annotations import get_info
from spacy_depre.formats.annotators import Agreement

UNTOUCHED_TSV = WEBANNO[: WEBANNO.index("1-1")] + "1-1\t0-6\tNorvik\t_\t_\t_\t_\t\n"


def labels(outcome):
    return [[label for _, label, _ in triples(doc)] for doc in outcome.read()]


def doccano(**people):
    def record(label):
        relations = [DOCCANO["relations"][0] | {"type": label}]
        return DOCCANO | ({"relations": relations} if label else {"entities": [], "relations": []})

    return {f"{name}.jsonl": lines(record(label)) for name, label in people.items()}


def label_studio(**people):
    annotations = [
        {
            "result": [link("a", "b", label), *RESULT[1:]],
            "completed_by": {"email": f"{name}@x.test"},
        }
        for name, label in people.items()
    ]
    return {"a.json": array({"id": 1, "data": {"text": TEXT}, "annotations": annotations})}


def prodigy(**people):
    def task(name, label):
        relations = [PRODIGY["relations"][0] | {"label": label}]
        return PRODIGY | {"relations": relations, "_session_id": f"my-deals-{name}"}

    return {"a.jsonl": lines(*map(task, people, people.values()))}


def webanno(**people):
    return {f"annotation/d.txt/{n}.tsv": WEBANNO.replace("buys", v) for n, v in people.items()}


def uima(**people):
    return {
        f"annotation/d.txt/{name}.zip": zipped(
            {f"{name}.xmi": XMI.replace("buys", label), "TypeSystem.xml": TYPE_SYSTEM}
        )
        for name, label in people.items()
    }


def brat(**people):
    files = {f"{name}/d.ann": ANN.replace("buys", label) for name, label in people.items()}
    return files | {f"{name}/d.txt": TEXT for name in people}


@pytest.mark.parametrize("tool", [doccano, label_studio, prodigy, webanno, uima, brat])
def test_one_copy_is_kept_and_agreement_is_reported(convert, tool):
    files = {"project.zip": zipped(tool(ann="buys", bo="buys", cy="sells"))}
    outcome = convert(files)
    assert labels(outcome) == [["buys"]]
    # Of three pairs of annotators, one agrees on the relation.
    assert "F1 on 1 document: mentions 100.0, relations 33.3" in outcome.output
    assert labels(convert(files, "--annotator", "Cy", "--annotator", "ann")) == [["sells"]]
    assert (
        "'di', who is not in the input. Choose from: " in convert(files, "--annotator", "di").error
    )


def test_an_untouched_copy_is_no_negative_and_no_disagreement(convert):
    empty = DOCCANO | {"id": 8, "text": "No one read this.", "entities": [], "relations": []}
    files = {name: text + lines(empty) for name, text in doccano(admin=None, bo="buys").items()}
    outcome = convert(files)
    assert labels(outcome) == [["buys"]]
    assert "1 × document that no annotator" in outcome.output
    assert "Agreement between annotators: unknown" in outcome.output
    assert labels(convert(files, path="bo.jsonl")) == [["buys"], []]
    assert "--annotator has not worked on" in convert(files, "--annotator", "admin").error


def test_an_input_without_the_annotator_is_read_whole(convert):
    older = {"old.json": lines(DOCCANO | {"text": TEXT + " More."})}
    files = older | {"new.zip": zipped(doccano(ann="buys", bo="sells"))}
    outcome = convert(files, "--annotator", "ann", path=["old.json", "new.zip"])
    assert labels(outcome) == [["buys"], ["buys"]]


def test_prodigy_keeps_the_review_or_else_the_latest(convert):
    first, second = map(json.loads, prodigy(ann="buys", bo="sells")["a.jsonl"].splitlines())
    dated = [first | {"_timestamp": 1000}, second | {"_timestamp": 999}]
    assert labels(convert({"a.jsonl": lines(*dated)})) == [["buys"]]
    dated[1]["_view_id"] = "review"
    assert labels(convert({"a.jsonl": lines(*dated)})) == [["sells"]]
    assert labels(convert({"a.jsonl": lines(PRODIGY, PRODIGY)})) == [["buys"], ["buys"]]


def test_inception_states_and_initial_copies(convert):
    states = {"empty": "FINISHED", "opened": "IN_PROGRESS", "given": "IN_PROGRESS", "no": "IGNORE"}
    manifest = [{"name": name, "user": "ann", "state": state} for name, state in states.items()]
    files = {
        "exportedproject.json": json.dumps({"annotation_documents": manifest}),
        "annotation/empty/ann.tsv": UNTOUCHED_TSV,
        "annotation/opened/ann.tsv": UNTOUCHED_TSV,
        "annotation/given/ann.tsv": WEBANNO,
        "annotation/given/INITIAL_CAS.tsv": WEBANNO,
        "annotation/no/ann.tsv": WEBANNO,
        "annotation_ser/given/ann.ser": b"\xac\xed",
        "source/given": WEBANNO,
        "source/other.jsonl": SAMPLES["jsonl"]["a.jsonl"],
    }
    outcome = convert({"p.zip": zipped(files)})
    assert (get_info(outcome.doc).id, triples(outcome.doc)) == ("empty", [])
    assert "2 × document that no annotator" in outcome.output
    files = {name: data for name, data in files.items() if not name.startswith("annotation/")}
    assert "secondary format" in convert({"p.zip": zipped(files)}).error


def test_a_folder_that_is_merely_called_annotation_is_no_project(convert):
    outcome = convert({"annotation/train/a.tsv": WEBANNO, "annotation/train/b.tsv": WEBANNO})
    assert [get_info(doc).id for doc in outcome.read()] == ["a", "b"]


@given(st.lists(st.lists(st.frozensets(st.integers(0, 4)), max_size=4), max_size=3))
def test_agreement_is_the_f1_of_all_pairs_pooled(documents):
    agreement = Agreement()
    for copies in documents:
        agreement.add([frozenset(("mentions", item) for item in copy) for copy in copies])
    pairs = [(a, b) for copies in documents for i, a in enumerate(copies) for b in copies[:i]]
    assert agreement.shared["mentions"] == sum(2 * len(a & b) for a, b in pairs)
    assert agreement.compared["mentions"] == sum(len(a) + len(b) for a, b in pairs)
