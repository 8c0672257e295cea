"""Pre-annotations for Label Studio, and the labelling config that shows them."""

import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from spacy.tokens import Doc

from .json_records import markups, own_id
from .markup import Link, Markup
from .report import Report
from .xml import printable


def config_path(tasks: Path) -> Path:
    return tasks.with_suffix(".config.xml")


def write_label_studio(docs: Iterable[Doc], path: Path, report: Report) -> None:
    """Write the tasks to `path`, and their labelling config beside it."""
    types, labels = set(), set()
    with path.open("w", encoding="utf-8") as file:
        file.write("[")
        for i, markup in enumerate(markups(docs, report)):
            file.write(f"{',' if i else ''}\n{json.dumps(_task(markup))}")
            types |= {span.label_ for span in markup.spans}
            labels |= {link.label for link in markup.links}
        file.write("\n]\n")
    config_path(path).write_text(_config(types, labels), encoding="utf-8")


def _config(types: set[str], labels: set[str]) -> str:
    """Without a <Relation> for its label, the editor drops that label from a relation."""
    view = ElementTree.Element("View")
    relations = ElementTree.SubElement(view, "Relations")
    for label in sorted(labels) or ["RELATED"]:
        ElementTree.SubElement(relations, "Relation", value=printable(label))
    mentions = ElementTree.SubElement(view, "Labels", name="label", toName="text")
    for label in sorted(types) or ["ENTITY"]:
        ElementTree.SubElement(mentions, "Label", value=printable(label))
    ElementTree.SubElement(view, "Text", name="text", value="$text")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode") + "\n"


def _task(markup: Markup) -> dict[str, Any]:
    result: list[dict[str, Any]] = [
        {
            "id": f"s{i}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {
                "start": span.start_char,
                "end": span.end_char,
                "text": span.text,
                "labels": [span.label_],
            },
        }
        for i, span in enumerate(markup.spans)
    ]
    # The editor keeps one relation for each ordered pair.
    pairs: dict[tuple[int, int], list[Link]] = defaultdict(list)
    for link in markup.links:
        pairs[link.head, link.tail].append(link)
    result += [
        {
            "type": "relation",
            "from_id": f"s{head}",
            "to_id": f"s{tail}",
            "direction": "right",
            "labels": [link.label for link in links],
            "score": min(link.score for link in links),
        }
        for (head, tail), links in pairs.items()
    ]
    markup.report.lose("metadata under the key `text`, left out", "text" in markup.info.meta)
    score = min((link.score for link in markup.links), default=1.0)
    return {
        "data": markup.info.meta | own_id(markup) | {"text": markup.doc.text},
        "predictions": [{"model_version": "spacy_depre", "score": score, "result": result}],
    }
