import json

import pytest
from review.folders import NEWS, news, read_csv, record, reviewing, store, table
from spacy.tokens import DocBin
from spacy.vocab import Vocab

from spacy_depre import get_relations
from spacy_depre.annotations.judged import get_judged
from spacy_depre.render.fact_files import write_fact_files

CORRECTED = {"Norvik BUYS Tessel", "Pell Foods SUES Orvane", "Brenn Marine SUES Dalby"}
CORRECTED |= {"Brenn Marine SUES Ostrel"}


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    """The lines of a log with a verdict of each kind."""
    folder = store(tmp_path_factory.mktemp("reviewed"), news())
    with reviewing(folder) as reviewer:
        assert table(folder) == NEWS
        reviewer.seek("tessel", "right")
        reviewer.seek("quill", "wrong")
        reviewer.seek("orvane", "turned")
        reviewer.seek("dalby", "label", label="SUES")
        document = reviewer.document(position=4)
        head, _, tail = (mention[:2] for mention in document["mentions"])
        reviewer.missed(digest=document["digest"], label="SUES", places=[head, tail])
        assert reviewer.table() == CORRECTED
    return (folder / "verdicts.jsonl").read_bytes()


@pytest.fixture
def folder(tmp_path, verdicts):
    (store(tmp_path / "out", news()) / "verdicts.jsonl").write_bytes(verdicts)
    return tmp_path / "out"


def test_verdicts_outlast_a_new_model_and_new_documents(folder):
    again = record("[Norvik] is said to like [Quill].", ("BUYS", 0, 1), id="e")
    other = record("[Quill] bought [Norvik].", ("BUYS", 0, 1), id="f")
    forgetful = [each | {"relations": [], "spans": []} for each in news()[::3]]
    other_edge = record("[Norvik] took over Tessel, [not Quill].", ("BUYS", 0, 1), id="b")
    summary = write_fact_files(store(folder, [again, other, *forgetful, other_edge, news()[2]]))
    assert table(folder) == CORRECTED | {"Quill BUYS Norvik"}
    assert summary.report.lost["new finding of a fact that was judged wrong, left out"] == 1


def test_a_merge_of_names_brings_no_rejected_finding_back_and_takes_no_other_out(folder):
    store(folder, [*news(), record("[Norvik] bought [Quilltech].", ("BUYS", 0, 1), id="e")])
    (folder / "aliases.csv").write_text("name,alias\nQuill,Quilltech\nTessel Labs,Tessel\n")
    write_fact_files(folder)
    rows = {row["tail"]: (row["documents"], row["doc"]) for row in read_csv(folder / "facts.csv")}
    assert (rows["Quill"], rows["Tessel Labs"]) == (("1", "e"), ("2", "a"))


@pytest.mark.parametrize("source", ["out", "out/results.jsonl", "."])
def test_export_obeys_the_verdicts(folder, depre, source):
    depre("export", folder.parent / source, folder.parent / "all.csv")
    assert table(folder.parent, "all.csv") == CORRECTED


def test_render_obeys_them_and_lists_the_facts_of_documents_that_it_does_not_draw(folder, depre):
    output = depre("render", folder, folder.parent / "page.html", "--limit", 1)
    page = (folder.parent / "page.html").read_text("utf-8")
    data, _ = json.JSONDecoder().raw_decode(page, page.index("DATA = {") + len("DATA = "))
    assert [fact["label"] for fact in data["facts"]] == ["BUYS", "SUES", "SUES", "SUES"]
    assert len(data["documents"]) == 1 and "It draws the first 1" in output


def test_the_last_verdict_holds_and_each_can_be_undone(folder):
    with reviewing(folder) as reviewer:
        reviewer.seek("pell", "wrong")
        reviewer.seek("tessel", "name", names=["Norvik", "Tessel Labs"])
        assert reviewer.table() ^ CORRECTED == {
            *("Pell Foods SUES Orvane", "Norvik BUYS Tessel", "Norvik BUYS Tessel Labs")
        }
        reviewer.seek("labs", "turned")
        assert "Tessel Labs BUYS Norvik" in reviewer.table()
        for _ in reviewer.history()["entries"]:
            reviewer.undo()
        assert reviewer.table() == NEWS


