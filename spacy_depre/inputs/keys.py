"""Telling that two documents have the same text."""

import unicodedata
from hashlib import blake2b


def text_key(text: str) -> str:
    """The same for texts that differ only in letter case, white space or Unicode form.

    Tools and corpora change those as they save or tokenise a text, but they change no words.
    """
    return digest("".join(unicodedata.normalize("NFKC", text).casefold().split()))


def digest(data: str | bytes) -> str:
    if isinstance(data, str):
        data = data.encode(errors="surrogatepass")
    return blake2b(data, digest_size=12).hexdigest()
