"""How true review's intervals are, and how quickly its app answers.

    python -m benchmarks.review coverage training/model-best corpus/test.spacy
    python -m benchmarks.review speed 1000000

`coverage` makes a table from the gold documents' texts, and judges its rows by the gold data.
`speed` serves the made-up findings of `benchmarks.distinct`, and asks as the app's scripts do.
"""

import json
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from http.client import HTTPConnection
from itertools import islice, product
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import numpy as np
import spacy
import typer

from benchmarks.distinct import FINDINGS_PER_DOCUMENT, record
from spacy_depre import get_relations, to_record
from spacy_depre.inputs.results import RESULTS, read_documents
from spacy_depre.pipeline.whitespace import add_layout_pipes
from spacy_depre.review.server import make_server
from spacy_depre.review.session import SWITCH_SECONDS, Session
from spacy_depre.tables.folder import Origin, open_folder
from spacy_depre.tables.precision import fact_number
from spacy_depre.verdicts.estimate import estimate, tally
from spacy_depre.verdicts.sample import Outcome, Sample
from spacy_depre.verdicts.thresholds import choose_thresholds

app = typer.Typer(help=__doc__, add_completion=False)
Outcomes = dict[int, Outcome]
SEARCHES = ("", "n", "norvik1 tessel2", "tessel4711", "marine", "nobody", "4711")


def judged_table(model: str, gold: Path) -> tuple[Sample, Outcomes]:
    """A row is right if one of its findings has a gold relation's label and overlaps its spans."""
    nlp = spacy.load(model)
    add_layout_pipes(nlp)
    docs = list(read_documents(gold, nlp.vocab))
    with tempfile.TemporaryDirectory() as folder:
        lines = (json.dumps(to_record(doc)) for doc in nlp.pipe(doc.text for doc in docs))
        Path(folder, RESULTS).write_text("\n".join(lines))
        with open_folder(Path(folder), Origin()) as opened:
            answers = defaultdict(list)
            for finding in opened.tables.findings("linked AND kind = 'relation'"):
                orders = [finding.members, *[finding.members[::-1]] * finding.symmetric]
                answers[fact_number(finding.fact), finding.label] += [
                    all(a.start < b.end_char and b.start_char < a.end for a, b in pairs)
                    for relation in get_relations(docs[finding.document - 1])
                    for members in orders
                    if relation.label == finding.label
                    and (pairs := zip(members, relation.args, strict=False))
                ]
            truth = {fact: Outcome(label, any(own), True) for (fact, label), own in answers.items()}
            return opened.measure.whole, truth


def simulate(
    rows: Sample, truth: Outcomes, seed: int, drawn: int, sought: list[int]
) -> tuple[Sample, Outcomes]:
    """Half the sought rows are judged before the drawn ones, and half after them."""
    sample = rows.shuffled(np.random.default_rng(seed).random(len(rows)), str(seed))
    outcomes = {fact: truth[fact]._replace(is_drawn=False) for fact in sought[::2]}
    outcomes |= {fact: truth[fact] for fact in islice(sample.waiting(outcomes), drawn)}
    return sample, {fact: truth[fact]._replace(is_drawn=False) for fact in sought} | outcomes


def true_share(rows: Sample, truth: Outcomes, judged: Outcomes) -> float:
    """That of the table which the verdicts leave."""
    unjudged = [truth[fact].is_right for fact in rows.facts.tolist() if fact not in judged]
    accepted = sum(each.is_right for each in judged.values())
    return (sum(unjudged) + accepted) / max(len(unjudged) + accepted, 1)


def covers(figures: dict[str, Any], true: float) -> bool:
    low, high = figures["interval"]
    return low <= round(true, 4) <= high


def measure_intervals(
    rows: Sample, truth: Outcomes, runs: int, drawn: int, sought: bool | None
) -> None:
    """As many rows are sought as drawn, all of them right or all wrong."""
    pool = [fact for fact in rows.facts.tolist() if truth[fact].is_right is sought]
    whole, labels = [], []
    for seed in range(runs):
        chosen = random.Random(seed).sample(pool, min(drawn, len(pool)))
        sample, outcomes = simulate(rows, truth, seed, drawn, chosen)
        figures, true = estimate(sample, outcomes), true_share(rows, truth, outcomes)
        low, high = figures["interval"]
        whole.append((covers(figures, true), figures["precision"] - true, high - low))
        for label, each in figures["labels"].items():
            own = {fact: outcome for fact, outcome in outcomes.items() if outcome.label == label}
            if each["interval"]:
                labels.append(covers(each, true_share(rows.of(label), truth, own)))
    covered, bias, width = 100 * np.mean(whole, axis=0)
    name = "" if sought is None else f", {len(chosen)} {'right' if sought else 'wrong'} ones sought"
    print(
        f"{drawn} drawn{name}: covers {covered:.1f}% (labels {np.mean(labels):.1%}), bias "
        f"{bias:+.2f}, width {width:.1f}, widest {100 * np.max(whole, axis=0)[2]:.1f}"
    )


