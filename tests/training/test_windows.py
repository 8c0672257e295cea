import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_depre.ml.transformers import make_sentence_windows


@given(st.lists(st.integers(1, 20), max_size=4), st.integers(1, 6), st.integers(0, 3))
def test_windows_cover_every_token_and_stay_in_their_sentence(lengths, stride, overlap):
    opens = [i == 0 for length in lengths for i in range(length)]
    doc = Doc(Vocab(), ["a"] * len(opens), sent_starts=opens)
    [spans] = make_sentence_windows(stride + overlap, stride)([doc])
    assert {token.i for span in spans for token in span} == set(range(len(doc)))
    assert all(0 < len(span) <= stride + overlap for span in spans)
    assert not any(token.is_sent_start for span in spans for token in span[1:])


def test_a_doc_without_sentences_is_one():
    [spans] = make_sentence_windows(4, 3)([Doc(Vocab(), ["a"] * 8)])
    assert [(span.start, span.end) for span in spans] == [(0, 4), (3, 7), (6, 8)]


def test_a_stride_that_would_skip_words_is_refused():
    with pytest.raises(ValueError, match="stride is 5"):
        make_sentence_windows(4, 5)
