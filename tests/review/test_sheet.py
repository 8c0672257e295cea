import csv
import shutil

import openpyxl
import pytest
from review.folders import NEWS, claim, news, precision, read_csv, store, table

from spacy_depre.render.fact_files import write_fact_files

MARKS = {"Norvik BUYS Tessel": "Yes", "Norvik BUYS Quill": "FALSE"}
MARKS |= {"Orvane SUES Pell Foods": " turned round", "Brenn Marine BUYS Dalby": "sues"}
CORRECTED = {"Norvik BUYS Tessel", "Pell Foods SUES Orvane", "Brenn Marine SUES Dalby"}


@pytest.fixture(scope="module")
def drawn(tmp_path_factory, depre):
    folder = store(tmp_path_factory.mktemp("drawn"), news())
    write_fact_files(folder)
    depre("review", folder, "--sheet", folder / "sheet.csv", "--size", 9)
    return folder


@pytest.fixture
def folder(drawn, tmp_path):
    return shutil.copytree(drawn, tmp_path / "out")


def save(path, rows, encoding="utf-8", **dialect):
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows([rows[0].keys(), *(row.values() for row in rows)])
    return path


def marked(path):
    return [row | {"correct": MARKS[claim(row)]} for row in read_csv(path)]


def test_a_sheet_has_the_tables_rows_and_is_never_overwritten(folder, depre):
    rows = read_csv(folder / "sheet.csv")
    assert {row.pop("correct") for row in rows} == {""} and all(r.pop("review_id") for r in rows)
    assert sorted(rows, key=claim) == sorted(read_csv(folder / "facts.csv"), key=claim)
    assert "may hold" in depre("review", folder, "--sheet", folder / "sheet.csv", status=1)


def test_it_is_read_however_it_was_saved_though_names_have_changed(folder, depre):
    (folder / "aliases.csv").write_text("name,alias\nQuill Ltd,Quill\n")
    rows = sorted(marked(folder / "sheet.csv"), key=claim)
    rows = [{"Notes": "é; ok", **{k.upper(): v for k, v in reversed(r.items())}} for r in rows]
    sheet = save(folder / "back.csv", rows, "utf-16", delimiter=";")
    assert "1 turned" in depre("review", folder, "--read", sheet)
    assert table(folder) == CORRECTED
    assert precision(folder)["uncorrected"]["precision"] == 0.25
    assert "4 known already" in depre("review", folder, "--read", sheet)


def test_a_workbook_with_a_row_deleted_and_a_row_mended(folder, depre):
    depre("review", folder, "--sheet", folder / "sheet.xlsx")
    book = openpyxl.load_workbook(folder / "sheet.xlsx")
    for head, label, tail, correct, *_ in list(book.active.rows)[1:]:
        correct.value = tail.value != "Quill"
        if label.value == "SUES":
            head.value, tail.value = tail.value, head.value
        if tail.value == "Dalby":
            unjudged = tail.row
    book.active.delete_rows(unjudged)
    book.save(folder / "sheet.xlsx")
    depre("review", folder, "--read", folder / "sheet.xlsx")
    assert table(folder) ^ CORRECTED == {"Brenn Marine BUYS Dalby", "Brenn Marine SUES Dalby"}
    assert precision(folder)["interval"][0] < precision(folder)["interval"][1]


def test_a_name_is_corrected_only_where_the_verdict_says_so(folder, depre):
    rows = {row["tail"]: row for row in read_csv(folder / "sheet.csv")}
    rows["Quill"] |= {"tail": "Quill Ltd", "correct": "Wrong name"}
    rows["Dalby"] |= {"tail": "D?lby", "correct": "1"}
    output = depre("review", folder, "--read", save(folder / "back.csv", [*rows.values()]))
    assert table(folder) ^ NEWS == {"Norvik BUYS Quill", "Norvik BUYS Quill Ltd"}
    assert output.count("has other words than the table") == 1


def test_a_ticked_copy_of_the_table_is_read_by_its_names(folder, depre):
    rows = marked(folder / "facts.csv")
    sheet = save(folder / "back.csv", [*rows, rows[0] | {"head": "Nobody"}])
    assert "line 6 fits no one fact" in depre("review", folder, "--read", sheet)
    assert table(folder) == CORRECTED


@pytest.mark.parametrize(("mark", "message"), [("x", "line 6: `correct` is 'x'"), ("?", "line 2,")])
def test_a_cell_that_is_not_understood_stops_the_whole_sheet(folder, depre, mark, message):
    rows, log = marked(folder / "sheet.csv"), (folder / "verdicts.jsonl").read_bytes()
    sheet = save(folder / "back.csv", [*rows, rows[0] | {"correct": mark}])
    assert message in depre("review", folder, "--read", sheet, status=1)
    assert (folder / "verdicts.jsonl").read_bytes() == log and table(folder) == NEWS
