import pytest

from spacy_depre.tables.values import read_date, read_sum, whole_sum

WRITTEN = "2024-09-18"  # A Wednesday.


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("83 mln dlrs", (83e6, "USD")),
        ("$40m", (40e6, "USD")),
        ("40 million euros", (40e6, "EUR")),
        ("about £1.2bn", (1.2e9, "GBP")),
        ("C$1,250,000", (1.25e6, "CAD")),
        ("NOK 3 billion", (3e9, "NOK")),
        ("two mln Canadian dlrs", (2e6, "CAD")),
        ("€1.250.000", (1.25e6, "EUR")),
        ("12 billion francs", (12e9, "")),
        ("a billion dollars in cash", (1e9, "USD")),
        ("€1.250", None),
        ("$40-50m", None),
        ("up to $40m", None),
        ("18 dlrs a share", None),
        ("40 million", None),
        ("undisclosed", None),
    ],
)
def test_a_sum_is_read_only_where_it_is_plain(words, expected):
    assert read_sum(words) == expected


@pytest.mark.parametrize(
    ("text", "marked", "whole"),
    [
        ("for $40m in cash", "40", "$40m"),
        ("at $18 a share.", "18", "$18 a share"),
        ("for 4 mln Canadian\ndlrs.", "4 mln", "4 mln Canadian\ndlrs"),
        ("for 83 mln dlrs.", "83", "83 mln dlrs"),
        ("for €40 million, or so", "40 million", "€40 million"),
    ],
)
def test_a_sum_takes_in_what_its_mention_left_out(text, marked, whole):
    start, end = whole_sum(text, text.index(marked), text.index(marked) + len(marked))
    assert text[start:end] == whole


@pytest.mark.parametrize(
    ("words", "written", "status", "expected"),
    [
        ("3 May 2021", None, "stated", "2021-05-03"),
        ("May 2021", None, "stated", "2021-05"),
        ("early 1998", None, "stated", "1998"),
        ("25/03/2020", None, "stated", "2020-03-25"),
        ("03/04/2020", None, "stated", ""),
        ("the 1990s", WRITTEN, "stated", ""),
        ("last May", None, "stated", ""),
        ("last May", WRITTEN, "stated", "2024-05"),
        ("last November", WRITTEN, "stated", "2023-11"),
        ("last year", WRITTEN, "stated", "2023"),
        ("March", WRITTEN, "stated", "2024-03"),
        ("October", WRITTEN, "stated", ""),
        ("September 23", WRITTEN, "stated", ""),
        ("September 23", WRITTEN, "planned", "2024-09-23"),
        ("March", WRITTEN, "planned", ""),
        ("next March", WRITTEN, "planned", "2025-03"),
        ("last September", WRITTEN, "stated", "2023-09"),
        ("August 5 last year", WRITTEN, "stated", "2023-08-05"),
        ("earlier this year", WRITTEN, "stated", "2024"),
        ("Tuesday", WRITTEN, "planned", "2024-09-17"),
        ("Monday", WRITTEN, "planned", ""),
        ("Monday", WRITTEN, "stated", "2024-09-16"),
        ("yesterday", "Wed, 18 Sep 2024 09:00:00 +0200", "stated", "2024-09-17"),
        ("next Monday", WRITTEN, "planned", ""),
        ("three years", WRITTEN, "stated", ""),
    ],
)
def test_a_date_is_as_exact_as_its_words(words, written, status, expected):
    assert read_date(words, written, status) == expected
