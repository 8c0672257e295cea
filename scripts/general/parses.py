"""The base pipeline's Docs, kept on disk so that each text is parsed once."""

import zlib
from collections.abc import Iterable
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from spacy_depre.facts.factories import RESOLVERS
from spacy_depre.pipeline.factories import SENTENCE_HIDERS
from spacy_depre.ready import NAME_FINDER
from spacy_depre.ready.factories import FOLDER

CACHE = Path("corpus/general")


def read_docs(nlp: Language, texts: Iterable[str], source: str) -> list[Doc]:
    """A Doc for each text, as an extractor gets it. The resolvers are quick, and always run."""
    if NAME_FINDER in nlp.pipe_names:
        source += f"-{zlib.crc32((FOLDER / 'weights.safetensors').read_bytes()):x}"
    texts, cache = list(texts), CACHE / f"{source}.spacy"
    stored = DocBin().from_disk(cache) if cache.exists() else DocBin(store_user_data=True)
    docs = {doc.text: doc for doc in stored.get_docs(nlp.vocab)}
    if new := [text for text in dict.fromkeys(texts) if text not in docs]:
        later = nlp.pipe_names[nlp.pipe_names.index(RESOLVERS[0]) :]
        parsed = nlp.pipe(new, disable=[*SENTENCE_HIDERS, *later], batch_size=32)
        for text, doc in zip(new, parsed, strict=True):
            stored.add(doc)
            doc.tensor = doc.tensor[:0].copy()
            docs[text] = doc
        cache.parent.mkdir(parents=True, exist_ok=True)
        stored.to_disk(cache)
    found, seen = [], set()
    for text in texts:
        found.append(docs[text].copy() if text in seen else docs[text])
        seen.add(text)
    for name in RESOLVERS:
        found = list(map(nlp.get_pipe(name), found))
    return found
