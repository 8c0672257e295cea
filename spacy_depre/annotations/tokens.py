"""Making a Doc in which given spans of the text begin and end with a token."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.util import get_lang_class
from spacy.vocab import Vocab

from .storage import Anchor

MAX_KNOWN_STRINGS = 100_000


def token_ranges(doc: Doc) -> NDArray[np.int64]:
    """[n, 2], where each token starts and ends."""
    return doc.to_array(["IDX", "LENGTH"]).reshape(-1, 2).astype(np.int64).cumsum(1)


def token_offsets(doc: Doc) -> list[Anchor]:
    return list(zip(*token_ranges(doc).T.tolist(), strict=True))


def default_tokens(lang: str | None, text: str) -> list[Anchor]:
    """Where the tokens are, by the language's own rules."""
    return token_offsets(_tokenizer(lang or "xx")(text))


def make_doc(vocab: Vocab, text: str, tokens: Sequence[Anchor], spans: Collection[Anchor]) -> Doc:
    """A Doc of exactly `text`, with `tokens` split at the edges of `spans`.

    What lies between tokens becomes a token too, except for one space after each.
    """
    starts = {start for start, _ in (*tokens, *spans)}
    ends = {end for _, end in (*tokens, *spans)}
    words: list[str] = []
    spaces: list[bool] = []
    for start, end in pairwise(sorted({0, len(text), *starts, *ends})):
        free = start not in starts and start + 1 not in ends
        if text[start] == " " and free and spaces and not spaces[-1]:
            spaces[-1] = True
            start += 1
        if start < end:
            words.append(text[start:end])
            spaces.append(False)
    return Doc(vocab, words=words, spaces=spaces)


def set_sentences(doc: Doc, starts: Collection[int]) -> None:
    """Start a sentence at the first token at or after each character offset, and nowhere else."""
    ahead = sorted(starts, reverse=True)
    flags = np.full(len(doc), -1)
    for token in doc:
        while ahead and ahead[-1] <= token.idx:
            ahead.pop()
            flags[token.i] = 1
    set_sentence_flags(doc, flags)


def set_sentence_flags(doc: Doc, flags: Any) -> None:
    """For each token, 1 starts a sentence, -1 does not, and 0 leaves it to the parser.

    Setting `is_sent_start` token by token would take quadratic time.
    """
    flags[:1] = 1
    doc.from_array(["SENT_START"], flags.astype("uint64").reshape(-1, 1))


@cache
def _tokenizer(lang: str) -> Any:
    return get_lang_class(lang)().tokenizer


def words_before(doc: Doc) -> list[int]:
    """For each token, and for the Doc's end, how many earlier tokens are not white space."""
    return [0, *(doc.to_array("IS_SPACE") == 0).cumsum().tolist()]


def text_of(doc: Doc) -> str:
    """`doc.text`, several times faster, as it makes no Tokens."""
    orths, spaces = doc.to_array(["ORTH", "SPACY"]).reshape(-1, 2).T
    words = strings_of(doc, orths)
    return "".join(
        [w + " " if space else w for w, space in zip(words, spaces.tolist(), strict=True)]
    )


def strings_of(doc: Doc, ids: np.ndarray) -> list[str]:
    listed, known = ids.tolist(), _known_strings()
    with suppress(KeyError):
        return list(map(known.__getitem__, listed))
    if len(known) > MAX_KNOWN_STRINGS:
        _known_strings.cache_clear()
    known.update({id_: doc.vocab.strings[id_] for id_ in set(listed).difference(known)})
    return list(map(known.__getitem__, listed))


@cache
def _known_strings() -> dict[int, str]:
    """A string has one id in every vocabulary, and a StringStore decodes it each time."""
    return {}
