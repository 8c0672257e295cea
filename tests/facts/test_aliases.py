"""All names are fictional."""

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from marked import NLP, marked
from spacy.tokens import Doc, DocBin

from spacy_depre import Relation, from_record, to_record
from spacy_depre.annotations import all_mentions, get_info
from spacy_depre.annotations.clusters import get_clusters
from spacy_depre.export import to_dataframe


def resolver(**config):
    return spacy.blank("en").add_pipe("alias_resolver", config=config)


RESOLVE = resolver()


def entity(span):
    """The name and the id that a table gives a mention."""
    span.doc._.relations = [Relation("IS", (span, span))]
    row = to_dataframe(span.doc).iloc[0]
    return row.head_entity, row.head_id


def groups(doc):
    return [[span.text for span in cluster.mentions] for cluster in get_clusters(doc)]


@pytest.mark.parametrize(
    "text",
    [
        "[Harbour Safety Board|ORG] ([HSB|GPE]) met. The [HSB|ORG] agreed.",
        "[NSAIDs|DRUG] ([nonsteroidal anti-inflammatory drugs|DRUG]) and one [NSAID|DRUG]",
        "[Sandpiper|ORG], also known as [APT99|PRODUCT], struck.",
        "[Sandpiper|ORG] (aka [Mudlark|ORG], [APT99|ORG] and [Grey Tern|ORG]) struck.",
        "[Norvik|ORG] (formerly [Tessel|ORG]) grew.",
        "[Sandpiper|ORG], auch bekannt als [APT99|ORG], griff an.",
        "[Brenn|PERSON] quit. [Ida M. Brenn|PERSON], [Ida Brenn|PERSON], [Dr. Brenn|PERSON]",
        "[Orvane Corp.|ORG], [Orvane Corporation|ORG], [ORVANE|ORG] and [Orvane's|ORG] plan",
        "[The U.S.|GPE], the [USA|GPE] and the [United States of America|GPE]",
        "[Blue Fjord|ORG] or [BlueFjord|ORG]",
        "[Halvorsen Marine|ORG] rose, and [Halvorsen|ORG] hired.",
        "[the Northern Rail Union|ORG] struck. The [NRU|ORG] won.",
        "[neural networks|Method] or a [Neural\nnetwork|Method]",
        "[Norvik|ORG|Q1] is [the Oslo giant|ORG|Q1].",
        '[Orvane Ltd|ORG] (the "[Company|ORG]") sells. [The Company|ORG] agrees.',
    ],
)
def test_all_are_one_entity(text):
    doc = RESOLVE(marked(text))
    assert list(doc.spans["aliases_1"]) == all_mentions(doc)
    assert to_record(doc) == to_record(RESOLVE(doc))


@pytest.mark.parametrize(
    "text",
    [
        "[Ida Brenn|PERSON] and [Tom Brenn|PERSON] left. [Brenn|PERSON] sued.",
        "[Ida Brenn|PERSON], [Mr Brenn|PERSON] and [Mrs Brenn|PERSON]",
        "[Orvane Inc|ORG] and [Orvane Ltd|ORG] both say [Orvane|ORG].",
        "[North Rail|ORG] and [New Radio|ORG] both say [NR|ORG].",
        "[Jordan|PERSON] saw [Jordan|GPE].",
        "[New York|GPE], [York|GPE], [May 2020|DATE] and [May|DATE]",
        "[Tessel|ORG] ([Norvik|ORG]) and [Oslo|GPE] ([Norway|GPE])",
        "[Norvik|ORG] called [Tessel|ORG]. [Ida Brenn|PERSON], formerly [Orvane|ORG]'s chief",
        "[Mercury|ORG|Q1], [Mercury|ORG|Q2] and [Mercury|ORG]",
        "[Norvik|ORG|NIL] and [Tessel|ORG|NIL]",
        "[C++|TOOL], [C#|TOOL] and [C|TOOL]",
        "[The company|ORG] sued [the company|ORG].",
        "[Tom Brenn|PERSON] left. [Mrs Brenn|PERSON] stayed.",
        "[Ida Brenn|PERSON] left. Mr [Brenn|PERSON] stayed.",
        "[Norvik Systems Inc.|ORG] ([NYSE|ORG]) and [Norvik Marine Works|ORG] ([NATO|ORG])",
        "[Ida Moe-Lie|PERSON] left. [Lie|PERSON] stayed.",
        "A [Dane|NORP], known as [Brenn|PERSON], won.",
        "[OBT|ORG] (short for [Oslo|GPE], [Bergen|GPE] and [Tromsø|GPE])",
        "[Orvane Group|ORG], the parent of [Orvane|ORG], grew.",
        "[Orvane China|ORG] and [Orvane-Pell|ORG] grew. [Orvane|ORG] fell.",
    ],
)
def test_none_are_joined(text):
    assert groups(RESOLVE(marked(text))) == []


def test_words_that_run_together_once_do_not_rename_a_person():
    doc = marked("[Sam|PERSON] ran. " * 3 + "[Bravo Sam|PERSON]!")
    assert groups(RESOLVE(doc)) == [["Sam"] * 3]


def test_a_list_of_aliases_ends_where_the_next_clause_starts():
    doc = marked("[Norvik|ORG] is known as [Big Fjord|ORG], and [Tessel|ORG] envies it.")
    assert groups(RESOLVE(doc)) == [["Norvik", "Big Fjord"]]


