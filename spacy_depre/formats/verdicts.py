"""Columns that say whether the relation in the same row holds."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..inputs.sheets import cell_text, column_key
from .draft import UNNAMED
from .placing import NamedPair
from .report import ConversionReport

Row = Mapping[str, Any]

# These names can only mean a verdict, also after `is`.
VERDICTS = (
    *("correct", "verdict", "holds", "valid", "true", "right", "ok", "accept", "accepted"),
    *("approved", "judgement", "judgment"),
)
# These may also hold a label's number, or a question's answer.
POSSIBLE_VERDICTS = ("label", "answer", "gold")

# With each language's TRUE and FALSE, as its spreadsheets write them.
YES = (
    "1 +1 y yes t true correct right ok accept accepted ✓ ✔ ja wahr oui vrai sí si verdadero sì "
    "vero sim verdadeiro waar sant sann sand tosi prawda pravda igaz doğru да истина 是 はい"
)
NO = (
    "0 -1 n no f false incorrect wrong reject rejected ✗ ✘ nein falsch non faux falso não nee "
    "onwaar nej falskt usann falsk epätosi fałsz nepravda hamis yanlış нет ложь 否 いいえ"
)
ANSWERS = dict.fromkeys(YES.split(), True) | dict.fromkeys(NO.split(), False)
# Beside a label these are verdicts, but they can be labels themselves.
SIGNS = {"positive": True, "pos": True, "+": True, "negative": False, "neg": False}


def apply_verdicts(
    rows: Sequence[Row], pairs: Sequence[NamedPair], label: str | None, report: ConversionReport
) -> str | None:
    """Give each row's pair its verdict, and name their column if there is one.

    `label` is the column from which the pairs have their labels.
    """
    column = _verdict_column(rows, pairs, label)
    for row, pair in zip(rows, pairs, strict=True) if column else ():
        cell = cell_text(row.get(column or ""))
        holds = _answer(cell, signs=True)
        if holds is None:
            pair.label = ""
            if cell:
                detail = f"`{column}` is {cell!r}. Write yes or no, or leave it empty."
                report.lose("verdict that is neither yes nor no", pair.place, detail)
        elif column == label or label is None:
            pair.label = UNNAMED if holds else "no_relation"
        else:
            pair.holds = holds
    return column


def is_yes_and_no(cells: Sequence[Any]) -> bool:
    answers = {_answer(text) for text in map(cell_text, cells) if text}
    return answers == {True, False}


def _verdict_column(
    rows: Sequence[Row], pairs: Sequence[NamedPair], label: str | None
) -> str | None:
    names = [name for name in dict.fromkeys(name for row in rows for name in row) if name != label]
    certain = [name for name in names if column_key(name).removeprefix("is") in VERDICTS]
    possible = [name for name in names if column_key(name) in POSSIBLE_VERDICTS]
    for name in (*certain, *possible):
        cells = [cell_text(row.get(name)) for row in rows]
        given = set(filter(None, cells))
        known = {cell for cell in given if _answer(cell, signs=True) is not None}
        if name in possible and (not given or (known != given and _is_other(cells, pairs, known))):
            continue
        if given and not known:
            raise ValueError(
                f"{pairs[cells.index(min(given))].place}: the column `{name}` holds "
                f"{min(given)!r}, and never yes or no. Write its verdicts as yes and no, or rename "
                f"it if it holds something else."
            )
        return name
    return label if label and _holds_answers([pair.label for pair in pairs]) else None


def _is_other(cells: list[str], pairs: Sequence[NamedPair], known: set[str]) -> bool:
    """Whether the cells only number or repeat the labels, or are too varied for verdicts."""
    labels = [pair.label for pair in pairs]
    both = set(zip(cells, labels, strict=True))
    in_step = len(both) == len(set(cells)) == len(set(labels))
    return (in_step and all(c.isdigit() or c == label for c, label in both)) or (
        not known and len(set(cells)) > 3
    )


def _holds_answers(labels: list[str]) -> bool:
    """Whether labels are all yes or no, or mostly so and with no other number among them."""
    answers = [_answer(label) for label in labels if label]
    if None not in answers:
        return bool(answers)
    others = [label for label in labels if label and _answer(label) is None]
    return True in answers and 2 * len(others) <= len(answers) and not any(map(str.isdigit, others))


def _answer(cell: str, *, signs: bool = False) -> bool | None:
    word = cell.lower().removesuffix(".0").rstrip(".!\ufe0f")
    return ANSWERS.get(word, SIGNS.get(word) if signs else None)
