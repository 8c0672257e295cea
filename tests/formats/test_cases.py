"""Files as real tools write them. All in `cases/` are fictional."""

import json
import stat
import tarfile
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from formats.samples import (
    ANN,
    DOCCANO,
    RESULT,
    SAMPLES,
    TEXT,
    frames,
    lines,
    mentions,
    triples,
    zipped,
)

from spacy_depre.annotations import get_info, get_judged
from spacy_depre.inputs import listing

CASES = Path(__file__).with_name("cases")
BUYS = [("Norvik", "BUYS", "Tessel")]


@pytest.fixture
def case(convert):
    return lambda name, *flags: convert({}, "--strict", *flags, path=str(CASES / name))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("in/doccano_users.zip", [BUYS, [("Orlund", "BUYS", "Pavik")]]),
        ("in/inception_project.zip", [[("Abc", "buys", "Def")], [("Ghi", "buys", "Jkl")]]),
        ("in/webanno_ctrl.tsv", [[("Abc", "buys", "Def")]]),
        ("in/doccano_crlf.jsonl", [BUYS]),
        ("in/doccano_meta_label.jsonl", [[("Norvik", "buys", "Zelda")]]),
        ("in/semeval_spaces.txt", [BUYS]),
        ("in/pubtator3.txt", [[("Aspirin", "treat", "pain")]]),
        ("formats/pairs.csv", [BUYS]),
        ("formats/opennre.jsonl", [BUYS]),
        ("formats/triples.json", [BUYS]),
        ("formats/ubiai.json", [BUYS]),
    ],
)
def test_each_gives_its_relations(case, name, expected):
    assert [triples(doc) for doc in case(name).read()] == expected


def test_ids_and_metadata(case):
    assert [get_info(d).id for d in case("in/inception_project.zip").read()] == [
        "one.txt",
        "two.txt",
    ]
    assert get_info(case("in/doccano_meta_label.jsonl").doc).meta["label"] == "news"
    assert case("in/brat_reference").doc.ents[0].kb_id_ == "Wiki:Q1"
    assert get_judged(case("in/dygie_unlabelled.jsonl").doc).tuples == ()


def test_spaces_beside_tags_leave_no_blank_token(case):
    doc = case("in/semeval_spaces.txt").doc
    assert doc.text == "The Norvik group bought Tessel ."
    assert not any(token.is_space for token in doc)


def test_a_given_doccano_unit_is_not_second_guessed(case):
    doc = case("in/doccano_crlf.jsonl", "--offsets", "utf-16").doc
    assert mentions(doc) == [("Norv", "ORG"), ("t Tess", "ORG")]


@pytest.mark.parametrize("label", ["news", ["news"], None, 3])
def test_a_doccano_label_that_is_no_list_of_spans_is_metadata(convert, label):
    doc = convert({"a.jsonl": lines(DOCCANO | {"label": label, "year": float("nan")})}).doc
    assert (len(triples(doc)), get_info(doc).meta) == (1, {"label": label, "year": None})


def test_label_studio_paths_are_refused_until_the_files_are_there(case, convert):
    assert "holds paths, such as /data/upload/1/8f2c1a9b" in case("in/label_studio_path.json").error
    export = (CASES / "in/label_studio_path.json").read_text()
    for name in ("article.txt", "upload/1/8f2c1a9b-article.txt"):
        doc = convert({"a.json": export, name: "Norvik buys Zelda."}, "--strict").doc
        assert triples(doc) == [("Norvik", "buys", "Zelda")]
    task = {"data": {"url": "s3://b/a.txt", "title": "A" * 50}, "annotations": [{"result": RESULT}]}
    assert "holds paths" in convert({"a.json": json.dumps([task])}).error
    task["data"]["text"] = TEXT
    assert convert({"a.json": json.dumps([task])}).doc.text == TEXT


def test_a_place_in_a_one_line_export_has_the_tasks_id(convert):
    tasks = [
        {"id": 41, "data": {"text": TEXT}, "annotations": [{"result": RESULT}]},
        {"id": 42, "data": {"text": "Norvik."}, "annotations": [{"result": RESULT}]},
        {"data": {"text": TEXT}, "annotations": []},
    ]
    output = convert({"a.json": json.dumps(tasks)}).output
    assert "a.json, line 1, id 42: 14 to 24" in output and "a.json, line 1, record 3" in output


