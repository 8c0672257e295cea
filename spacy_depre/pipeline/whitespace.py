"""Two components that go around a tagger, a parser and an NER, which then read clean prose.

spaCy's models are thrown by a line break, a bullet or a hyphen in the middle of a word.
`hide_whitespace` passes on a copy of the Doc without them, in which each headline and list item
starts a sentence. `restore_whitespace` gives back the Doc itself, with all that the copy gained.
"""

import re
from collections.abc import Sequence
from functools import partial
from itertools import takewhile
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from spacy.language import Language
from spacy.parts_of_speech import SPACE
from spacy.tokens import Doc

from ..annotations.clean_text import Edit, clean_text, spelling_edits
from ..annotations.storage import stored_rows
from ..annotations.tokens import make_doc, text_of, token_ranges
from ..graph.ragged import Ints
from ..graph.trees import keep_tokens
from .clean_copy import CleanText, clean_words, move_spans_and_data
from .layout import read_layout

WORD_COLUMNS = ["NORM", "TAG", "POS", "MORPH", "LEMMA", "DEP"]
ENTITY_COLUMNS = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]
COLUMNS = [*WORD_COLUMNS, *ENTITY_COLUMNS, "HEAD", "SENT_START"]
INSIDE, OUTSIDE, BEGINS = 1, 2, 3
NO_START = np.int64(-1).astype(np.uint64)
NEAR = 5
# What a parser needs to run.
PARSING = {"doc.tensor", "doc._.trf_data", "token.dep"}
ENCODERS = frozenset(["tok2vec", "transformer", "curated_transformer"])
STOCK = ENCODERS | frozenset(
    """attribute_ruler beam_ner beam_parser entity_linker entity_ruler lemmatizer merge_entities
    merge_noun_chunks merge_subtokens morphologizer ner parser sentencizer senter span_finder
    span_ruler spancat spancat_singlelabel tagger textcat textcat_multilabel token_splitter
    trainable_lemmatizer""".split()  # noqa: SIM905
)
# All that read the clean copy.
WORD_LEVEL = STOCK | {"name_finder", "transformer_ner"}

Columns = dict[str, Any]

_MARK = re.compile(r"\S+[^\S\r\n]*")
_originals: WeakKeyDictionary[Doc, tuple[Doc, CleanText]] = WeakKeyDictionary()


def add_layout_pipes(nlp: Language) -> None:
    """Put the two around spaCy's own components at the start of a pipeline that lacks them.

    They end at the last that annotates words, since an encoder after it is there for our models.
    """
    factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.component_names}
    if any(factory.endswith("_whitespace") for factory in factories.values()):
        return
    stock = list(takewhile(lambda name: factories[name] in WORD_LEVEL, factories))
    while stock and factories[stock[-1]] in ENCODERS:
        stock.pop()
    # A transformer's output fits only the tokens that it read.
    transformers = [nlp.get_pipe(name) for name in stock if "transformer" in factories[name]]
    if stock and all({*getattr(t, "listening_components", ())} <= {*stock} for t in transformers):
        nlp.add_pipe("hide_whitespace", first=True)
        nlp.add_pipe("restore_whitespace", after=stock[-1])


def hide_whitespace(doc: Doc, nlp: Language) -> Doc:
    """Sentence boundaries that the Doc has are kept, and so are the tokens of a parsed Doc."""
    text, is_parsed = text_of(doc), doc.has_annotation("DEP")
    edits, is_space = list(spelling_edits(text)), doc.to_array("IS_SPACE") == 1
    if not edits and not is_space.any():
        return doc
    if is_parsed:
        edits = [edit for edit in edits if _is_in_one_token(edit, doc)]
        blanks = [(token.idx, token.idx + len(token)) for token in doc if token.is_space]
        starts: list[int] = []
    else:
        starts, blanks = read_layout(text, partial(_are_clauses, nlp))
    clean = CleanText(text, edits + [Edit(start, end, " ") for start, end in blanks])
    if not clean.text:
        return doc
    copy = clean_words(doc, clean, [] if is_parsed else [e.start for e in edits], nlp.make_doc)
    _annotate_copy(copy, doc, clean, starts)
    move_spans_and_data(doc, copy, clean.clean_range)
    _originals[copy] = doc, clean
    return copy


