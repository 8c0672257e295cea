import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_depre.annotations.clean_text import clean_text


@pytest.mark.parametrize(
    "stored, clean",
    [
        (" Halvor-\nsen  Marine\n", "Halvorsen Marine"),
        ("Black-  \r\n   stone", "Blackstone"),
        ("ACQUI-\nSITION of Mc-\nKell", "ACQUISITION of McKell"),
        ("pur-\n\fchase", "purchase"),
        ("Tes\u00adsel Ro\u00ad\nbotics", "Tessel Robotics"),
        ("Oslo-\nbased", "Oslo-based"),
        ("Orvane\u2010\nPell", "Orvane-Pell"),
        ("a 71-\nyear-old, state-of-\nthe-art", "a 71-year-old, state-of-the-art"),
        ("co-\nfounder of a co-\nlony", "co-founder of a colony"),
        ("context-de-\npendent", "context-dependent"),
        ("pre-\nand post-war dem-\nand", "pre- and post-war demand"),
        ("Grade A-\n\nThe end -\nor not", "Grade A- The end - or not"),
        ("oﬃce of the ﬁ-\nnance ﬁrm", "office of the finance firm"),
        ("Socie\u0301-\nte\u0301 Mu\u0308ller", "Société Müller"),
        ("\ufeffOrvane\u200b\u00a0Ltd", "Orvane Ltd"),
        ("m² of H₂O™", "m² of H₂O™"),
    ],
)
def test_text_is_read_as_it_was_typed(stored, clean):
    assert clean_text(stored) == clean


@given(st.text("ab-\n ﬁ\u00ad"))
def test_no_letter_is_lost(text):
    letters = [char for char in text.replace("ﬁ", "fi") if char.isalpha()]
    assert list(filter(str.isalpha, clean_text(text))) == letters
