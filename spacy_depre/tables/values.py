"""Sums and dates in a normal form, where their words leave no doubt."""

import re
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import srsly

from ..annotations.storage import Anchor

CACHED_VALUES = 20_000
MAX_VALUE_LENGTH = 60
# How far from the document's date a bare "Monday" or "May" can lie and leave no doubt: for what
# has happened, and for all else. A plan's date may be that of its announcement, or of its end.
_DAYS = {True: range(-6, 1), False: range(-1, 2)}
_MONTHS = {True: range(-9, 1), False: range(-2, 3)}
# Two dates that differ in every part. A part that comes out the same from both is in the text.
_DEFAULTS = datetime(2000, 1, 1), datetime(2004, 3, 2)


class Sum(NamedTuple):
    """`currency` is an ISO code, or is empty."""

    amount: float
    currency: str


def whole_sum(text: str, start: int, end: int) -> Anchor:
    """Recognisers often mark only the 40 of "$40m", or of "$40 a share"."""
    before, after = _edges()
    opening = before.search(text[max(start - 8, 0) : start])
    closing = after.match(text, end)
    return start - len(opening[0]) if opening else start, closing.end() if closing else end


@lru_cache(CACHED_VALUES)
def read_sum(words: str) -> Sum | None:
    """One number with a currency. A range, a limit or a price for each share is no sum."""
    from price_parser import Price

    match = _sum_pattern().fullmatch(words) if len(words) <= MAX_VALUE_LENGTH else None
    if not match or not (unit := match["before"] or match["after"]):
        return None
    number, scale = match["number"].lower(), _scales().get((match["scale"] or "").lower(), 1)
    currency = _currencies().get((match["after"] or unit).lower(), unit)
    if match["before"] and currency == "USD":
        currency = _currencies().get(unit.lower(), unit)
    amount: Decimal | None
    if number in _words()["numbers"]:
        amount = Decimal(_words()["numbers"][number])
    elif re.fullmatch(r"\d{1,3}\.\d{3}", number):  # In much of Europe, that point marks thousands.
        amount = Decimal(number) if scale > 1 or currency in ("USD", "GBP") else None
    else:
        amount = Price.fromstring(number).amount
    return None if amount is None else Sum(float(amount * scale), currency)


def read_date(words: str, written: Any, status: str) -> str:
    """ISO 8601 as far as the words go, such as 2024-05, or nothing.

    `written` is the document's date, which "last May" needs.
    """
    if len(words) > MAX_VALUE_LENGTH:
        return ""
    return _read_date(words.lower(), _day_of(str(written or "")), status in ("stated", "former"))


@lru_cache(CACHED_VALUES)
def _day_of(written: str) -> date | None:
    parts = _parts(written[:MAX_VALUE_LENGTH])
    return date(**parts) if len(parts) == 3 else None


@lru_cache(CACHED_VALUES)
def _read_date(words: str, today: date | None, has_happened: bool) -> str:
    from dateutil.parser import parserinfo
    from dateutil.relativedelta import relativedelta

    words = re.sub(rf"^(?:(?:{_any(_words()['date_openings'])})[ -])+", "", words)
    if words in _words()["days"]:
        return (today + timedelta(_words()["days"][words])).isoformat() if today else ""
    if today and (match := re.fullmatch(r"(.+?)(?: of)? (\w+) year", words)):
        step = _words()["steps"].get(match[2])
        words = words if step is None else f"{match[1]} {today.year + step}"
    first, _, rest = words.partition(" ")
    step = _words()["steps"].get(first)
    words = words if step is None else rest
    parts = _parts(words)
    if "year" in parts:
        return _iso(parts) if step is None and ("month" in parts or len(parts) == 1) else ""
    if today is None:
        return ""
    if step is not None and words in ("year", "month"):
        moved = today + (
            relativedelta(years=step) if words == "year" else relativedelta(months=step)
        )
        return moved.isoformat()[: 4 if words == "year" else 7]
    if (weekday := parserinfo().weekday(words)) is not None:
        # "Next Monday" and "last Monday" each have two readings.
        days = (today + timedelta(days) for days in _DAYS[has_happened] if step is None)
        return next((day.isoformat() for day in days if day.weekday() == weekday), "")
    if "month" not in parts:
        return ""
    if step == 0:
        return _iso({"year": today.year, **parts})
    reach = _MONTHS[has_happened] if step is None else range(step, 13 * step, step)
    months = (today + relativedelta(months=months) for months in reach)
    year = next((each.year for each in months if each.month == parts["month"]), None)
    found = _iso({"year": year, **parts}) if year else ""
    return "" if has_happened and step is None and found > today.isoformat() else found