def restore_whitespace(copy: Doc) -> Doc:
    """The Doc gets one token for each of the copy's, so a word stays whole across two lines.

    White space hangs on the word before it, and a bullet on the word after it.
    """
    if copy not in _originals:
        return copy
    doc, clean = _originals.pop(copy)
    if stored_rows(copy):
        raise ValueError(
            "A component of spacy_depre stands between hide_whitespace and restore_whitespace, "
            "where its offsets are wrong. Put it after restore_whitespace."
        )
    edges = token_ranges(copy)
    starts, ends = clean.starts[edges[:, 0]], clean.ends[edges[:, 1] - 1]
    _retokenize(doc, clean.stored, starts, ends)
    words = _tokens_at(doc, starts)
    owners = _owners(doc, words)
    _annotate_original(doc, copy, words, owners)
    move_spans_and_data(copy, doc, clean.stored_range)
    for at in np.flatnonzero(doc.to_array("ORTH")[words] != copy.to_array("ORTH")).tolist():
        _read_as(doc[words[at]].lex, copy[at].lex)
    return doc


def _is_in_one_token(edit: Edit, doc: Doc) -> bool:
    span = doc.char_span(edit.start, edit.end, alignment_mode="expand")
    return span is not None and len(span) == 1


def _are_clauses(nlp: Language, lines: Sequence[str]) -> list[bool]:
    """Whether the root of each line's first sentence has a subject. With no parser, none has."""
    names = [name for name in nlp.component_names if PARSING & {*nlp.get_pipe_meta(name).assigns}]
    parsers = [name for name in names if "token.dep" in nlp.get_pipe_meta(name).assigns]
    if not parsers:
        return [False] * len(lines)
    docs: Any = [nlp.make_doc(clean_text(line)) for line in lines]
    for name in (*takewhile(parsers[0].__ne__, names), parsers[0]):
        pipe = nlp.get_pipe(name)
        docs = list(pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs))
    roots = [next((token for token in doc if token.head == token), None) for doc in docs]
    return [
        root is not None
        and any("subj" in t.dep_ or t.dep_ in ("sb", "expl") for t in root.children)
        for root in roots
    ]


def _annotate_copy(copy: Doc, doc: Doc, clean: CleanText, sentence_starts: list[int]) -> None:
    """Give the copy what the Doc's tokens have already, and the sentences of the layout."""
    sources = _tokens_at(doc, clean.starts[token_ranges(copy)[:, 0]])
    whole = _columns(doc)
    columns = {name: values[sources] for name, values in whole.items()}
    columns["NORM"][doc.to_array("ORTH")[sources] != copy.to_array("ORTH")] = 0
    # An entity or a sentence may have begun on a token that is hidden now, or split.
    entities = np.cumsum(whole["ENT_IOB"] == BEGINS)[sources]
    in_entity = (columns["ENT_IOB"] == INSIDE) | (columns["ENT_IOB"] == BEGINS)
    begins = np.diff(entities, prepend=-1) > 0
    columns["ENT_IOB"][in_entity] = np.where(begins, BEGINS, INSIDE)[in_entity]
    if doc.has_annotation("DEP"):
        heads = np.arange(len(doc)) + whole["HEAD"].astype(np.int64)
        heads = keep_tokens(heads, np.isin(np.arange(len(doc)), sources))
        columns["HEAD"] = (heads - np.arange(len(copy))).astype(np.uint64)
        del columns["SENT_START"]
    else:
        flags = columns["SENT_START"]
        opens = np.diff(np.cumsum(whole["SENT_START"] == 1)[sources], prepend=-1) > 0
        flags[flags == 1] = NO_START
        firsts = np.isin(copy.to_array("IDX"), clean.clean_starts(sentence_starts))
        flags[opens | firsts & (flags == 0)] = 1
        flags[_beside_bare_starts(copy, firsts) & (flags == 0)] = NO_START
        del columns["HEAD"], columns["DEP"]
    _set_columns(copy, columns)
    copy.tensor = _rows(doc, sources)


def _beside_bare_starts(copy: Doc, starts: Any) -> Any:
    """Where no full stop comes before a start, the parser tends to add another a few words off."""
    after_word = np.roll(copy.to_array("IS_PUNCT") == 0, 1)
    near = np.convolve(starts & after_word, np.ones(2 * NEAR + 1))[NEAR:-NEAR] > 0
    return near & after_word


