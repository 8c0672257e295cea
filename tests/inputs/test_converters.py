"""PDFs, Word files, web pages and e-mail give their text, or fail with their cause.

All names in the sample texts are fictional.
"""

import gzip
import textwrap
from contextlib import suppress
from email.message import EmailMessage
from html import escape
from io import BytesIO

import docx
import pytest
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from hypothesis import given
from hypothesis import strategies as st

from spacy_depre.inputs import converters
from spacy_depre.inputs.converters import Part, convert
from spacy_depre.inputs.documents import DocumentSource
from spacy_depre.pipeline.layout import read_layout

HEADLINE = "Norvik Bank denies layoffs"
PROSE = (
    "Orvane Corporation, which Ida Brenn has run from Oslo since last year, bought Tessel Robotics "
    "Inc. on Monday, a day after Norvik Bank had refused to raise its own offer for the firm."
)
ITEMS = ["Ida Brenn, Orvane Corporation", "Tom Halvorsen, Norvik Bank"]
CELLS = ["Lena Quist", "Zelmar Ltd", "Karl Dunmore", "Bexley Inc"]
BLOCKS = [HEADLINE, PROSE, *ITEMS, *CELLS]
SCAN = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def at(x, y, *lines, size=10):
    """Lines of a PDF's page, from `y` points under its top."""
    return " ".join(
        f"BT /F {size} Tf {x} {792 - y - 1.2 * size * n} Td <{line.encode('cp1252').hex()}> Tj ET "
        for n, line in enumerate(lines)
    )


def pdf(*pages, trailer="", page_keys=""):
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
        "<</CreationDate(D:20240305101500Z)>>",
    ]
    for page in pages:
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F{font}>>>>"
            f"{page_keys}/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(page)}>>stream\n{page}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R/Info 3 0 R{trailer}>>\n%%EOF".encode()


def saved(document):
    document.save(stream := BytesIO())
    return stream.getvalue()


def word_file(*paragraphs):
    document = docx.Document()
    for xml in paragraphs:
        document.element.body.append(parse_xml(f"<w:p {nsdecls('w')}>{xml}</w:p>"))
    return saved(document)


def message(body="See below.", subject=HEADLINE, **options):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Zoë Brenn <zoe@example.org>", subject
    mail["Date"] = "Tue, 05 Mar 2024 10:15:00 +0100"
    mail.set_content(body, **options)
    return mail


def read(suffix, data):
    return convert(Part.of("", suffix, data.encode() if isinstance(data, str) else bytes(data)))


def blocks(suffix, data):
    return [block.strip("\n") for block in read(suffix, data)["text"].split("\n\n")]


