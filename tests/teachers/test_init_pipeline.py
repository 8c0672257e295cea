import errno
import re
import shlex
from pathlib import Path

import pytest
import spacy
import srsly
from spacy.cli.package import get_meta

from spacy_depre import get_relations
from spacy_depre.teachers.factories import TEACHERS
from spacy_depre.teachers.schema import read_schema

PAGE = (Path(__file__).parents[2] / "docs" / "no-annotations.md").read_text(encoding="utf-8")
SCHEMAS = re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL)
NEWS = "Mary Jones, a director of Siemens, resigned.\nPeter Olsen married Anna Berg in May.\n"
SMALL = ("--parser", "en_core_web_sm")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("schema.yml").write_text(SCHEMAS[0])
    Path("news.txt").write_text(NEWS)


def test_the_manuals_commands_run(depre, tiny, server):
    server.answer = lambda text: {"relations": [{"head": 1, "label": "WORKS_FOR", "tail": 2}]}
    page = PAGE.replace("en_core_web_lg", "en_core_web_sm")
    page = page.replace("--component zeroshot_relex", f"--model {tiny}")
    for command in re.findall(r"^python -m spacy depre (.*)", page, re.MULTILINE):
        output = depre(*shlex.split(command), *(SMALL if "init-" in command else ()))
        if "relation_ruler" in command:
            assert all(line in output for line in re.findall(r".*examples\[0\]: .*", page))
    assert "not in the schema: 1" in output
    texts = [record["text"] for record in srsly.read_jsonl("results.jsonl")]
    assert texts == Path("news.txt").read_text().splitlines()
    assert [len(each.get("relations", ())) for each in srsly.read_jsonl("chat.jsonl")] == [1, 0]

    nlp = spacy.load("rules")
    assert {"fact_qualifier", "alias_resolver"} < set(nlp.pipe_names)
    [relation] = get_relations(nlp("Peter Olsen never\n  married Anna Berg."))
    assert (relation.label, relation.attrs["Negation"]) == ("MARRIED_TO", True)


def test_the_manuals_python_and_patterns_work():
    names = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1].replace("_lg", "_sm"), names)
    assert [relation.label for relation in names["doc"]._.relations] == ["WORKS_FOR"]
    names["ruler"].use(read_schema(srsly.yaml_loads(SCHEMAS[1])))
    assert len(names["nlp"]("Microsoft bought Nokia and Intel.")._.relations) == 2


@pytest.mark.parametrize("factory", TEACHERS)
def test_every_setting_is_described(blank, factory):
    settings = blank.get_factory_meta(factory).default_config
    assert [key for key in settings if f"`{key}`" not in PAGE] == []


def test_a_type_that_the_ner_never_gives(depre):
    Path("schema.yml").write_text(SCHEMAS[0].replace("[ORG]", "[Org]"))
    output = depre("init-pipeline", "out", "--schema", "schema.yml", *SMALL, status=1)
    assert "schema.yml: relations.WORKS_FOR.tail has the type 'Org'" in output
    assert "list its names or name a file of them" in output
    assert "Did you mean 'ORG'?" in output and not Path("out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--component eawgcn_relex", "take init-config"),
        ("--component llm_relex", "no default model"),
        ("--mentions llm", "needs a chat model"),
        ("--schema other.yml", "no schema 'other.yml'"),
        ("--parser blank:en", "no component that finds mentions"),
        ("--parser blank:en --mentions given --model .", "no usable entailment model"),
    ],
)
def test_bad_options(depre, options, message):
    output = depre("init-pipeline", "out", "--schema", "general", *options.split(), status=1)
    assert message in output


def test_only_a_pipeline_is_replaced_and_only_on_request(depre, tiny):
    options = ["--schema", "general", "--parser", "blank:en", "--mentions", "given"]
    depre("init-pipeline", "out", *options, "--model", tiny)
    assert "--overwrite" in depre("init-pipeline", "out", *options, status=1)
    assert "no pipeline" in depre("init-pipeline", ".", *options, "--overwrite", status=1)
    depre("init-pipeline", "out", *options, "--overwrite", "--model", ".", status=1)
    assert "zeroshot_relex" in spacy.load("out").pipe_names
    chat = ["--component", "llm_relex", "--model", "small", "--mentions", "llm"]
    depre("init-pipeline", "out", *options, "--overwrite", *chat)
    last = ["llm_relex", "alias_resolver", "anaphora_resolver", "fact_qualifier"]
    assert spacy.load("out").pipe_names[-4:] == last


GIVEN = ("--parser", "blank:en", "--mentions", "given")
CHAT = ("--component", "llm_relex", "--model", "small")


def test_overwrite_keeps_the_users_files(depre, tiny):
    depre("init-pipeline", "out", "--schema", "schema.yml", *GIVEN, "--model", tiny)
    Path("schema.yml").rename("out/schema.yml")
    Path("out/llm_relex").write_text("notes")
    again = ("init-pipeline", "out", "--schema", "out/schema.yml", *GIVEN, *CHAT, "--overwrite")
    assert "out/llm_relex is no part of the earlier pipeline" in depre(*again, status=1)
    Path("out/llm_relex").rename("out/notes.txt")
    depre(*again)
    assert Path("out/schema.yml").read_text() == SCHEMAS[0] and Path("out/notes.txt").exists()
    assert "llm_relex" in spacy.load("out").pipe_names and not Path("out/zeroshot_relex").exists()


def test_a_failed_write_names_the_folder_and_the_remedy(depre, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(spacy.Language, "to_disk", full)
    output = depre("init-pipeline", "out", "--schema", "general", *GIVEN, *CHAT, status=1)
    assert "Cannot write out: No space left on device. Make room" in output


def test_a_package_requires_the_extra(depre):
    depre("init-pipeline", "out", "--schema", "general", *GIVEN, *CHAT)
    [requirement] = get_meta("out", srsly.read_json("out/meta.json"))["requirements"]
    assert requirement.startswith("spacy_depre[llm]>=")


OWN_TYPES = """
mentions:
  BIRD: {names: birds.csv}
relations:
  ACQUIRED:
    head: [ORG]
    tail: [BIRD]
    details: {price: {types: MONEY}}
    examples: ["[head Orvane] bought [tail Tessel] for [price $40 million]."]
  WORKS_FOR:
    head: [PERSON]
    tail: [ORG]
    details: {title: {}}
    examples: ["[head Ida Brenn] is the [title director] of [tail Orvane]."]
"""


def test_listed_names_pronouns_and_marked_details_need_no_python(depre):
    Path("own").mkdir()
    Path("own/schema.yml").write_text(OWN_TYPES)
    Path("own/birds.csv").write_bytes("\ufeffmudlark,\r\n\r\nSandpiper \r\n".encode())
    depre(
        "init-pipeline",
        "out",
        "--schema",
        "own/schema.yml",
        "--component",
        "relation_ruler",
        *SMALL,
    )
    Path("own/birds.csv").unlink()
    doc = spacy.load("out")(
        "Microsoft bought Mudlark for $3 million. It bought Sandpiper. Mary Jones is the "
        "managing director of Microsoft. Peter Olsen, who is the director of Microsoft, agreed."
    )
    assert [list(map(str, (*r.args, *r.details.values()))) for r in get_relations(doc)] == [
        ["Microsoft", "Mudlark", "$3 million"],
        ["It", "Sandpiper"],
        ["Mary Jones", "Microsoft", "managing director"],
        ["who", "Microsoft", "director"],
    ]
