"""What the quick student sees of a claim: the path between its two spans, and the words there."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spacy.tokens import Span, Token

from ..teachers.statements import Claim

# More words than this between two spans say little about them, and so does a longer path.
NEAR, LONGEST_PATH = 10, 8
# The dependents that change what a word on the path means.
MODIFIERS = frozenset({"amod", "compound", "nmod", "prt", "neg", "poss", "advmod", "attr", "flat"})


class Sight(NamedTuple):
    """`on_path` and `between` are words other than names. Claims of one `wording` are alike."""

    features: list[str]
    on_path: list[str]
    between: list[str]
    steps: int
    wording: str


def see(claim: Claim) -> Sight:
    head, tail, doc = claim.head, claim.tail, claim.head.doc
    first, last = (head, tail) if head.start < tail.start else (tail, head)
    order = ">" if first is head else "<"
    up, down = _branches(head.root, tail.root)
    arcs = [f"{token.dep_}/" for token in up[:-1]] + [f"\\{t.dep_}" for t in down[-2::-1]]
    path = [t for t in (*up, *down[-2::-1]) if not (_is_in(t, head) or _is_in(t, tail))]
    steps = len(arcs) if up else 2 * LONGEST_PATH
    path = path if steps <= LONGEST_PATH else [*path[:2], *path[-2:]]
    gap = last.start - first.end
    between = list(doc[first.end : last.start]) if gap <= NEAR else []
    beside = [c for t in (*path, head.root, tail.root) for c in t.children if c.dep_ in MODIFIERS]
    beside = [t for t in beside if not (t.ent_type or _is_in(t, head) or _is_in(t, tail))]
    words, middle = list(map(_word, path)), [_word(t) for t in between if not t.is_space]
    wording = f"{order} {' '.join(arcs)} {' '.join(words)}"
    features = [
        f"order {order}",
        f"gap {order} {gap.bit_length()}",
        f"steps {min(steps, LONGEST_PATH + 1)}",
        f"names on path {sum(bool(token.ent_type) for token in path)}",
        f"arcs {order} {arcs}",
        f"plain arcs {[arc for arc in arcs if 'conj' not in arc and 'appos' not in arc]}",
        f"wording {wording}",
        *(f"arc {arc}" for arc in arcs[:LONGEST_PATH]),
        *(f"arc pair {pair}" for pair in pairwise(["head", *arcs[:LONGEST_PATH], "tail"])),
        *(f"path {word}" for word in words),
        *(f"path {order} {word}" for word in words),
        *(f"path pair {pair}" for pair in pairwise(["head", *words, "tail"])),
        *(f"beside {_word(token)}" for token in beside),
        *(f"between {order} {word}" for word in middle),
        *([f"middle {order} {middle}"] if gap <= NEAR else []),
        *_around(claim, "head", head, order),
        *_around(claim, "tail", tail, order),
    ]
    return Sight(features, _content([*path, *beside]), _content(between), steps, wording)


def _around(claim: Claim, role: str, span: Span, order: str) -> Iterator[str]:
    doc, root, anaphor = span.doc, span.root, claim.arguments.anaphor(span)
    yield f"{role} kind {span.label_} {anaphor and anaphor.kind}"
    yield f"{role} last {span[-1].lower_}"
    yield f"{role} shape {span[-1].shape_} {min(len(span), 3)}"
    yield f"{role} arc {root.dep_}"
    yield f"{role} under {root.dep_} {_word(root.head)}"
    for side, place in (("after", span.end), ("before", span.start - 1)):
        yield f"{role} {side} {order} {_word(doc[place]) if 0 <= place < len(doc) else ''}"


def _branches(one: Token, other: Token) -> tuple[list[Token], list[Token]]:
    """From each word up to their common ancestor. Both are empty if they have none."""
    up, down = [one, *one.ancestors], [other, *other.ancestors]
    heights = {token.i: height for height, token in enumerate(down)}
    for height, token in enumerate(up):
        if token.i in heights:
            return up[: height + 1], down[: heights[token.i] + 1]
    return [], []


def _is_in(token: Token, span: Span) -> bool:
    return span.start <= token.i < span.end


def _word(token: Token) -> str:
    return token.ent_type_ or token.lower_


def _content(tokens: Sequence[Token]) -> list[str]:
    return [t.lower_ for t in tokens if t.is_alpha and not (t.ent_type or t.is_stop)]
