import bz2
import gzip
import json
import lzma
from functools import partial
from io import BytesIO, StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_depre.inputs import json_values
from spacy_depre.inputs.file import InputFile
from spacy_depre.inputs.keys import text_key
from spacy_depre.inputs.sheets import split_rows

WESTERN = ["Zoë’s “firm”", "Peña works for Orvane Ltd.", "Niccolò Rossi paid £5m.", "Müller"]


def file(data, name="a.txt"):
    return InputFile(name, partial(BytesIO, data))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("words", WESTERN)
def test_text_is_read_as_it_was_saved(words, encoding):
    for text in (words, "A plain line.\r\n" * 6000 + words + "\r\n"):
        assert file(text.encode(encoding)).text() == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("id\nRené Brenn works for Tessel Inc.", "utf-16-le"),
        ("Ida Brenn works for Tessel Inc.", "utf-16-be"),
        ("Компания купила завод в Москве в прошлом году.", "cp1251"),
        ("Компания купила завод в Москве в прошлом году.", "koi8-r"),
        ("Spółka z Łodzi kupiła część udziałów w zakładzie, który należał do Żabiej.", "cp1250"),
        ("Nowa spółka\n\nFirma z Łodzi kupiła część udziałów, które należały do Żabiej.", "cp1250"),
        ("Η εταιρεία αγόρασε ένα εργοστάσιο στην Αθήνα.", "cp1253"),
        ("Åse Sørensen works for Muñoz Ltd.", "cp1252"),
        ("東京の会社が大阪の工場を買収した。", "cp932"),
        ('<meta charset="iso-8859-1"> René’s', "utf-8"),
    ],
)
def test_other_encodings(text, encoding):
    assert file(text.encode(encoding)).text() == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf8_is_never_taken_for_anything_else(text):
    assert file(text.encode()).text() == text


def test_a_damaged_line_is_named_and_does_not_garble_the_others():
    lines = file("Zoë\n".encode() + b"caf\xe9\n").lines()
    assert next(lines) == ("a.txt, line 1", "Zoë")
    with pytest.raises(ValueError, match=r"a\.txt, line 2: Character 4 is the byte 0xe9"):
        next(lines)


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_by_content(compress):
    data = compress("Zoë".encode("utf-16"))
    assert file(data).text() == "Zoë"
    with pytest.raises(ValueError, match=r"a\.txt is damaged"):
        file(data[:-9]).text()


SCALARS = st.none() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
VALUES = SCALARS | st.dictionaries(st.text(), SCALARS | st.lists(SCALARS))


@given(st.lists(VALUES), st.sampled_from([None, 1]), st.booleans(), st.integers(1, 9))
def test_json_values_do_not_depend_on_where_reading_pauses(values, indent, as_array, chunk):
    lines = "\n".join(json.dumps(value, indent=indent) for value in values)
    stream = StringIO(json.dumps(values, indent=indent) if as_array else lines)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "CHUNK_LENGTH", chunk)
        assert [each.value for each in json_values.json_values(stream, str, 10**6)] == values


def test_json_values_are_placed():
    values = file(b'[{"id": "x"}, {"id": "y"},\n\n{}, 5,\n{"a": }]').values()
    places = [next(values)[0].removeprefix("a.txt, ") for _ in range(4)]
    assert places == ["line 1, id x", "line 1, id y", "line 3", "line 3, record 4"]
    with pytest.raises(ValueError, match="line 4: the record that starts here is not valid"):
        next(values)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ('1\t"We grow\n2\tTom\n\n3\tpipes of 12"\n', ['"We grow', "Tom", 'pipes of 12"']),
        ('1\t"Two\nlines"\n2\tTom\n', ["Two\nlines", "Tom"]),
        ('1\t"First\n\tIndented"\n', ["First\n\tIndented"]),
        ('1\t"Name:\tIda\nAge:\t3"\n', ["Name:\tIda\nAge:\t3"]),
    ],
)
def test_stray_quotation_marks_between_tabs_swallow_no_rows(text, cells):
    rows = split_rows(StringIO(f"id\ttext\n{text}"), "\t")
    assert [row.cells[1] for row in rows] == ["text", *cells]


def test_the_key_of_a_text_goes_by_its_words():
    assert text_key("René’s ﬁrm, Ltd.") == text_key("RENE\u0301 ’s  firm ,\r\nltd .")
    assert text_key("Well 1.2") != text_key("Well 1-2")
