import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_depre.teachers.schema import fill, read_schema, unmark

CLEAN = """relations:
  WORKS_FOR:
    head: [PERSON]
    tail: [ORG, GPE]
    statements: ["{head} works for {tail}."]
"""


def read(tmp_path, content, name="schema.yml"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_schema(path)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("[PERSON]", "PERSON").replace("[ORG, GPE]", "ORG, GPE"),
        CLEAN.replace("head:", "Head:").replace("relations", "Relations"),
        CLEAN.replace('["{head} works for {tail}."]', '"{head}  works for {tail}. "'),
        CLEAN.replace("PERSON", '" PERSON "'),
        CLEAN + "    examples:\n",
    ],
)
def test_a_file_as_users_type_it_reads_as_a_clean_one(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, CLEAN)


def test_json_and_a_dict_read_as_yaml_does(tmp_path):
    data = read(tmp_path, CLEAN).model_dump()
    assert read(tmp_path, json.dumps(data), "s.JSON") == read_schema(data) == read(tmp_path, CLEAN)


ALIASES = "a0: &a0 [1, 1]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("statements", "statments"), "WORKS_FOR has .* 'statments'.*'statements'"),
        (CLEAN.replace("relations", "relation"), "top level .* 'relation'. Did you mean"),
        (CLEAN.replace(" {tail}", ""), r"WORKS_FOR.statements\[0\] .* lacks \{tail\}"),
        (CLEAN.replace("works", "{verb}"), r"remove \{verb\}"),
        (CLEAN.replace('"', ""), "(?s)line 5.*put quotes"),
        (CLEAN + '    examples: ["[head Ida] left."]', r"examples\[0\] .* one head and one tail"),
        (CLEAN + "    patterns: [[{RIGHT_ID: head}]]", r"patterns\[0\] .* RIGHT_ID 'tail'"),
        (CLEAN + "    patterns: [[{RIGHT_ID: head}, {RIGHT_ID: tail}]]", "Matcher refuses it"),
        (CLEAN + "    symmetric: perhaps", "WORKS_FOR.symmetric is 'perhaps'"),
        (CLEAN + CLEAN.partition("\n")[2], "(?s)duplicate key.*WORKS_FOR"),
        (CLEAN + "version: 3", "upgrade spacy_depre"),
        (CLEAN + "    details: {score: {}}", "cannot be called 'score'"),
        (CLEAN + "    details: {pay: {type: X}}", "details.pay has the unknown key 'type'"),
        (CLEAN + "    details: {pay: {statements: '{head} {tail}'}}", r"lacks \{pay\}"),
        (CLEAN + "mentions: {ORG: {names: firms.txt}}", "ORG.names names the file .*firms.txt"),
        ("relations:\n  A: text", "relations.A is 'text'"),
        ("relations: {}", "relations is"),
        ("", "is empty. Give it the key `relations`"),
        ("relations: &a [*a]", "nested over"),
        (ALIASES, "over 200,000 values"),
    ],
    ids=range(20),
)
def test_an_error_names_the_file_and_the_place(tmp_path, content, message):
    with pytest.raises(ValueError, match=message) as error:
        read(tmp_path, content)
    assert "schema.yml" in str(error.value)


def test_the_general_schema_has_stock_types_and_serves_every_component(parser):
    schema = read_schema("general")
    schema.check_types(schema.mentions, "its mentions")
    assert set(schema.mentions) <= set(parser.get_pipe("ner").labels)
    assert all(each.statements and each.examples for each in schema.relations.values())


def test_a_name_is_filled_in_as_text():
    assert fill("{Head} likes { tail }.", {"head": "{tail}", "tail": r"\1"}) == r"{tail} likes \1."


words = st.text("abé.{}\\", min_size=1, max_size=5)


@given(words, words, words, st.booleans())
def test_marks_give_the_places_of_their_names(head, tail, other, turned):
    marks = [f"[head {head}]", f"[TAIL  {tail} ]"][:: -1 if turned else 1]
    text, *places, _ = unmark(f"{other} {marks[0]}, [1] {marks[1]}{other}")
    assert [text[slice(*place)] for place in places] == [head, tail]
