import csv
import datetime
import gzip

import pytest

ROWS = [["ID", "Body", "year"], ["a", 'Acme, "our"\nbuyer; Globex', "2014"], ["", "Acme", ""]]


@pytest.mark.parametrize(
    ("name", "separator"), [("a.csv", ","), ("a.CSV", ";"), ("a.tsv.gz", "\t")]
)
def test_a_table_gives_a_document_for_each_row(run, tmp_path, name, separator):
    run.input = tmp_path / name
    opener = gzip.open if name.endswith(".gz") else open
    with opener(run.input, "wt", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["News"], [], *ROWS])
    assert "Name the column with --text-column" in run(status=1)
    assert "Name the column with --id-column" in run(
        "--text-column=body", "--id-column=x", status=1
    )
    run("--text-column", "body")
    assert [(r["id"], r["text"], r["meta"], len(r["relations"])) for r in run.records()] == [
        ("a", ROWS[1][1], {"year": "2014"}, 1),
        (f"{name}:6", "Acme", {"year": ""}, 0),
    ]
    assert "another --text-column" in run("--text-column", "year", "--resume", status=1)


def test_a_bad_row_costs_only_itself(run, tmp_path):
    run.input = tmp_path / "a.csv"
    run.input.write_bytes(b'text\nAcm\xc3\xa9, Globex\n"Open\ncaf\xe9\n"Fine, too"\n')
    run(status=3)
    assert [record["text"] for record in run.records()] == ["Fine, too"]
    reasons = [(failure["place"], failure["reason"]) for failure in run.failures()]
    for (place, reason), line, words in zip(
        reasons, "234", ["2 cells", "quotes", "UTF-8"], strict=True
    ):
        assert place == f"a.csv:{line}" and words in reason


def test_a_folder_of_parquet(run, tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    (folder := tmp_path / "parts").mkdir()
    columns = {"key": [7, 8], "text": ["Acme", None], "day": [datetime.date(2014, 5, 1)] * 2}
    parquet.write_table(pyarrow.table(columns), folder / "a[1].parquet")
    (folder / "b.parquet").write_text("junk")
    (folder / "_SUCCESS").touch()
    run.input = folder
    run("--id-column", "key", status=3)
    assert [(r["id"], r["meta"]) for r in run.records()] == [(7, {"day": "2014-05-01"})]
    assert [(f["place"], f["id"]) for f in run.failures()] == [
        ("a[1].parquet:2", 8),
        ("b.parquet", None),
    ]
