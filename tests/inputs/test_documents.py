"""All the text here is fictional."""

import datetime
import gzip
import json
import tarfile
import zipfile

import duckdb
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from spacy_depre.inputs import documents
from spacy_depre.inputs.documents import DocumentSource
from spacy_depre.inputs.listing import SkippedFiles

TEXT = "René’s firm bought Orvane Ltd."


def write(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return [folder / name for name in files]


def read(*paths, **options):
    """Each document's record by its id, or why it has none."""
    (source := DocumentSource(paths, **options)).check()
    found = {}
    for item in source.items():
        try:
            record = item.record()
            found[record.get("id", item.place)] = record
        except ValueError as error:
            found[item.place] = {"text": f"ERROR {error}"}
    return found


def texts(*paths, **options):
    return {id_: record["text"] for id_, record in read(*paths, **options).items()}


def skipped(path):
    DocumentSource([path]).count(heard := SkippedFiles())
    return "\n".join(heard.messages())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_every_kind_of_text_in_every_encoding(tmp_path, encoding):
    record = json.dumps({"text": TEXT}, ensure_ascii=False)
    files = {
        "a.txt": TEXT,
        "b.csv": f";text\r\n0;{TEXT}\r\n",
        "c.jsonl": f"{record}\r\n",
        "d.json": f"[{record}]",
    }
    write(tmp_path, {name: text.encode(encoding) for name, text in files.items()})
    assert texts(tmp_path) == dict.fromkeys(["a.txt", "b.csv:2", "c.jsonl:1", "d.json:1"], TEXT)


def test_a_stray_quotation_mark_in_a_tsv_file_costs_no_document(tmp_path):
    rows = {"1": '"We are growing, said Ida.', "2": "Tom left.", "3": 'Pipes of 12"', "4": "End."}
    lines = "".join(f"{id_}\t{text}\n" for id_, text in rows.items())
    assert texts(*write(tmp_path, {"quote.tsv": f"id\ttext\n{lines}"})) == rows


def test_parquet_may_store_text_as_bytes(tmp_path):
    query = "SELECT encode('Zoë’s \"firm\"') AS text, encode('Åse') AS author, 7 AS id"
    duckdb.sql(query).write_parquet(str(path := tmp_path / "a[1].parquet"))
    wanted = {7: {"id": 7, "text": 'Zoë’s "firm"', "meta": {"author": "Åse"}}}
    assert read(path) == wanted
    assert read(*write(tmp_path, {"b.parquet.gz": gzip.compress(path.read_bytes())})) == wanted


def test_each_sheet_of_a_workbook_is_a_table(tmp_path):
    book = Workbook()
    for row in (["News"], [], ["Text", "date", "n"], [TEXT, datetime.datetime(2024, 3, 1), 2.0]):
        book.active.append(row)
    book.create_sheet("Notes").append(["Nothing here"])
    book.create_sheet("Empty")
    more = book.create_sheet("More")
    for row in (["id", "text", "note"], [5, "Two\nlines"]):
        more.append(row)
    book.save(path := tmp_path / "news.xlsx")
    write(tmp_path, {"~$news.xlsx": "lock"})
    assert read(tmp_path) == {
        "news.xlsx:4": {"text": TEXT, "meta": {"date": "2024-03-01", "n": "2"}},
        "5": {"id": "5", "text": "Two\nlines", "meta": {"note": ""}},
    }
    assert skipped(path).endswith("news.xlsx, sheet Notes")


@pytest.mark.parametrize(
    "foreign",
    [
        {"version": "3.1"},
        {"version": 7},
        {"tokens": 120},
        {"tokens": ["a", "b"]},
        {"sentences": 2},
        {"meta": "x"},
        {"events": "trade fair", "relations": ["good"]},
        {"spans": 3, "clusters": [1], "symmetric": True},
        {"id": {"$oid": "a"}, "_id": 1},
    ],
)
def test_a_strangers_keys_are_metadata(tmp_path, foreign):
    (path,) = write(tmp_path, {"a.jsonl": json.dumps({"Text": TEXT} | foreign)})
    assert read(path) == {"a.jsonl:1": {"text": TEXT, "meta": foreign}}


def test_keys_of_json_objects_can_be_named(tmp_path):
    record = {"body": TEXT, "text": "teaser", "no": 1.0}
    for content in (json.dumps(record), json.dumps([record]), json.dumps({"articles": [record]})):
        (path,) = write(tmp_path, {"a.json" if "[" in content else "a.jsonl": content})
        assert read(path, text_column="Body", id_column="no") == {
            1: {"id": 1, "text": TEXT, "meta": {"text": "teaser"}}
        }
    assert "--text-column" in texts(*write(tmp_path, {"b.jsonl": '{"body": "x"}'}))["b.jsonl:1"]


def test_an_array_may_be_named_like_json_lines(tmp_path):
    (path,) = write(tmp_path, {"a.jsonl": json.dumps([{"text": "A"}, {"text": "B"}], indent=1)})
    assert texts(path) == {"a.jsonl:1": "A", "a.jsonl:2": "B"}


def test_tables_are_read_beside_texts_unless_they_hold_none(tmp_path):
    files = {"README.md": "Hello", "index.csv": "file,year\n", "news.csv": f"text\n{TEXT}\n"}
    readme, index, _, _ = write(tmp_path, files | {"package.json": '{"name": "x"}'})
    assert texts(tmp_path) == {"README.md": "Hello", "news.csv:2": TEXT}
    assert "2 × table without a column 'text' (name its column with --text-column)" in skipped(
        tmp_path
    )
    with pytest.raises(ValueError, match="no column 'text', but 'file, year'"):
        read(readme, index)
    with pytest.raises(ValueError, match="no column 'body'"):
        read(tmp_path, text_column="body")


def test_several_inputs_have_distinct_ids_and_are_read_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["may/a.txt", "x/news/a.txt", "y/news/a.txt", "b.txt"]
    write(tmp_path, {name: name for name in names})
    inputs = ["may", "x/news", "y/news", "b.txt", "may/a.txt", tmp_path / "may"]
    assert texts(*inputs) == {name: name for name in names}
    assert DocumentSource(inputs).count() == len(names)


def test_archives_are_read_like_folders_and_damage_costs_only_itself(tmp_path):
    (text,) = write(tmp_path, {".a.txt": TEXT})
    with tarfile.open(tmp_path / ".in.tgz", "w:gz") as tar:
        tar.add(text, "./sub/a.txt")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        archive.write(tmp_path / ".in.tgz", "in.tgz")
        archive.writestr("__MACOSX/b.txt", "junk")
        archive.writestr("logo.png", "junk")
    write(tmp_path, {"bad.zip": "junk", "cut.json": '["One", {"text": ', "z.txt": "Last"})
    found = texts(tmp_path)
    assert "cannot be unpacked" in found.pop("bad.zip")
    assert "not valid JSON" in found.pop("cut.json")
    assert found == {"all.zip/in.tgz/sub/a.txt": TEXT, "cut.json:1": "One", "z.txt": "Last"}
    assert skipped(tmp_path).endswith("all.zip/logo.png")


def test_a_link_to_a_folder_is_followed_once(tmp_path):
    write(tmp_path, {"in/a.txt": "A", "elsewhere/b.txt": "B"})
    for name, target in (("more", "elsewhere"), ("up", "."), ("same", "in")):
        (tmp_path / "in" / name).symlink_to(tmp_path / target)
    assert texts(tmp_path / "in") == {"a.txt": "A", "more/b.txt": "B"}
    assert "2 × link to a folder" in skipped(tmp_path / "in")


def test_an_endless_line_is_one_failure(tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "MAX_RECORD_LENGTH", 20)
    (path,) = write(tmp_path, {"a.jsonl": json.dumps({"text": "a" * 100}) + '\n{"text": "b"}'})
    first, second = texts(path).values()
    assert "20 characters or more" in first and second == "b"


@given(st.lists(st.text()), st.sampled_from(["\n", "\r\n", "\n \n"]), st.booleans())
def test_jsonl_lines_survive_any_way_of_saving(tmp_path_factory, texts, ending, bom):
    path = tmp_path_factory.getbasetemp() / "property.jsonl"
    lines = [json.dumps({"text": text}, ensure_ascii=False) for text in texts]
    path.write_bytes(ending.join(lines).encode("utf-8-sig" if bom else "utf-8"))
    assert [item.data for item in DocumentSource([path]).items()] == lines
