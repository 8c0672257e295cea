"""What a conversion read, changed and could not keep."""

from collections import Counter, defaultdict
from collections.abc import Iterator

EXAMPLES = 5
UNITS = ("documents", "sentences", "mentions", "relations", "details", "events", "arguments")


class ConversionReport:
    """Each note has a kind, which is its heading, and the places where it applied."""

    def __init__(self, *, strict: bool = False) -> None:
        self.strict = strict
        self.formats: list[str] = []
        self.agreement: list[str] = []
        self.files: list[str] = []
        self.read: Counter[str] = Counter()
        self.kept: Counter[str] = Counter()
        self.labels: dict[str, Counter[str]] = defaultdict(Counter)
        self.adjusted: dict[str, list[str]] = defaultdict(list)
        self.skipped: dict[str, list[str]] = defaultdict(list)
        self.warnings: dict[str, list[str]] = defaultdict(list)
        self.lost: dict[str, list[str]] = defaultdict(list)

    def adjust(self, kind: str, place: str, detail: str = "") -> None:
        """Note something that was kept in another form."""
        self.adjusted[kind].append(_example(place, detail))

    def skip(self, kind: str, place: str, detail: str = "") -> None:
        """Note something that is not training data."""
        self.skipped[kind].append(_example(place, detail))

    def warn(self, kind: str, place: str, detail: str = "") -> None:
        """Note something that was kept as it is, but could mislead training."""
        self.warnings[kind].append(_example(place, detail))

    def lose(self, kind: str, place: str, detail: str) -> None:
        """Note a faulty annotation that is left out, or raise if the conversion is strict."""
        if self.strict:
            raise ValueError(f"{_example(place, detail)} Without --strict it is left out.")
        self.lost[kind].append(_example(place, detail))

    def lines(self, *, verbose: bool = False) -> Iterator[str]:
        yield f"Format: {', '.join(self.formats)}"
        yield f"Files: {', '.join(_first(self.files, EXAMPLES, verbose))}"
        yield f"{'':<12}{'read':>10}{'kept':>10}"
        for unit in UNITS:
            if self.read[unit] or self.kept[unit]:
                read = f"{self.read[unit]:,}" if self.read[unit] else ""
                yield f"{unit:<12}{read:>10}{self.kept[unit]:>10,}"
        for title, counts in self.labels.items():
            labels = [f"{label} {count:,}" for label, count in counts.most_common()]
            yield f"{title}: {', '.join(_first(labels, 4 * EXAMPLES, verbose))}"
        yield from self.agreement
        sections = {
            "Adjusted": self.adjusted,
            "Skipped": self.skipped,
            "Worth a look": self.warnings,
            "Left out": self.lost,
        }
        for title, notes in sections.items():
            if notes:
                yield f"\n{title}"
            for kind, examples in notes.items():
                yield f"  {len(examples):,} × {kind}"
                yield from (f"      {example}" for example in _first(examples, EXAMPLES, verbose))


def _example(place: str, detail: str) -> str:
    return f"{place}: {detail}" if detail else place


def _first(items: list[str], count: int, verbose: bool) -> list[str]:
    if verbose or len(items) <= count:
        return items
    return [*items[:count], f"and {len(items) - count:,} more (--verbose lists all)"]
