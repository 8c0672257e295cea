"""A scene with every word, chip and arc in its place."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ..annotations.storage import Anchor
from .arcs import CAPTION_SIZE, PORT, Box, Route, route
from .lines import Lines, NeededWidth
from .measure import width
from .scene import Annotation, Chip, Scene

CHIP_HEIGHT = 17
LEVEL_HEIGHT = 17
TEXT_HEIGHT = 22
MARK_WIDTH = 13


def lay_out(scenes: Sequence[Scene], line_width: float) -> list["Figure"]:
    """Figures of one text that share a scale, with every word at the same place in each."""
    needs = [_needs(scene) for scene in scenes]
    widths: dict[Anchor, NeededWidth] = {}
    for need in needs:
        for place, chips in _by_place(list(need)).items():
            own = NeededWidth(sum(need[c].width for c in chips), sum(need[c].ports for c in chips))
            widths[place] = NeededWidth(*map(max, own, widths.get(place, own)))
    lights = [place for s in scenes for each in s.annotations for place, _ in each.lights]
    cuts = {at for place in lights for at in place}
    lines = Lines([scene.region for scene in scenes], widths, cuts, line_width)
    figures = [Figure(scene, lines, need) for scene, need in zip(scenes, needs, strict=True)]

    tops, y = [], 0.0
    for line in range(len(lines.rows)):
        tops.append(y + max(figure.headroom(line) for figure in figures))
        y = tops[-1] + TEXT_HEIGHT + 4
    edges = [x for figure in figures for x in figure.edges()]
    for figure in figures:
        figure.lower_onto(tops)
        figure.height = y + (18 if any(scene.outside for scene in scenes) else 0)
        figure.left = min(edges, default=0) - 6
        figure.width = max(edges, default=0) + 6 - figure.left
    return figures


class Figure:
    """`tops` has the top of each line's words. `anchors` has the box where a chip's arcs end."""

    left: float
    width: float
    height: float
    tops: list[float]

    def __init__(self, scene: Scene, lines: Lines, needs: dict[Chip, NeededWidth]) -> None:
        self.scene, self.lines = scene, lines
        self.boxes: dict[Chip, list[Box]] = {chip: [] for chip in scene.chips}
        self._boxes_on: dict[int, list[Box]] = defaultdict(list)
        places = _by_place(scene.chips)
        for place in reversed(lines.shortest_first):
            if place in places:
                self._add_boxes(place, {chip: needs[chip].width for chip in places[place]})
        self.anchors = {
            chip: max(boxes, key=lambda box: box.opening[1] - box.opening[0])
            for chip, boxes in self.boxes.items()
        }
        self.triggers = {chip.annotation: chip for chip in scene.chips if chip.annotation}
        self.routes: dict[Annotation, list[Route]] = {each: [] for each in scene.annotations}
        self._arc_levels: dict[int, int] = defaultdict(int)
        mark = MARK_WIDTH if scene.comparison else 0
        for each in route(scene.arcs, self.anchors, lines.width, mark):
            self.routes[each.arc.annotation].append(each)
            for run in each.runs:
                self._arc_levels[run.line] = max(self._arc_levels[run.line], run.level + 1)

    def patches(self, place: Anchor) -> Iterator[tuple[float, float, float]]:
        """The left edge, top and width of the words of a stretch, on each of its lines."""
        for line, left, right in self.lines.extents(place):
            yield left, self.tops[line], right - left

    def headroom(self, line: int) -> float:
        """The height of all that is drawn above a line's words."""
        arcs = self._arc_levels[line]
        return 4 + self._chips_height(line) + (arcs * LEVEL_HEIGHT + 14 if arcs else 0)

    def edges(self) -> Iterator[float]:
        """The left and right edges of all that is drawn."""
        for word in self.lines.words:
            yield from (word.x, word.x + word.width)
        for each in self._all_routes():
            yield from (x for run in each.runs for x in (run.low, run.high))
            if each.side:
                yield each.margin
        if self.scene.outside:
            yield from (0, 300)

    def lower_onto(self, tops: list[float]) -> None:
        self.tops = tops
        floors = [top - self._chips_height(line) for line, top in enumerate(tops)]
        for box in (box for boxes in self.boxes.values() for box in boxes):
            box.y = tops[box.line] - (box.level + 1) * CHIP_HEIGHT
        for run in (run for each in self._all_routes() for run in each.runs):
            run.y = floors[run.line] - 14 - run.level * LEVEL_HEIGHT

    def _all_routes(self) -> Iterator[Route]:
        return (each for routes in self.routes.values() for each in routes)

    def _chips_height(self, line: int) -> float:
        return max((box.level + 1 for box in self._boxes_on[line]), default=0) * CHIP_HEIGHT

    def _add_boxes(self, place: Anchor, widths: dict[Chip, float]) -> None:
        """Put a place's chips side by side, on top of any chips that they overlap."""
        for line, left, right in self._extents(place):
            below = [b for b in self._boxes_on[line] if b.left + 1 < right and left < b.right - 1]
            level = max((box.level + 1 for box in below), default=0)
            for box in below:
                box.cover(left, right)
            scale = (right - left) / sum(widths.values())
            for chip, needed in widths.items():
                self.boxes[chip].append(box := Box(chip, line, left, left + needed * scale, level))
                self._boxes_on[line].append(box)
                left = box.right

    def _extents(self, place: Anchor) -> list[tuple[int, float, float]]:
        if extents := list(self.lines.extents(place)):
            return extents
        # A span of white space has no words. It is drawn after the word before it.
        before = self.lines.within((0, place[0]))[-1:]
        line, x = (before[0].line, before[0].x + before[0].width) if before else (0, 0)
        return [(line, x, x + 6)]


def _needs(scene: Scene) -> dict[Chip, NeededWidth]:
    ends = Counter(chip for arc in scene.arcs for chip in (arc.head, arc.tail))
    needs = {}
    for chip in scene.chips:
        mark = MARK_WIDTH if scene.comparison and chip.annotation else 0
        ports = PORT * (ends[chip] + 1) if ends[chip] else 0
        needs[chip] = NeededWidth(max(width(chip.caption, CAPTION_SIZE) + 14 + mark, ports), ports)
    return needs


def _by_place(chips: Sequence[Chip]) -> dict[Anchor, list[Chip]]:
    places = defaultdict(list)
    for chip in chips:
        places[chip.place].append(chip)
    return places
