"""How long a rendered page takes to answer a filter, in Chromium at 1366 by 768 pixels."""

import os
import shutil
import statistics
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any

import typer
from playwright.sync_api import sync_playwright
from spacy.vocab import Vocab

from spacy_depre.inputs.results import read_documents
from spacy_depre.render import render

OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
# A control's selector, the property to set, and the values that set the filter and take it back.
FILTERS = {
    "score": ("#threshold", "value", "0.8", "0"),
    "one label": ("[name=label]", "checked", False, True),
    "all labels": ("#all", "checked", False, True),
    "search": ("#search", "value", "mod", ""),
    "mistakes only": ("#mistakes", "checked", True, False),
    "most mistakes first": ("#worst-first", "checked", True, False),
}
# Gives the milliseconds from a change of the control until the next frame has been drawn.
CHANGE = """([selector, property, value]) => new Promise((resolve) => {
  const control = document.querySelector(selector), start = performance.now();
  control[property] = value;
  control.dispatchEvent(new Event("input", { bubbles: true }));
  requestAnimationFrame(() => requestAnimationFrame(() => resolve(performance.now() - start)));
})"""


def time_filters(page: Any, repeats: int) -> None:
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_ms() -> float:
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(1000 * each["value"] for each in metrics if each["name"] == "TaskDuration")

    for name, (selector, attribute, *values) in FILTERS.items():
        if not page.locator(selector).count():
            continue
        clock, cpu = [], []
        for place in ["facts-heading", "documents-heading"] * repeats:
            page.click(f"nav [data-go={place}]")
            for value in values:
                before = cpu_ms()
                clock.append(page.evaluate(CHANGE, [selector, attribute, value]))
                cpu.append(cpu_ms() - before)
        print(
            f"{name:20} clock: median {statistics.median(clock):4.0f} ms, most {max(clock):4.0f}. "
            f"The page's CPU time: median {statistics.median(cpu):4.0f} ms, most {max(cpu):4.0f}"
        )


def main(results: Path, gold: Path | None = None, limit: int = 200, repeats: int = 3) -> None:
    """Set and take back each filter on the page of RESULTS, at the facts and at the documents."""
    docs = list(islice(read_documents(results, Vocab()), limit))
    started = time.process_time()
    html = render(docs, gold=read_documents(gold, Vocab()) if gold else None)
    seconds = time.process_time() - started
    print(f"{len(docs)} documents: {len(html.encode()) / 1e6:.1f} MB, made in {seconds:.1f} s")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path = Path(folder, "page.html")
        path.write_text(html, encoding="utf-8")
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), chromium_sandbox=not is_root, args=OFFLINE
        )
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        page.goto(path.as_uri())
        time_filters(page, repeats)


if __name__ == "__main__":
    typer.run(main)
