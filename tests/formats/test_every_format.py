import gzip
import io

import pytest
from formats.samples import SAMPLES, TEXT, lines, tarred, triples, zipped
from hypothesis import given
from hypothesis import strategies as st

from spacy_depre import to_record
from spacy_depre.cli.convert import FORMATS
from spacy_depre.formats.build import build_docs
from spacy_depre.formats.options import Options, ReaderContext
from spacy_depre.formats.parser import load_parser
from spacy_depre.formats.readers import READERS
from spacy_depre.formats.report import ConversionReport
from spacy_depre.formats.resolve import resolve
from spacy_depre.inputs.file import InputFile

STRAYS = {
    "README.txt": "Caf\xe9 notes".encode("latin-1"),
    "annotation.conf": "[entities]\nORG\n",
    "types.json": '{"entities": {}}',
    ".DS_Store": b"\x00\x01\xff",
    "__MACOSX/._a.ann": b"\x00\x05\xff",
}
# A DocBin is no text, and two corpora have labels of their own. Those are tested elsewhere.
every_format = pytest.mark.parametrize("name", list(SAMPLES))


def test_the_help_lists_every_reader():
    assert FORMATS.replace(" or", ",").split(", ") == list(READERS)
    assert READERS.keys() - SAMPLES.keys() == {"docbin", "knowledgenet", "acquisitions", "verdicts"}


@every_format
def test_is_recognised_among_strays(convert, name):
    outcome = convert(SAMPLES[name] | STRAYS)
    assert f"Format: {name}\n" in outcome.output
    assert outcome.doc.text == TEXT
    assert triples(outcome.doc) == [("Norvik", "buys", "Zelda Labs")]
    assert "annotation.conf" in outcome.output


@every_format
def test_gives_the_same_however_it_was_saved(convert, name):
    files = SAMPLES[name]
    clean = to_record(convert(files, "--strict", "--format", name).doc, tokens=True)
    windows = {file: "\ufeff" + text.replace("\n", "\r\n") for file, text in files.items()}
    gzipped = {f"{file}.gz": gzip.compress(text.encode()) for file, text in files.items()}
    utf16 = {file: text.replace("UTF-8", "UTF-16").encode("utf-16") for file, text in files.items()}
    for other in (windows, utf16, gzipped, {"x.zip": zipped(files)}):
        assert to_record(convert(other, "--strict").doc, tokens=True) == clean


@every_format
def test_survives_our_own_format(convert, name):
    record = to_record(convert(SAMPLES[name]).doc, tokens=True)
    assert to_record(convert({"a.jsonl": lines(record)}, "--strict").doc, tokens=True) == record


@every_format
def test_a_broken_line_is_named_and_nothing_is_written(convert, name):
    (file, text), *others = SAMPLES[name].items()
    broken = '"{" oops\n' if name == "pairs" else "{ oops\n"
    outcome = convert({file: text + broken, **dict(others)})
    assert f"{file}, line {text.count(chr(10)) + 1}:" in outcome.error
    assert [path.name for path in outcome.path.parent.iterdir()] == ["in"]


@pytest.fixture(scope="module")
def nlp():
    return load_parser("blank:en")


@every_format
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_with_its_name(nlp, name, data):
    (file, text), *others = SAMPLES[name].items()
    digits = [i for i, char in enumerate(text) if char.isdigit()] or [0]
    at = data.draw(st.sampled_from(digits) | st.integers(0, len(text)))
    patch = data.draw(st.sampled_from(["", "0", "3", "99", "-1", "\t", "\n", " ", '"', "|", "😀"]))
    files = [(file, text[:at] + patch + text[at + data.draw(st.integers(0, 2)) :]), *others]
    sources = [InputFile(path, lambda text=text: io.BytesIO(text.encode())) for path, text in files]
    report = ConversionReport()
    try:
        drafts = READERS[name].read(sources[0], ReaderContext(Options(), report, sources))
        documents = [(draft, resolve(draft, Options(), report)) for draft in drafts]
        docs = list(build_docs(documents, nlp, report))
    except ValueError as error:
        assert str(error).startswith(file)
    else:
        assert [doc.text for doc in docs] == [draft.text for draft, _ in documents]
        kept = sum(len(doc._.relations) for doc in docs)
        assert report.lost or kept == sum(len(draft.relations) for draft, _ in documents)


def test_include_picks_members(convert):
    brat = SAMPLES["brat"]
    files = {f"x/{part}/{part}{name[1:]}": brat[name] for part in ("train", "dev") for name in brat}
    for inputs, path in ((files, ""), ({"c.tgz": tarred(files)}, "c.tgz")):
        assert to_record(convert(inputs, "--include", "*/dev/*", path=path).doc)["id"] == "dev"
        assert "matches --include */test/*" in convert(inputs, "--include", "*/test/*").error


def test_a_damaged_archive_is_named(convert):
    files = SAMPLES["brat"]
    assert "x.zip cannot be unpacked" in convert({"x.zip": zipped(files)[:60]}).error
    assert "x.tgz cannot be unpacked" in convert({"x.tgz": tarred(files)[:60]}).error
    assert "a.json.gz is damaged" in convert({"a.json.gz": gzip.compress(b"[1, 2]")[:-9]}).error
