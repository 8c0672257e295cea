import pytest
from formats.samples import DOCCANO, JSONL, ONEIE, SAMPLES, lines, mentions, span, triples

from spacy_depre import to_record
from spacy_depre.annotations import get_info
from spacy_depre.inputs import file as input_file


def jsonl(*records):
    return {"a.jsonl": lines(*records)}


def labelled(*labels):
    args = JSONL["relations"][0]["args"]
    return jsonl(JSONL | {"relations": [{"label": label, "args": args} for label in labels]})


def test_the_parser_tags_and_parses_but_adds_no_entities(convert):
    doc = convert(SAMPLES["jsonl"], parser="en_core_web_sm").doc
    assert (doc[1].tag_, doc[1].pos_, doc[1].lemma_, doc[0].dep_) == ("VBD", "VERB", "buy", "nsubj")
    assert [ent.text for ent in doc.ents] == ["Norvik", "Zelda Labs"]
    assert get_info(doc).parser.startswith("en_core_web_sm-3.")
    assert get_info(convert(SAMPLES["jsonl"]).doc).parser is None


def test_sentences_respect_mentions_and_the_corpus_but_not_relations(convert):
    text = "We saw the film. It Is Over was long. The cast was good."
    records = [
        {"version": 1, "text": text},
        {"text": text, "spans": [span(11, 27, "FILM")]},
        {"text": text, "sentences": [[0, 6], [7, 56]]},
        {"text": text, "relations": [{"label": "in", "args": [span(0, 2), span(42, 46)]}]},
    ]
    docs = convert(jsonl(*records), parser="en_core_web_sm").read()
    starts = [[sentence.start_char for sentence in doc.sents] for doc in docs]
    assert starts == [[0, 17, 38], [0, 38], [0, 7], [0, 17, 38]]


def test_a_missing_parser_gives_the_install_command(convert):
    assert "spacy download xx_none_lg" in convert(SAMPLES["jsonl"], parser="xx_none_lg").error


def test_edges_in_tokens_and_white_space_lose_nothing_and_are_reported(convert):
    event = {"label": "Rise", "trigger": span(20, 30)}
    record = {"text": "antiIL2 stops   overexpression", "events": [event]}
    outcome = convert(jsonl(record | {"spans": [span(4, 8, "GENE"), span(14, 16, "GAP")]}))
    assert mentions(outcome.doc) == [("  ", "GAP"), ("IL2", "GENE")]
    assert [ent.text for ent in outcome.doc.ents] == ["IL2"]
    assert outcome.doc._.events[0].trigger.text == "expression"
    for note in ("'anti' + 'IL2'", "'over' + 'expression'", "hints at the answer", "'IL2 '"):
        assert note in outcome.output


def test_a_faulty_span_is_left_out_with_what_needs_it(convert):
    files = {"a.jsonl": lines(DOCCANO, DOCCANO | {"text": "Norvik left."})}
    outcome = convert(files)
    assert [len(doc._.relations) for doc in outcome.read()] == [1, 0]
    assert mentions(outcome.read()[1]) == [("Norvik", "ORG")]
    assert "a.jsonl, line 2: 14 to 24 is no span" in outcome.output
    assert "a.jsonl, line 2: Relation 'buys' needs" in outcome.output
    assert "a.jsonl, line 2: 14 to 24" in convert(files, "--strict").error


def test_negative_labels(convert):
    files = labelled("buys", "OTHER", "No_Rel", "nothing")

    def kept(*flags):
        return [label for _, label, _ in triples(convert(files, *flags).doc)]

    assert kept() == ["buys", "nothing"]
    assert kept("--negative", "Nothing", "--positive", "Other") == ["OTHER", "buys"]


def test_labels_that_look_alike_are_one_and_other_spellings_are_pointed_out(convert):
    outcome = convert(labelled("caf\xe9", " cafe\u0301 ", "CAF\xc9"))
    assert [label for _, label, _ in triples(outcome.doc)] == ["CAFÉ", "café"]
    assert "'café' and 'CAFÉ'" in outcome.output


def test_symmetric_labels_reach_every_document_as_the_data_spells_them(convert):
    files = labelled("Merges-With") | {"b.jsonl": lines({"version": 1, "text": "None."})}
    outcome = convert(files, "--symmetric", "merges_with", "--symmetric", "typo")
    assert [get_info(doc).symmetric for doc in outcome.read()] == [("Merges-With",)] * 2
    assert "--symmetric typo" in outcome.output