def measure_thresholds(rows: Sample, truth: Outcomes, runs: int, drawn: int, target: float) -> None:
    kept = []
    for seed in range(runs):
        sample, outcomes = simulate(rows, truth, seed, drawn, [])
        with suppress(ValueError):
            above = sample.above(choose_thresholds(sample, outcomes, target))
            true, rest = true_share(above, truth, outcomes), above.apart_from(outcomes)
            outcomes |= {fact: truth[fact] for fact in islice(rest.waiting(()), 50)}
            is_covered = covers(tally(rest, outcomes).figures(), true_share(rest, truth, outcomes))
            kept.append((true, true >= target, is_covered, len(above) / len(rows)))
    text = ", {:.1%} right, reached in {:.0%}, covered after 50 more in {:.0%}, keeps {:.0%}"
    result = text.format(*np.mean(kept, axis=0)) if kept else ""
    print(f"Keep {target:.0%} after {drawn}: set in {len(kept)} of {runs} runs{result}")


@app.command()
def coverage(model: str, gold: Path, runs: int = 2000) -> None:
    rows, truth = judged_table(model, gold)
    order = np.argsort(rows.facts)
    rows = Sample(rows.facts[order], rows.labels[order], rows.scores[order], rows.names)
    print(f"{len(rows):,} rows, {true_share(rows, truth, {}):.1%} right, {runs:,} runs")
    for drawn, sought in ((100, None), (30, None), (50, False), (50, True), (100, False)):
        measure_intervals(rows, truth, runs, drawn, sought)
    for drawn, target in product((100, 300), (0.7, 0.9)):
        measure_thresholds(rows, truth, runs // 10, drawn, target)


def report(name: str, requests: list[Callable[[], Any]]) -> None:
    clock, cpu = [], []
    for request in requests:
        started = time.perf_counter(), time.process_time()
        request()
        clock.append(1000 * (time.perf_counter() - started[0]))
        cpu.append(1000 * (time.process_time() - started[1]))
    print(
        f"  {name:28} median {statistics.median(clock):4.0f} ms, most {max(clock):4.0f}. "
        f"The process's CPU time: median {statistics.median(cpu):4.0f} ms, most {max(cpu):4.0f}"
    )


@app.command()
def speed(findings: int, verdicts: int = 100) -> None:
    sys.setswitchinterval(SWITCH_SECONDS)
    with tempfile.TemporaryDirectory() as folder:
        chance = random.Random(0)
        with Path(folder, RESULTS).open("w", encoding="utf-8") as file:
            for number in range(findings // FINDINGS_PER_DOCUMENT):
                file.write(record(number, max(findings // 10, 1), chance))
        session, started = Session(Path(folder)), time.process_time()
        session.update()
        print(f"{findings:,} findings: {time.process_time() - started:.0f} s of CPU time to start")
        server, address = make_server(session, 0)
        threading.Thread(target=server.run, daemon=True).start()
        url = urlsplit(address)
        headers = {"X-Token": parse_qs(url.query)["token"][0], "Content-Type": "application/json"}
        connection = HTTPConnection(url.netloc)

        def ask(action: str, **values: Any) -> Any:
            connection.request("POST", f"/api/{action}", json.dumps(values), headers)
            response = connection.getresponse()
            if response.status != 200:
                sys.exit(response.read().decode())
            return json.load(response)

        card = ask("next")["card"]

        def judge() -> None:
            nonlocal card
            verdict = chance.choice(("right", "wrong"))
            ask("judge", fact=card["fact"]["key"], verdict=verdict, sample=card["sample"])
            card = ask("next")["card"]

        searches = [lambda words=words: ask("explore", search=words) for words in SEARCHES * 3]
        for state in ("At rest", "While the files are being updated"):
            print(state)
            report("a verdict and the next fact", [judge] * verdicts)
            report("a search", searches)
            if state == "At rest":
                (update := threading.Thread(target=session.update)).start()
        update.join()
        session.close()


if __name__ == "__main__":
    app()