def test_a_numbered_role_is_told_by_the_whole_corpus(case, convert):
    assert frames(case("in/brat_roles").doc)[1] == ("Sell", "Paid", [("ARG2", "Bob")])

    def last_roles(*events, **more):
        spans = "T1\tP 0 1\ta\nT2\tSell 2 3\tb\n"
        files = {f"{i}.ann": f"{spans}E1\tSell:T2 {roles}\n" for i, roles in enumerate(events)}
        docs = convert(files | {f"{i}.txt": "a b" for i in range(len(events))} | more).read()
        return [argument.role for argument in docs[-1]._.events[0].arguments]

    assert last_roles("ARG1:T1", "ARG2:T1") == last_roles("ARG2:T1") == ["ARG2"]
    assert last_roles("Theme:T1", "Theme2:T1") == ["Theme"]
    config = {"annotation.conf": "[events]\nSell\tPart:P, Part2?:P\n[attributes]\n"}
    assert last_roles("Part:T1 Part2:T1", **config) == ["Part", "Part2"]


def test_a_pubtator3_variant_is_found_by_part_of_its_id(convert):
    rows = [
        "1|t|V600E causes pain",
        "1\t0\t5\tV600E\tProteinMutation\ttmVar:p|SUB|V|600|E;HGVS:p.V600E;RS#:11;CorrespondingGene:6",
        "1\t13\t17\tpain\tDisease\tMESH:D1",
        "1\tassociate\tDisease|MESH:D1\tProteinMutation|RS#:11;HGVS:p.V600E;CorrespondingGene:6",
    ]
    doc = convert({"a.txt": "\n".join(rows)}, "--strict").doc
    assert (triples(doc), get_info(doc).symmetric) == (
        [("pain", "associate", "V600E")],
        ("associate",),
    )


@pytest.mark.parametrize("path", ["", "A.ANN", "A.TXT"])
@pytest.mark.parametrize("text", ["A.TXT", "a.Txt"])
def test_partners_are_found_in_any_letter_case(convert, path, text):
    path = text if path == "A.TXT" else path
    assert len(triples(convert({"A.ANN": ANN, text: TEXT}, path=path).doc)) == 1


def test_linked_folders_are_read_once_and_broken_links_are_listed(convert, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/a.jsonl").write_text(SAMPLES["jsonl"]["a.jsonl"])
    (folder := tmp_path / "corpus").mkdir()
    for name, target in [("a", "elsewhere"), ("b", "elsewhere"), ("up", ""), ("gone", "nothing")]:
        (folder / name).symlink_to(tmp_path / target)
    outcome = convert({}, path=str(folder))
    assert len(outcome.read()) == 1
    assert "2 × link to a folder" in outcome.output and "1 × link that leads" in outcome.output


def test_tar_links_are_followed_within_the_archive_only(convert, tmp_path):
    (tmp_path / "out.jsonl").write_text(SAMPLES["jsonl"]["a.jsonl"])
    with tarfile.open(fileobj=(data := BytesIO()), mode="w") as archive:
        for name, content in [("../a.txt", TEXT), ("../a.ann", ANN)]:
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, BytesIO(content.encode()))
        for name, kind, target in [
            ("../b.txt", tarfile.SYMTYPE, "a.txt"),
            ("../b.ann", tarfile.LNKTYPE, "../a.ann"),
            ("c.jsonl", tarfile.SYMTYPE, str(tmp_path / "out.jsonl")),
            ("loop", tarfile.SYMTYPE, "loop"),
        ]:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = kind, target
            archive.addfile(entry)
    outcome = convert({"x.tar": data.getvalue()})
    assert [get_info(doc).id for doc in outcome.read()] == ["a", "b"]
    assert "2 × link that leads to no file" in outcome.output


def test_zip_links_and_windows_paths(convert):
    link = zipfile.ZipInfo("b/a.txt")
    link.external_attr = stat.S_IFLNK << 16
    files = {"t.txt": TEXT, link: "../t.txt", "b\\a.ann": ANN}
    assert convert({"x.zip": zipped(files)}).doc.text == TEXT


def test_archives_in_archives_are_read_within_limits(convert, monkeypatch):
    nested = [zipped(SAMPLES["brat"])]
    for _ in range(4):
        nested.append(zipped({"inner.zip": nested[-1]}))
    assert convert({"x.zip": nested[3]}, "--include", "a.*").doc.text == TEXT
    assert "more than 4 archives deep" in convert({"x.zip": nested[4]}).error
    monkeypatch.setattr(listing, "MAX_BYTES", 10)
    assert "inner.zip holds more than" in convert({"x.zip": nested[1]}).error


def test_an_unknown_format_shows_a_record_that_converts(convert):
    example = convert({"a.txt": "Just words."}).error.splitlines()[-1]
    assert triples(convert({"a.jsonl": example}).doc) == [("A", "buys", "B")]
