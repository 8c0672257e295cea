"""Headlines, items and rows are sentences of their own, and wrapped prose is not cut.

All names in the sample texts are fictional.
"""

import textwrap
from functools import partial
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_depre.pipeline.layout import read_layout
from spacy_depre.pipeline.whitespace import _are_clauses

PROSE = (
    "Orvane Corporation, which Ida Brenn runs from Oslo, bought Tessel Robotics Inc. on Monday - "
    "a day after Norvik Bank had refused. The price rose by 12. Tom Ostrey gave two reasons (1) "
    "debt and (2) pride. He said Halvorsen Marine Ltd will follow."
)


@pytest.fixture(scope="module")
def parts(parser):
    def cut(text):
        starts = read_layout(text, partial(_are_clauses, parser)).starts
        return [text[a:b].strip() for a, b in pairwise([0, *starts, len(text)])]

    return cut


@pytest.mark.parametrize(
    "lines",
    [
        ["Norvik Bank denies layoffs", "Orvane Corporation bought Tessel Robotics Inc. on Monday."],
        ["Tessel Inc rejects takeover offer", "Norvik Ltd bought Zelmar Ltd on Friday."],
        ["Norvik Bank Denies Layoffs", "Orvane Corporation bought Tessel Robotics on Monday."],
        ["Norvik Bank will not cut jobs, says Ida Brenn", "Orvane Corporation bought Tessel Inc."],
        ["A word with the head of the Northern Rail Union in Leeds", "The union has grown."],
        ["Ida Brenn works for Orvane Ltd", "van Dam works for Tessel Inc", "Lena lives in Oslo"],
        ["Board:", "* Ida Brenn works for Orvane\n  Marine Ltd", "* Tom Halvorsen lives in Oslo"],
        ["NO LAYOFFS AT NORVIK", "By Lena Quist", "Orvane Corporation bought Tessel on Monday."],
        ["Ida Brenn works for Orvane Ltd", "Tom Ostrey works for Tessel Inc", "Lena lives in Oslo"],
        ["Ida Brenn works for Orvane Ltd.", "Tom Ostrey works for Tessel Inc."],
        ["Ida Brenn, Orvane Corporation", "Tom Halvorsen, Norvik Bank"],
        ["New appointments", "- Ida Brenn, Orvane Corporation", "- Tom Halvorsen, Norvik Bank"],
        ["The new members are", "• ida", "• tom"],
        ["The board has three members and they are:", "a) the chair", "b) her deputy"],
        ["1. Ida Brenn joined the board of\n   Orvane Corporation", "2. Tom Ostrey left"],
        ["# the deal", "Orvane bought Tessel."],
        ["The deal", "========", "the firm was sold."],
        ["name\tfirm", "ida brenn\tOrvane", "tom ostrey\tTessel"],
        ["| Name | Firm |", "|---|---|", "| Ida Brenn | Orvane |", "| Tom Ostrey | Tessel |"],
        ["Ida Brenn     Orvane Ltd.", "Tom Ostrey    Tessel Inc."],
        ["Norvik denies layoffs", textwrap.fill(PROSE, 60)],
        ["Norvik Bank denies plans for layoffs in Bergen city", textwrap.fill(PROSE, 60)],
        [textwrap.fill(PROSE, 70), "Ida Brenn, Orvane", "Tom Ostrey, Tessel"],
        [PROSE, "What comes next", PROSE],
    ],
    ids=lambda lines: lines[0][:30],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_line_of_a_layout_stands_alone(parts, lines, line_end):
    lines = [line.replace("\n", line_end) for line in lines]
    assert parts(line_end.join(lines)) == lines


@pytest.mark.parametrize(
    "text",
    [
        "Ida Brenn works for\nOrvane Marine Ltd.",
        "Ida Brenn works for Orvane\nMarine Ltd in Oslo.",
        "Ida Brenn works for Orvane\nMarine Ltd",
        "Ida Brenn founded\nOrvane Marine in Oslo. She later sold it.",
        "Ida Brenn\nworks for Orvane Marine Ltd, which is based in Oslo.",
        "Orvane was founded in 1990 by Mr.\nOstrey, who still runs it from his home in Oslo.",
        "Tarnow Federal Savings and Loan\nAssociation of Oslo said its board had agreed to a sale.",
        "Ships were\n\nsold",
        "Norvik Marine\nLtd said it had bought the shares that Tom Ostrey still\nheld in Tessel.",
        "The firm that Ida Brenn had founded was sold last year to Orvane\n\fMarine of Oslo.",
    ],
)
def test_a_break_inside_a_sentence_is_no_boundary(parts, text):
    assert parts(text) == [text]


@given(st.integers(20, 200), st.sampled_from(["", "    "]))
def test_wrapped_prose_is_cut_only_between_sentences(parser, columns, indent):
    text = textwrap.indent(textwrap.fill(PROSE, columns), indent)
    starts, markers = read_layout(text, partial(_are_clauses, parser))
    assert not markers and all(text[:at].endswith(("refused.\n", "12.\n")) for at in starts)


def test_two_blank_lines_part_even_lower_case(parts):
    assert parts("ida brenn\n\n\norvane") == ["ida brenn", "orvane"]


def test_a_long_list_needs_no_parser():
    text = "Appointments\n" + "".join(f"- Ida Brenn {n}, Orvane\n" for n in range(1000))
    starts, markers = read_layout(text, None)
    assert len(starts) == 1000 and {text[a:b] for a, b in markers} == {"- "}
