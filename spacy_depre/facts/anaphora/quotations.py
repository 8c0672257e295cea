"""Where a text quotes someone, and which word names the speaker."""

from bisect import bisect_left
from typing import NamedTuple

from ..parse import Parse
from ..word_lists import word_list

_CLOSING = {'"': '"”', "“": '"”', "‘": "’'", "'": "'’", "``": "''"}
# A quotation mark that is not closed within so many words opened nothing.
MAX_QUOTATION = 200


class Quotation(NamedTuple):
    """`start` and `end` are the words of the marks. `speaker` is the subject of "said"."""

    start: int
    end: int
    speaker: int | None


class Quotations:
    """`at` has the quotation that each quoted word is in."""

    def __init__(self, parse: Parse) -> None:
        self.parse = parse
        marks = {*_CLOSING, "”", "’", "''"}
        found = [word for word, text in enumerate(parse.words) if text in marks]
        places = self._places(found)
        quoted = {word for start, end in places for word in range(start, end)}
        verbs = word_list("speech_verbs") if places else ()
        self._verbs = [i for i, text in enumerate(parse.words) if text in verbs and i not in quoted]
        self.all = [Quotation(start, end, self._speaker(start, end)) for start, end in places]
        self.at = {word: each for each in self.all for word in range(each.start, each.end)}

    def _places(self, marks: list[int]) -> list[tuple[int, int]]:
        words, places, start = self.parse.words, [], None
        for mark in marks:
            if start is not None and mark - start > MAX_QUOTATION:
                start = None
            if self._opens(mark):
                # A speech of several paragraphs opens each, and closes only the last.
                if start is not None and words[mark] == words[start]:
                    places.append((start, mark))
                    start = mark
                elif start is None:
                    start = mark
            elif start is not None and self._closes(mark, start):
                places.append((start, mark))
                start = None
        return places

    def _closes(self, mark: int, start: int) -> bool:
        words = self.parse.words
        return words[mark] in _CLOSING[words[start]] and self.parse.tags[mark] != "POS"

    def _opens(self, mark: int) -> bool:
        if self.parse.words[mark] not in "\"'":
            return self.parse.words[mark] in _CLOSING
        doc, at = self.parse.doc, self.parse.tokens[mark]
        after_space = at == 0 or doc[at - 1].whitespace_ or doc[at - 1].text[-1] in "([:\n\t "
        return bool(after_space) and not doc[at].whitespace_

    def _speaker(self, start: int, end: int) -> int | None:
        """The subject of the nearest verb of speech in the first or the last sentence."""
        parse, at = self.parse, bisect_left(self._verbs, start)
        own = (parse.sentences[start], parse.sentences[end - 1])
        near = [
            verb for verb in self._verbs[max(at - 1, 0) : at + 1] if parse.sentences[verb] in own
        ]
        # The parser often ends a sentence at the mark, or at the colon before it.
        near += [v for v in self._verbs[at : at + 1] if parse.words[end - 1] == "," and v < end + 9]
        near += [
            v
            for v in self._verbs[max(at - 1, 0) : at]
            if parse.words[v + 1] == ":" and v + 2 == start
        ]
        for verb in sorted(near, key=lambda verb: max(start - verb, verb - end)):
            for word in (verb, *parse.ancestors(verb)):
                subject = parse.child(word, "nsubj")
                if subject is None and word == verb == end + 1:
                    subject = parse.child(verb, "dobj")
                if subject is not None and not start < subject < end:
                    return subject
        return None