PAGE = (
    at(72, 90, HEADLINE, size=16)
    + at(72, 120, *textwrap.wrap(PROSE, 75))
    + at(90, 170, *ITEMS)
    + "".join(at(72 + 150 * (n % 2), 210 + 12 * (n // 2), cell) for n, cell in enumerate(CELLS))
)
ARTICLE = f"""<h1>{HEADLINE}</h1><p>{textwrap.fill(PROSE, 50).replace("Ida", "<b>I</b>da")}
<ul><li>{ITEMS[0]}<li>{ITEMS[1]}</ul>
<table><tr><td>{CELLS[0]}<td>{CELLS[1]}<tr><td>{CELLS[2]}<td>{CELLS[3]}</table>"""
SITE = f"""<title>{HEADLINE} | Daily Tarnow</title><style>p {{}}</style>
<meta property="article:published_time" content="2024-03-05T10:15:00Z">
<header>Daily Tarnow</header><nav>Sections <a href="/">Home</a></nav>
<ul><li><a href="/a">World</a><li><a href="/b">Sport</a></ul>
<div class="cookie-banner">We use cookies.</div><script>write("<p>Zelmar sued Bexley")</script>
<div class="has-sidebar">{ARTICLE}<p hidden>Log in</p><!-- Draft --></div>
<aside>Bexley buys Zelmar</aside><footer>Tarnow Media owns this site.</footer>"""


def article_in_word():
    document = docx.Document()
    document.core_properties._element.clear()
    document.core_properties.created = message()["Date"].datetime
    document.sections[0].header.paragraphs[0].text = "Daily Tarnow"
    document.add_heading(HEADLINE, 0)
    for text in (PROSE, *ITEMS):
        document.add_paragraph(text)
    table = document.add_table(2, 2)
    for number, text in enumerate(CELLS):
        table.cell(*divmod(number, 2)).text = text
    return saved(document)


def article_in_mail():
    mail = message("Your program cannot show this.")
    mail.add_alternative(ARTICLE.partition("</h1>")[2], subtype="html")
    return bytes(mail)


SAMPLES = {".pdf": pdf(PAGE), ".docx": article_in_word(), ".html": SITE.encode()}
SAMPLES[".eml"] = article_in_mail()


@pytest.mark.parametrize("suffix", SAMPLES)
def test_an_article_is_the_same_in_every_format(suffix, tmp_path):
    (tmp_path / f"a{suffix.upper()}.gz").write_bytes(gzip.compress(SAMPLES[suffix]))
    (record,) = (item.record() for item in DocumentSource([tmp_path]).items())
    assert record["text"].split("\n\n") == BLOCKS
    assert (record["meta"]["title"], record["meta"]["date"]) == (HEADLINE, "2024-03-05")


def test_a_cell_in_lower_case_starts_a_sentence():
    text = read(".html", "<table><tr><td>Ida Brenn<td>chair<td>Orvane")["text"]
    assert [text[start:].split()[0] for start in read_layout(text, None).starts] == [
        "chair",
        "Orvane",
    ]


def test_a_sentence_runs_on_past_columns_footnotes_and_running_lines():
    lines = [
        "Orvane Corporation, which Ida Brenn has",
        "run from Oslo since last year, had bought",
        "Tessel Robotics Inc. on Monday, just a day",
        "after a long and bitter dispute with Halvor-",
        "sen Marine, and with those who had backed",
        "Norvik Bank.",
    ]
    running = [at(72, 50, f"Report {n}") + at(300, 740, str(n)) for n in (1, 2, 3)]
    first = at(72, 650, *lines[:2]) + at(320, 100, *lines[2:4]) + at(320, 690, "A note.", size=7)
    pages = [first, at(72, 100, *lines[4:]), at(72, 100, "The end.")]
    record = read(".pdf", pdf(*map(str.__add__, running, pages)))
    sentence = " ".join(lines).replace("Halvor- sen ", "Halvorsen \f")
    assert record["text"] == f"A note.\n\n{sentence}\n\n\fThe end."
    assert record["meta"]["pages"] == 3
    assert len(read_layout(record["text"], None).starts) == 2


def test_a_sentence_that_each_page_repeats_is_no_header():
    page = at(72, 72, "Ida Brenn works for Orvane.") + at(72, 120, "She lives in Oslo.")
    assert read(".pdf", pdf(page, page))["text"].count("Ida Brenn") == 2


def test_a_table_that_runs_over_pages_loses_no_row():
    rows = [at(72, 80 + 30 * n, f"Ida Brenn {n}") + at(300, 80 + 30 * n, "12") for n in range(22)]
    text = read(".pdf", pdf(*("".join(rows) + at(300, 770, number) for number in "12")))["text"]
    assert text.split() == "".join(f"Ida Brenn {n} 12 " for n in range(22)).split() * 2


def test_a_footnotes_mark_is_no_part_of_a_word():
    page = "BT /F 10 Tf 72 400 Td (Ida joined Orvane) Tj /F 7 Tf 4 Ts (12) Tj ET"
    assert blocks(".pdf", pdf(page)) == ["Ida joined Orvane"]


def test_the_wide_spaces_of_a_justified_line_part_no_cells():
    full = at(72, 288, "It was said on Monday that the very well liked")
    full += at(72, 300, "chair, who has run this firm since last May, sold")
    loose = at(72, 312, "Orvane") + at(159, 312, "Corporation")
    page = full + loose + at(264.9, 312, "sold") + at(72, 324, "goods.")
    assert len(blocks(".pdf", pdf(page))) == 1


def test_a_turned_page_is_read_as_it_is_shown():
    turned = pdf(f"0 1 -1 0 792 0 cm {PAGE}", page_keys="/Rotate 90")
    assert blocks(".pdf", turned) == BLOCKS


def test_a_scanned_page_among_others_is_named_and_counted():
    record = read(".pdf", pdf(at(72, 300, "One."), SCAN, at(72, 300, "Three.")))
    assert (record["text"], record["meta"]["unread"]) == ("One.\n\n\f\fThree.", "scanned pages 2")


def test_word_is_read_with_its_changes_accepted():
    data = word_file(
        "<w:r><w:t xml:space='preserve'>Orvane </w:t></w:r><w:del><w:r><w:delText>sold</w:delText>"
        "</w:r></w:del><w:ins><w:r><w:t>bought</w:t><w:tab/></w:r></w:ins>"
        "<w:r><w:pict><w:txbxContent><w:p><w:r><w:t>A box</w:t></w:r></w:p></w:txbxContent>"
        "</w:pict></w:r><w:hyperlink><w:r><w:t>Tessel</w:t></w:r></w:hyperlink>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden</w:t></w:r>",
        "<w:pPr><w:pStyle w:val='TOC1'/></w:pPr><w:r><w:t>Contents</w:t></w:r>",
    )
    assert blocks(".docx", data) == ["Orvane bought Tessel", "A box"]


@pytest.mark.parametrize(
    "declared, encoding",
    [("", "utf-8"), ("", "utf-16"), ("", "cp1252"), ("iso-8859-1", "cp1252"), ("cp1250", "cp1250")],
)
def test_a_page_is_read_in_its_encoding(declared, encoding):
    text = "Zoë’s café is in Zürich."
    page = f"<meta charset='{declared}'>" * bool(declared) + f"<p>{text}"
    assert blocks(".html", page.encode(encoding)) == [text]


def test_no_entity_of_a_page_is_resolved(tmp_path):
    (other := tmp_path / "other.txt").write_text("Secret")
    page = f'<!DOCTYPE html [<!ENTITY x SYSTEM "{other.as_uri()}">]><p>&x;<iframe src="{other}">'
    assert "Secret" not in read(".xhtml", page)["text"]


def test_a_footnotes_mark_is_no_part_of_a_name():
    page = "<p>Orvane<sup><a href='#n'>[1]</a></sup> has 5 m<sup>2</sup></html><p>More"
    assert blocks(".html", page) == ["Orvane has 5 m2", "More"]


@pytest.mark.parametrize("sender", ["Zoë Brenn <zoe@example.org>", "Zoë <", "Zoë: a@"])
def test_headers_are_read_as_programs_write_them(sender):
    record = read(".eml", f"\ufeffFrom: {sender}\r\nDate: soon\r\nSubject: Café\r\n\r\nZürich’s")
    assert record["text"] == "Café\n\nZürich’s" and record["meta"]["sender"].startswith("Zoë")


def test_quoted_and_flowed_mail_is_prose():
    body = "Orvane bought \nTessel.\n> Is it \n> true?\n>> Yes\n"
    mail = message(body, params={"format": "flowed"}, cte="base64")
    assert blocks(".eml", mail) == [HEADLINE, "Orvane bought Tessel.", "Is it true?", "Yes"]


def test_a_mailbox_gives_each_message_and_attached_document(tmp_path):
    first, second = message("A.\n\nFrom Oslo came Ida."), message()
    second.add_attachment(SAMPLES[".pdf"], "application", "pdf", filename="deal.pdf")
    second.add_attachment(b"x", "image", "png", filename="logo.png")
    second.add_attachment(message("Forwarded.", "Earlier"))
    head = b"From zoe@example.org Tue Mar  5 10:15:00 2024\n"
    mails = [bytes(first), b"\0\1", bytes(second)]
    box = b"".join(head + mail + b"\n\n" for mail in mails)
    (tmp_path / "in.mbox").write_bytes(box.replace(b"\n", b"\r\n"))
    one, broken, *others = DocumentSource([tmp_path]).items()
    assert one.record()["text"].endswith("From Oslo came Ida.")
    with pytest.raises(ValueError, match="no headers"):
        broken.record()
    found = {item.place: item.record() for item in others}
    assert list(found) == ["in.mbox:3", "in.mbox:3/deal.pdf", "in.mbox:3/message.eml"]
    assert {each["meta"]["sender"] for each in found.values()} == {"Zoë Brenn <zoe@example.org>"}
    assert found["in.mbox:3"]["meta"]["unread"] == "logo.png"
    assert found["in.mbox:3/message.eml"]["text"] == "Earlier\n\nForwarded."


def test_a_mailbox_with_bare_carriage_returns_is_not_skipped(tmp_path):
    (tmp_path / "in.mbox").write_bytes(b"From zoe Tue Mar  5 10:15:00 2024\rSubject: A\r\rB.\r")
    assert [item.record()["text"] for item in DocumentSource([tmp_path]).items()] == ["A\n\nB."]


LOCKED = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'1' * 64}>/U<{'2' * 64}>>>"


@pytest.mark.parametrize(
    "suffix, data, cause",
    [
        (".pdf", pdf(SCAN), "scanned"),
        (".pdf", pdf(SCAN + " " + at(72, 20, "Scanned by Tessel")), "scanned"),
        (".pdf", pdf(PAGE, trailer=LOCKED), "encrypted"),
        (".pdf", SAMPLES[".pdf"][:150], "damaged"),
        (".pdf", b"", "empty"),
        (".docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "encrypted"),
        (".docx", SAMPLES[".docx"][:2000], "damaged"),
        (".html", "<div id=app></div><script src=app.js></script>", "scripts"),
        (".html", "<div>" * 5000 + "Deep", "nested too deeply"),
        (".html", bytes(range(256)) * 9, "damaged"),
        (".eml", "Content-Type: application/pkcs7-mime\n\nMIAG", "encrypted"),
        (".eml", message("-----BEGIN PGP MESSAGE-----\nhQEM"), "encrypted"),
        (".eml", SAMPLES[".eml"][:-100], "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_file_that_cannot_be_read_fails_with_its_cause(suffix, data, cause):
    with pytest.raises(ValueError, match=cause):
        read(suffix, data)


@pytest.mark.parametrize(
    "suffix, limit",
    [
        (".eml", "part.MAX_BYTES"),
        (".html", "web.MAX_MARKUP_BYTES"),
        (".docx", "word.MAX_MARKUP_BYTES"),
        (".pdf", "pdf.MAX_PAGES"),
    ],
)
def test_a_file_past_a_limit_is_refused(suffix, limit, monkeypatch):
    monkeypatch.setattr(f"{converters.__name__}.{limit}", 0)
    with pytest.raises(ValueError, match="too large"):
        read(suffix, SAMPLES[suffix])


@given(st.sampled_from(sorted(SAMPLES)), st.floats(0, 1), st.binary(max_size=9))
def test_damage_gives_text_or_a_cause(suffix, share, noise):
    data = SAMPLES[suffix]
    place = int(share * len(data))
    with suppress(ValueError):
        assert "\0" not in read(suffix, data[:place] + noise + data[place + 5 :])["text"]


@given(st.lists(st.from_regex(r"[A-Zé<&][a-z<>&;'ü]{0,9}", fullmatch=True), min_size=1, max_size=5))
def test_any_paragraphs_come_back(texts):
    page = "<meta charset=utf-8>" + "".join(f"<p>{escape(text)}" for text in texts)
    assert blocks(".html", page) == texts