def _retokenize(doc: Doc, text: str, starts: Ints, ends: Ints) -> None:
    """Make a token of each range of the text. What lies between them counts as white space."""
    own = token_ranges(doc)[doc.to_array("IS_SPACE") == 0]
    if np.array_equal(own, np.column_stack([starts, ends])):
        return
    words = list(zip(starts.tolist(), ends.tolist(), strict=True))
    gaps = zip([0, *ends.tolist()], [*starts.tolist(), len(text)], strict=True)
    # With the space after it, a bullet is a lexeme that no dash or number in prose shares.
    marks = [m.span() for a, b in gaps if b > a for m in _MARK.finditer(text, a, b)]
    tokens = make_doc(doc.vocab, text, [*words, *marks], ())
    for start, end in marks:
        doc.vocab[text[start:end]].is_space = True
    # `Doc.retokenize` takes quadratic time to split, and cannot move a space into a token.
    memory, user_data = doc.mem, doc.user_data
    spaces = tokens.to_array("SPACY").astype(bool).tolist()
    Doc.__init__(doc, doc.vocab, [token.text for token in tokens], spaces, user_data=user_data)
    doc.mem.own_pyref(memory)  # Tokens that the caller holds point into it.


def _owners(doc: Doc, words: Ints) -> Ints:
    """For each token of the Doc, the copy's token that it is, or that it hangs on."""
    owners = np.searchsorted(words, np.arange(len(doc)), side="right") - 1
    for i in np.delete(np.arange(len(doc)), words).tolist():
        if clean_text(doc[i].text) or owners[i] < 0 or i and owners[i - 1] > owners[i]:
            owners[i] += 1
    return np.minimum(owners, len(words) - 1)


def _annotate_original(doc: Doc, copy: Doc, words: Ints, owners: Ints) -> None:
    found, places = _columns(copy), np.arange(len(doc))
    is_gap = np.bincount(words, minlength=len(doc)) == 0
    columns = {name: values[owners] * ~is_gap for name, values in found.items()}
    strings = doc.vocab.strings
    for name, value in (("TAG", strings.add("_SP")), ("POS", SPACE), ("DEP", strings.add("dep"))):
        columns[name][is_gap] = value if found[name].any() else 0

    following = np.minimum(np.searchsorted(words, places), len(words) - 1)
    is_inside = is_gap & (found["ENT_IOB"][following] == INSIDE) & (places < words[-1])
    columns["ENT_IOB"][is_gap] = OUTSIDE if found["ENT_IOB"].all() else 0
    for name in ENTITY_COLUMNS:
        columns[name][is_inside] = found[name][following[is_inside]]

    if copy.has_annotation("DEP"):
        heads = words[owners + columns["HEAD"].astype(np.int64)]
        columns["HEAD"] = (heads - places).astype(np.uint64)
        del columns["SENT_START"]
    else:
        is_first = np.diff(owners, prepend=-1) > 0
        inner = NO_START if found["SENT_START"].all() else np.uint64(0)
        columns["SENT_START"] = np.where(is_first, found["SENT_START"][owners], inner)
        del columns["HEAD"], columns["DEP"]
    _set_columns(doc, columns)
    doc.tensor = _rows(copy, owners)


def _read_as(lexeme: Any, clean: Any) -> None:
    """Rules and embeddings read `lower_`, `shape_` and the like, so they get the clean word's."""
    for name in ("lower", "prefix", "suffix", "shape", "flags"):
        setattr(lexeme, name, getattr(clean, name))


def _tokens_at(doc: Doc, offsets: Ints) -> Ints:
    return np.searchsorted(token_ranges(doc)[:, 0], offsets, side="right") - 1


def _columns(doc: Doc) -> Columns:
    return dict(zip(COLUMNS, doc.to_array(COLUMNS).T, strict=True))  # type: ignore[arg-type]


def _set_columns(doc: Doc, columns: Columns) -> None:
    if not (columns["MORPH"].any() or doc.has_annotation("MORPH")):
        del columns["MORPH"]  # Even an empty one is slow to set.
    table: Any = np.column_stack(list(columns.values()))
    doc.from_array(list(columns), table)


def _rows(doc: Doc, tokens: Ints) -> Any:
    """The tensor's rows for these tokens. A `doc_cleaner` leaves None."""
    return (
        doc.tensor[tokens] if doc.tensor is not None and len(doc.tensor) == len(doc) else doc.tensor
    )
