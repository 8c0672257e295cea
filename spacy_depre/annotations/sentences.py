"""Where sentences probably start, before a parser has said so."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.tokens import Doc

STOPS = np.array([get_string_id(mark) for mark in ".!?。！？"], dtype=np.uint64)
_COLUMNS: Any = ["ORTH", "SPACY", "IS_PUNCT", "IS_LOWER", "SENT_START"]


def likely_starts(doc: Doc) -> NDArray[np.bool_]:
    """For each token, whether the Doc marks it as a start, or leaves it open and it follows a stop.

    Closing quotes and brackets stay with their sentence, and no word in lower case starts one.
    """
    orths, spaces, is_mark, is_lower, given = doc.to_array(_COLUMNS).T
    tokens = np.arange(len(doc))
    last_stop = np.maximum.accumulate(np.where((orths[:, None] == STOPS).any(1), tokens, -1))
    ends_run = (is_mark == 0) | np.roll(spaces == 1, 1)
    last_word = np.maximum.accumulate(np.where(ends_run, tokens, 0))
    follows = np.roll((last_stop >= last_word) & (spaces == 1), 1)
    return (tokens == 0) | (given == 1) | (follows & (is_lower == 0) & (given == 0))
