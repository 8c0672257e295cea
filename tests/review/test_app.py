"""The app in Chromium."""

import json
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import pytest
from browser import chromium
from review.folders import NEWS, news, precision, record, store, table

from spacy_depre.review.server import make_server
from spacy_depre.review.session import Session

MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(viewport={"width": 1024, "height": 700}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r))
    yield page
    page.close()
    assert not faults


@contextmanager
def serving(folder):
    with Session(folder).running() as session:
        server, address = make_server(session, 0)
        threading.Thread(target=server.run, daemon=True).start()
        yield address
        server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))


def claim(page):
    return page.inner_text(".claim").replace("→ ", "")


def press(page, *keys):
    """The last key gives a verdict, or takes one back."""
    count = page.inner_text("#verdicts-count")
    for key in keys:
        page.keyboard.press(key)
    is_done = "n => byId('verdicts-count').textContent !== n && !judge.answers.isBusy"
    page.wait_for_function(is_done, arg=count)


def test_every_verdict_is_given_by_keyboard_alone(page, tmp_path):
    keys = {
        "Norvik BUYS Tessel": ["n", "Tab", "Z", "Enter"],
        "Norvik BUYS Quill": ["w"],
        "Orvane SUES Pell Foods": ["t"],
        "Brenn Marine BUYS Dalby": ["l", "1"],
    }
    with serving(store(tmp_path, news())) as address:
        page.goto(address)
        first = claim(page)
        for key in "rs":
            press(page, key)
            assert claim(page) != first
            press(page, "u")
            assert claim(page) == first
        for _ in keys:
            if (shown := claim(page)) == "Brenn Marine BUYS Dalby":
                for key in ("m", "Enter", "ArrowRight", "ArrowRight", "Enter"):
                    page.keyboard.press(key)
                page.wait_for_selector(".choices")
                press(page, *"sues", "Enter")
            press(page, *keys[shown])
        assert page.inner_text("#card h2") == "Every row has a verdict"
    assert table(tmp_path) == {
        *("Norvik BUYS Z", "Pell Foods SUES Orvane"),
        *("Brenn Marine SUES Dalby", "Brenn Marine SUES Ostrel"),
    }
    assert (precision(tmp_path)["precision"], precision(tmp_path)["sample"]) == (1, 4)


def test_two_names_are_merged_by_keyboard(page, tmp_path):
    records = [
        record(f"[{name}] bought [Dalby].", ("BUYS", 0, 1)) for name in ("Pell Foods", "Pell")
    ]
    with serving(store(tmp_path, records)) as address:
        page.goto(f"{address}#names")
        page.wait_for_selector("#pair mark:text-is('Pell')")
        press(page, "r")
    assert table(tmp_path) == {"Pell Foods BUYS Dalby"}


def test_after_a_kill_the_work_goes_on_where_it_stopped(page, tmp_path):
    command = [sys.executable, "-m", "spacy", "depre", "review", store(tmp_path, news())]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            page.goto(server.stdout.readline().split()[-1])
            rejected = claim(page)
            press(page, "w")
            waiting = claim(page)
        finally:
            server.kill()
    page.keyboard.press("r")
    page.wait_for_selector("#problem:has-text('That was not saved')")
    with serving(tmp_path) as address:
        page.goto(address)
        assert claim(page) == waiting and table(tmp_path) == NEWS - {rejected}
        press(page, "r")
    lines = (tmp_path / "verdicts.jsonl").read_text("utf-8").splitlines()
    assert [json.loads(line)["verdict"] for line in lines] == ["wrong", "right"]


def test_a_row_that_is_found_and_rejected_leaves_the_table_and_its_text_stays_text(page, tmp_path):
    markup = record(f"[Quillon] met [{MARKUP}].", (MARKUP, 0, 1), id=MARKUP)
    with serving(store(tmp_path, [*news(), markup])) as address:
        page.goto(f"{address}#explore")
        page.fill("#search", "quillon")
        page.wait_for_selector("#facts-note:text-is('1 distinct fact')")
        page.click(".fact summary")
        page.click(".source")
        page.wait_for_selector("#back")
        assert page.inner_text(".document h3") == MARKUP
        page.keyboard.press("Escape")
        page.wait_for_selector(".source:focus")
        page.click("text=Correct it")
        assert page.inner_text(".claim").count(MARKUP) == 2 and not page.locator("img").count()
        page.keyboard.press("w")
        page.wait_for_selector("#facts-note:text-is('No fact matches the filters.')")
        deadline = time.monotonic() + 60
        while table(tmp_path) != NEWS:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert precision(tmp_path)["precision"] is None
