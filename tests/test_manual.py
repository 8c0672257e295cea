"""The manual's examples run, its links lead somewhere, and its tables match the recipes."""

import re
from pathlib import Path

import pytest

from spacy_depre.pipeline.factories import FACTORIES, recipe

ROOT = Path(__file__).parents[1]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "benchmarks/README.md",
    *sorted((ROOT / "docs").rglob("*.md")),
]


def text(path):
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("page", "pipe"), [("api.md", "dpgcn_relex"), ("adding-a-model.md", "eawgcn_relex")]
)
def test_the_python_examples_run(page, pipe):
    [code] = re.findall(r"```python\n(.*?)```", text(ROOT / "docs" / page), re.DOTALL)
    names = {}
    exec(code.replace("en_core_web_lg", "en_core_web_sm"), names)
    assert pipe in names["nlp"].pipe_names


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", text(path), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings}


@pytest.mark.parametrize("factory", [*FACTORIES, "mention_finder"])
def test_every_setting_is_described(factory):
    def keys(block):
        for key, value in block.items():
            yield from keys(value) if isinstance(value, dict) else ()
            yield from [] if key.startswith("@") or key == "model" else [key]

    page = re.sub("_(relex|events)$", "", factory).replace("_", "-")
    manual = text(ROOT / "docs/settings.md") + text(ROOT / "docs/models" / f"{page}.md")
    assert [key for key in keys(recipe(factory)["component"]) if f"{key}`" not in manual] == []