def test_the_rulers_id_reaches_the_jsonl():
    nlp = spacy.blank("en")
    names = {"Norvik": "n", "Big Fjord": "n", "Tessel": "t"}
    patterns = [{"label": "ORG", "pattern": name, "id": id_} for name, id_ in names.items()]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("alias_resolver")
    doc = from_record(nlp.vocab, to_record(nlp("Big Fjord, Tessel and Norvik")))
    assert [entity(span)[1] for span in doc.ents] == ["n", "t", "n"]
    assert [key for key in doc.spans if key != "sc"] == ["aliases_1"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "\ufeffOur list\r\n\r\nAlias;NAME\r\nBig Fjord; Norvik AS\r\n;\r\n"),
        ("a.tsv", "name\talias\nNorvik AS\tbig fjord\n"),
        ("a.csv", 'name,aliases\nNorvik AS,"NVK, Norvik, Inc., Big Fjord"'),
        ("a.csv", "name,alias\nNorvik,Big Fjord\nNorvik AS,Norvik"),
        ("a.yml", "Norvik AS: [Big Fjord]"),
        ("a.json", '{"Norvik AS": "Big Fjord"}'),
    ],
)
def test_a_table_names_entities_and_travels_with_the_pipeline(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    nlp = spacy.blank("en")
    nlp.add_pipe("alias_resolver", config={"aliases": str(tmp_path / name)})
    nlp.to_disk(tmp_path / "model")
    (tmp_path / name).unlink()
    doc = spacy.load(tmp_path / "model").get_pipe("alias_resolver")(marked("[Big Fjord|ORG] grew"))
    assert entity(doc.ents[0])[0] == "Norvik AS"


def test_a_table_in_the_config_is_saved(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("alias_resolver", config={"aliases": {"Norvik Inc.": ["Big Fjord", "N$V"]}})
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path).get_pipe("alias_resolver")(marked("[Big Fjord|ORG] grew"))
    assert get_clusters(doc)[0].name == "Norvik Inc."


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Norvik,Big Fjord", "no header"),
        ("name,alias\nNorvik, Inc.,Big Fjord", "line 2: The row has 3 cells"),
        ("name,alias,id\nIda,Dr Brenn,P1\nIda,Judge Quist,P2", "line 3: 'Ida' has two ids"),
        ("name,alias\n,Big Fjord", "line 2: the alias 'Big Fjord' has no name"),
    ],
)
def test_a_bad_table_is_refused(tmp_path, content, message):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(ValueError, match=message):
        resolver(aliases=str(tmp_path / "a.csv"))
    with pytest.raises(FileNotFoundError, match="no table of aliases"):
        resolver(aliases=str(tmp_path / "b.csv"))(marked("Text"))


def test_coreference_clusters_are_taken_in(parser):
    doc = parser("The Dutch firm Orvane grew, and it hired.")
    doc.ents = [doc.char_span(15, 21, "ORG")]
    doc.spans["coref_clusters_1"] = [doc[:4], doc[7:8]]
    assert groups(RESOLVE(doc)) == [["Orvane", "it"]]
    assert entity(doc[7:8])[0] == "Orvane"


def test_clusters_survive_joining_and_retokenizing():
    texts = ["[Ida Brenn|PERSON] or [Brenn|PERSON]", "[Tom Vale|PERSON] or [Vale|PERSON]"]
    doc = Doc.from_docs([RESOLVE(marked(text)) for text in texts])
    spacy.pipeline.merge_entities(doc)
    assert groups(doc) == [["Ida Brenn", "Brenn"], ["Tom Vale", "Vale"]]


@pytest.mark.parametrize("version", [{}, {"version": 1}])
def test_clusters_are_metadata_in_version_1(version):
    doc = from_record(NLP.vocab, {**version, "text": "Norvik", "clusters": [3, 7]})
    assert (get_info(doc).meta, get_clusters(doc)) == ({"clusters": [3, 7]}, None)


NAMES = ["Ida Brenn", "Brenn", "IB", "Mr", "the", "Orvane Ltd", "Orvane's", "it", "&", "北京", "'s"]
GAPS = [" ", " (", ") ", ", also known as ", ", ", " and ", ". ", ' ("']
PARTS = st.tuples(
    *map(st.sampled_from, (NAMES, ["PERSON", "ORG", "X"], ["", "", "Q1", "Q2"], GAPS))
)


@given(st.lists(PARTS, max_size=8))
def test_entities_partition_the_mentions_and_are_stored(parts):
    doc = marked("".join("[{}|{}|{}]{}".format(*part) for part in parts))
    group = spacy.registry.get("misc", "spacy_depre.entities.v2")()
    mentions = all_mentions(doc)
    entities = group(doc, mentions)
    assert sorted(span for spans in entities for span in spans) == mentions
    assert all(len({span.kb_id_ for span in spans} - {""}) <= 1 for spans in entities)
    assert group(RESOLVE(doc), mentions) == entities
    (stored,) = DocBin(store_user_data=True, docs=[doc]).get_docs(NLP.vocab)
    assert groups(stored) == groups(from_record(NLP.vocab, to_record(doc))) == groups(doc)