def test_a_split_is_seeded_and_keeps_a_documents_sentences_together(convert):
    records = [
        ONEIE | {"doc_id": i // 2, "sent_id": i, "tokens": [*ONEIE["tokens"], str(i)]}
        for i in range(40)
    ]

    def parts(*flags):
        outcome = convert(jsonl(*records), "--split", "0.8,0.1,0.1", *flags, out="corpus")
        files = ("train.spacy", "dev.spacy", "test.spacy")
        return [[get_info(doc).id for doc in outcome.read(file)] for file in files]

    first = parts()
    assert [len(part) for part in first] == [32, 4, 4]
    assert sorted(sum(first, [])) == list(range(40))
    assert all(i ^ 1 in part for part in first for i in part)
    assert parts("--seed", "0") == first != parts("--seed", "1")


def test_a_split_leaves_no_part_empty_and_no_stale_file(convert):
    files = jsonl(*({"version": 1, "text": text} for text in "abc"))
    outcome = convert(files, "--split", "0.98,0.01,0.01", out="corpus")
    assert [len(outcome.read(path.name)) for path in outcome.path.iterdir()] == [1, 1, 1]
    assert "another split" in convert(files, "--split", "0.5,0.5", out=str(outcome.path)).error


def test_a_failure_leaves_the_earlier_output_whole(convert):
    earlier = convert(SAMPLES["jsonl"])
    relation = JSONL["relations"][0] | {"roles": ["one"]}
    failed = convert(jsonl(JSONL, JSONL | {"relations": [relation]}), out=str(earlier.path))
    assert "line 2: Relation 'buys' has 2 arguments but 1 roles" in failed.error
    assert triples(earlier.doc) == [("Norvik", "buys", "Zelda Labs")]


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        (SAMPLES["jsonl"], ["--split", "0.9,0.2"], "add up to 1"),
        (SAMPLES["jsonl"], ["--split", "0.9,0.1"], "must be a folder"),
        (SAMPLES["jsonl"], ["--format", "conll"], "Choose from: semeval"),
        (SAMPLES["jsonl"], ["--offsets", "bytes"], "Choose from: utf-16"),
        (SAMPLES["jsonl"], ["--mask-entities"], "is for tacred"),
        (SAMPLES["brat"], ["--format", "dygie"], "No file in in is in the format dygie"),
        (SAMPLES["dygie"] | SAMPLES["doccano"], [], "could be: dygie (in/a.json), doccano"),
        (SAMPLES["jsonl"] | {"b.jsonl": '{"text": "cut'}, [], "b.jsonl, line 1: the record"),
        ({"a.txt": "Just words."}, [], "Name it with --format: semeval"),
        ({"a.jsonl": "\n"}, [], "in is empty"),
        (SAMPLES["spouse"] | {"a.tsv": "d::span:0:1\td::span:3:4"}, [], "a.tsv, line 1: expected"),
        ({"a.jsonl": ""}, ["--format", "jsonl"], "no jsonl document"),
        ({"a.json": '[{"version": 1, "text": "a"},'}, [], "cut off"),
        ({"a.json": '{"a":' * 100_000}, [], "a.json, line 1: the record"),
        (jsonl(JSONL, JSONL | {"spans": [{"start": "x"}]}), [], "line 2: spans[0].start is 'x'"),
        (jsonl({"version": 1, "text": "a\ud83d"}), [], "line 1: text is"),
        (jsonl({"version": 1, "text": "a" * 1_000_001}), [], "the limit is 1,000,000"),
        ({}, [], "There is no file or folder at in"),
    ],
)
def test_bad_input_is_explained(convert, files, flags, message):
    assert message in convert(files, *flags).error


def test_a_file_past_the_size_limit_is_refused(convert, monkeypatch):
    monkeypatch.setattr(input_file, "MAX_BYTES", 10)
    assert "a.txt holds more than" in convert({"a.txt": "x" * 11, "a.ann": ""}).error


def test_likely_mistakes_are_pointed_out(convert):
    outcome = convert(jsonl({"version": 1, "text": "", "relation": []}, {"text": ""}))
    assert [to_record(doc)["meta"] for doc in outcome.read()] == [{"relation": []}, {}]
    for note in ("unknown key", "no relation and no event", "no annotations", "text given again"):
        assert note in outcome.output


def test_verbose_lists_every_case(convert):
    files = jsonl(*[JSONL | {"spans": [span(0, 99)]}] * 8)
    assert "line 8: 0 to 99" not in convert(files).output
    assert "line 8: 0 to 99" in convert(files, "--verbose").output


def test_clusters_and_an_events_evidence_are_kept(convert):
    event = {
        "label": "Buy",
        "trigger": span(7, 13),
        "evidence": [{"span": span(0, 6), "weight": 1}],
    }
    clusters = [
        {"mentions": [span(0, 6), span(27, 31), span(40, 50)], "id": "Q1", "name": "Norvik"}
    ]
    record = to_record(
        convert(jsonl(JSONL | {"version": 2, "events": [event], "clusters": clusters})).doc
    )
    (cluster,) = record["clusters"]
    assert ([m["start"] for m in cluster["mentions"]], cluster["id"]) == ([0, 27], "Q1")
    assert [e["span"]["end"] for e in record["events"][0]["evidence"]] == [6]