def test_rejecting_a_row_spares_its_namesake(tmp_path):
    records = [record(f"[Ostrel] {verb} [Dalby].", ("BUYS", 0, 1)) for verb in ("met", "bought")]
    for number, each in enumerate(records):
        each["spans"][0]["kb_id"] = f"Q{number}"
    with reviewing(store(tmp_path, records)) as reviewer:
        reviewer.judge(fact=reviewer.explore()["facts"][0]["key"], verdict="wrong")
        reviewer.table()
    assert [row["sentence"] for row in read_csv(tmp_path / "facts.csv")] == ["Ostrel bought Dalby."]


def test_an_event_falls_with_its_inner_one_and_an_accepted_one_brings_it_back(tmp_path, depre):
    def nested(marked):
        own = record(marked)
        outer, inner, theme = own["spans"]
        roles = [{"role": "Theme", "span": theme}], [{"role": "Theme", "span": inner, "event": 0}]
        events = zip(("Sale", "Halt"), (inner, outer), roles, strict=True)
        return own | {"events": [{"label": a, "trigger": b, "arguments": c} for a, b, c in events]}

    records = [nested("They [halted] the [sale] of [Dalby]."), nested("[Stop] [selling] [Quill].")]
    with reviewing(store(tmp_path / "out", records)) as reviewer:
        for search, hidden, verdict in (("dalby", "Halt", "wrong"), ("quill", "Sale", "right")):
            (fact,) = reviewer.explore(search=search, labels=[hidden])["facts"]
            reviewer.judge(fact=fact["key"], verdict=verdict)
        store(tmp_path / "out", [records[0], records[1] | {"events": []}])
        expected = {"selling Sale Theme: Quill", "Stop Halt Theme: selling (Theme: Quill)"}
        assert reviewer.table() == expected
    depre("export", tmp_path / "out", tmp_path / "all.csv", "--distinct")
    assert table(tmp_path, "all.csv") == expected


def test_merges_are_accepted_and_refused_and_another_alias_table_is_remembered(tmp_path):
    names = ("Orvane Marine", "Orvane", "Pell Foods", "Pell")
    records = [record(f"[{a}] bought [Firm{i}].", ("BUYS", 0, 1)) for i, a in enumerate(names)]
    (tmp_path / "names.csv").write_text("name,alias\nDalby,Firm0\n")
    write_fact_files(folder := store(tmp_path / "out", records), aliases=tmp_path / "names.csv")
    with reviewing(folder) as reviewer:
        while card := reviewer.names()["card"]:
            name, alias = (side["name"] for side in card["sides"])
            reviewer.merge(name=name, alias=alias, same=alias == "Orvane")
        assert reviewer.table() == {
            *("Orvane Marine BUYS Dalby", "Orvane Marine BUYS Firm1"),
            *("Pell Foods BUYS Firm2", "Pell BUYS Firm3"),
        }
    assert not (folder / "likely_aliases.csv").exists()


def converted(depre, output, *inputs):
    depre("convert", *inputs, output, "--parser", "blank:en", "--strict")
    return list(DocBin(store_user_data=True).from_disk(output).get_docs(Vocab()))


def claims(docs):
    return {f"{r.args[0]} {r.label} {r.args[1]}" for doc in docs for r in get_relations(doc)}


def test_convert_takes_only_what_was_judged_and_lets_it_overrule_a_teacher(folder, depre, tmp_path):
    docs = converted(depre, tmp_path / "judged.spacy", folder)
    assert claims(docs) == CORRECTED
    norvik, tessel, quill = ((s.start_char, s.end_char) for s in docs[1].spans["sc"])
    judged = get_judged(docs[1])
    assert judged.labels_of([norvik, quill]) == {"BUYS"}
    assert not judged.covers([norvik, tessel]) and not judged.covers([quill, norvik])

    taught = news()
    taught[1]["relations"][0]["label"] = "OWNS"
    teacher = store(tmp_path / "teacher", taught) / "results.jsonl"
    docs = converted(depre, tmp_path / "both.spacy", teacher, folder)
    assert len(docs) == 4 and claims(docs) == CORRECTED | {"Norvik OWNS Tessel"}