def _parts(words: str) -> dict[str, int]:
    """The year, month and day that the words give. 03/04/2020 gives none, having two readings."""
    from dateutil import parser

    years = re.findall(r"(?<!\d)\d{4}(?=\D|$|\d{4}$)", words)
    is_numeric_day_first = bool(re.match(r"\d{1,2}[./-]\d", words))
    try:
        readings = [
            parser.parse(words, default=default, dayfirst=day_first, ignoretz=True)
            for default, day_first in zip(_DEFAULTS, (False, is_numeric_day_first), strict=True)
        ]
    except (ValueError, OverflowError):
        return {}
    one, other = ({"year": each.year, "month": each.month, "day": each.day} for each in readings)
    parts = {name: value for name, value in one.items() if value == other[name]}
    # dateutil would take the 87 of "May 87" for a year, and the 24 of "1987-24" for a day.
    is_guess = [str(parts["year"])] != years[:1] if "year" in parts else bool(years)
    is_partial = is_numeric_day_first and not {"month", "day"} <= parts.keys()
    return {} if is_guess or is_partial or re.search(r"\d(s| ?[-–] ?\d{1,2},)", words) else parts


def _iso(parts: dict[str, int]) -> str:
    try:
        day = date(**{"month": 1, "day": 1, **parts})
    except ValueError:  # February 29, in the wrong year.
        return ""
    return day.isoformat()[: 1 + 3 * len(parts)]


@cache
def _words() -> dict[str, Any]:
    return srsly.read_yaml(Path(__file__).with_suffix(".yml"))


@cache
def _scales() -> dict[str, int]:
    return {word: scale for scale, words in _words()["scales"].items() for word in words}


@cache
def _currencies() -> dict[str, str]:
    return {word: code for code, words in _words()["currencies"].items() for word in words}


def _any(words: Any) -> str:
    escaped = map(re.escape, sorted(words, key=len, reverse=True))
    return "|".join(escaped).replace(r"\ ", r"\s+")


def _currency_pattern() -> str:
    from price_parser.parser import CURRENCY_CODES

    return f"{_any(_currencies())}|(?-i:{_any(CURRENCY_CODES)})"


@cache
def _sum_pattern() -> re.Pattern[str]:
    currency = _currency_pattern()
    return re.compile(
        rf"(?:(?:{_any(_words()['roughly'])}) )?(?:(?P<before>{currency}) ?)?"
        rf"(?P<number>\d+(?:[.,]\d+)*|{_any(_words()['numbers'])})"
        rf"(?:[ -]?(?P<scale>{_any(_scales())}))?(?:[ -]?(?P<after>{currency}))?"
        rf"(?: (?:{_any(_words()['sum_endings'])}))?",
        re.IGNORECASE,
    )


@cache
def _edges() -> tuple[re.Pattern[str], re.Pattern[str]]:
    currency = _currency_pattern()
    return (
        re.compile(rf"(?<!\w)(?:{currency}) ?\Z", re.IGNORECASE),
        re.compile(
            rf"(?:\s?(?:{_any(_scales())})\b)?(?:\s(?:{currency})(?![\w$]|\s?\d))?"
            rf"(?:\s(?:{_any(_words()['each'])})\b)?",
            re.IGNORECASE,
        ),
    )
