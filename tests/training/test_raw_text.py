"""What a generated config does so that training sees what production will."""

import io
from dataclasses import replace

import pytest
import spacy
from spacy.cli.debug_data import debug_data
from spacy.cli.train import train
from spacy.tokens import Span
from thinc.api import Config

from spacy_depre import Argument, Event, Relation, from_record, set_judged
from spacy_depre.annotations import set_mentions
from spacy_depre.annotations.docbin import read_docs, write_docs
from spacy_depre.pipeline.factories import FACTORIES
from spacy_depre.training.callbacks import make_pause
from spacy_depre.training.choices import Choices
from spacy_depre.training.config import make_config
from spacy_depre.training.corpus import make_corpus_in_own_tokens
from spacy_depre.training.logger import TrainingProgress
from spacy_depre.training.profile import Profile
from spacy_depre.training.schedule import Schedule
from spacy_depre.training.tokenizer import add_rules, derive_rules

PARSING = ["tok2vec", "tagger", "parser"]
ODD_LABEL = "per:title=US$ [#1]"


@pytest.fixture(scope="module")
def overlapping(news, parser, tmp_path_factory):
    docs = list(read_docs(news, parser.vocab))[:2]
    for doc in docs:
        outer, inner = Span(doc, 0, 3, "OUTER", kb_id="Q1"), Span(doc, 0, 1, "INNER", kb_id="Q2")
        set_mentions(doc, [outer, inner])
        doc._.relations = [Relation(ODD_LABEL, (inner, outer))]
        doc._.events = [Event("Start", doc[3:4], [Argument("Theme", inner)])]
    path = tmp_path_factory.mktemp("overlapping") / "data.spacy"
    write_docs(path, docs)
    return path


def test_every_component_trains_on_overlapping_mentions(trained, overlapping, parser):
    flags = [flag for name in FACTORIES for flag in ("--component", name)]
    flags += ["--allow", f"{ODD_LABEL}=INNER,OUTER", "--facts"]
    nlp = spacy.load(trained(*flags, data=overlapping, steps=25))
    doc = nlp(next(read_docs(overlapping, parser.vocab)).text)
    assert nlp.pipe_names[-8:] == [
        "alias_resolver",
        "anaphora_resolver",
        *FACTORIES,
        "fact_qualifier",
    ]
    assert nlp.disabled == ["attribute_ruler", "lemmatizer"]
    assert [(r.source, r.label, len(r.head), len(r.tail)) for r in doc._.relations] == [
        (name, ODD_LABEL, 1, 3) for name in FACTORIES[:4]
    ]
    assert [len(event.arguments[0].span) for event in doc._.events] == [1]
    assert not any(nlp.analyze_pipes()["problems"].values())


def test_a_config_from_the_first_release_trains_behind_an_untrained_spancat(
    root, overlapping, tmp_path
):
    paths = {"paths.train": str(overlapping), "paths.dev": str(overlapping)}
    config = root / "tests" / "training" / "written_by_0.1.0.cfg"
    with pytest.warns(UserWarning, match="more mentions than"):
        train(config, tmp_path, overrides=paths | {"training.max_steps": 3})
    assert spacy.load(tmp_path / "model-last").pipe_names[-3:] == [
        "spancat",
        "eawgcn_relex",
        "mrgcn_relex",
    ]


def test_debug_data_reads_our_config(depre, news, tmp_path, capsys):
    depre(
        "init-config", tmp_path / "c.cfg", "--data", news, "--component", "dpgcn_relex", "--lemmas"
    )
    with pytest.raises(SystemExit):  # It finds that train is dev, and that both are small.
        paths = {"paths.train": str(news), "paths.dev": str(news)}
        debug_data(tmp_path / "c.cfg", config_overrides=paths, silent=False)
    assert "Corpus is loadable" in capsys.readouterr().out


@pytest.mark.parametrize(("kind", "uses_ner"), [("Person", True), ("Nominal", False)])
def test_data_that_marks_only_pairs_trains_no_finder(depre, parser, tmp_path, kind, uses_ner):
    doc = parser("Ida met Bo and Eve.")
    set_mentions(doc, [Span(doc, 0, 1, kind), Span(doc, 2, 3, kind)])
    doc._.relations = [Relation("MET", doc.ents)]
    set_judged(doc, [doc.ents])
    write_docs(tmp_path / "d.spacy", [doc])
    flags = ["--data", tmp_path / "d.spacy", "--parser", "en_core_web_sm"]
    said = depre("init-config", tmp_path / "c.cfg", *flags, "--component", "eawgcn_relex")
    components = Config().from_disk(tmp_path / "c.cfg")["components"]
    assert "none is trained" in said and "mention_finder" not in components
    assert ("ner" in components) == uses_ner
    assert components["eawgcn_relex"]["type_map"] == ({"PERSON": "Person"} if uses_ner else {})


def test_noun_phrases_get_their_parts_of_speech_and_need_no_finder(parser):
    doc = parser("Microsoft bought the packaging division.")
    spans = [Span(doc, 0, 1, "ORG"), Span(doc, 2, 5, "PHRASE")]
    set_mentions(doc, spans)
    doc._.relations = [Relation("BOUGHT", spans)]
    choices, profile = Choices(["eawgcn_relex"], mentions="parser"), Profile.of([doc])
    plan = make_config(choices, profile, parser)
    assert plan.disabled == ["lemmatizer"] and "PHRASE" not in " ".join(plan.notes)
    with pytest.raises(ValueError, match="Leave out --no-parse"):
        replace(choices, keep_parser=False).check(profile)


def test_ner_learns_nothing_from_words_that_the_data_does_not_judge(parser, tmp_path):
    docs = list(parser.pipe(2 * ["Ida met Bo and Eve."], disable=["ner"]))
    for doc in docs:
        set_mentions(doc, [Span(doc, 0, 1, "PER"), Span(doc, 2, 3, "PER")])
    set_judged(docs[0], [docs[0].ents])
    write_docs(tmp_path / "d.spacy", docs)
    read = make_corpus_in_own_tokens(tmp_path / "d.spacy", PARSING, mentions=False)
    assert [eg.get_aligned_ner()[2:5] for eg in read(parser)] == [
        ["U-PER", None, None],
        ["U-PER", "O", "O"],
    ]


def annotated(nlp, text, mention, trigger):
    def at(words):
        return {"start": text.index(words), "end": text.index(words) + len(words)}

    event = {"label": "Block", "trigger": at(trigger), "arguments": []}
    record = {
        "text": text,
        "lang": "en",
        "spans": [at(mention) | {"label": "X"}],
        "events": [event],
    }
    return from_record(nlp.vocab, record)


def test_rules_cut_where_the_data_mostly_does():
    nlp = spacy.blank("en")
    docs = [annotated(nlp, f"Abc{n}(null) is antitumor", f"Abc{n}", "tumor") for n in range(3)]
    docs.append(annotated(nlp, "Xy is proangiogenic", "Xy", "angiogenic"))
    rules = derive_rules(docs, nlp.tokenizer)
    assert rules == {"infixes": [["digit", "("]], "words": [["anti", "tumor"]]}
    add_rules(nlp.tokenizer, **rules)
    tokens = [token.text for token in nlp("Zz9(wild) antitumor antibody well-known")]
    assert tokens == ["Zz9", "(wild", ")", "anti", "tumor", "antibody", "well", "-", "known"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"mentions": True}, ["Abc", "X", "is", "antitumor"]),
        ({"mentions": False}, ["AbcX", "is", "antitumor"]),
        ({"raw_text": True}, ["AbcX", "is", "antitumor"]),
    ],
)
def test_no_token_hints_at_an_answer(parser, tmp_path, settings, words):
    write_docs(tmp_path / "d.spacy", [annotated(parser, "AbcX is antitumor", "Abc", "tumor")])
    [example] = make_corpus_in_own_tokens(tmp_path / "d.spacy", PARSING, **settings)(parser)
    assert [token.text for token in example.predicted] == words
    assert example.predicted.has_annotation("DEP") and not example.predicted.user_data
    assert example.reference._.events[0].trigger.text == "tumor"


def test_a_parser_that_annotates_is_not_paused():
    nlp = spacy.load("en_core_web_sm")
    nlp.config["training"]["annotating_components"] = ["parser"]
    make_pause(PARSING)(nlp, {})
    assert set(PARSING) & set(nlp.pipe_names) == {"tok2vec", "parser"}


def test_more_labels_get_a_longer_schedule():
    def epochs(labels):
        profile = Profile(docs=400, words=80_000, sentences=3_200)
        profile.relations.update(map(str, range(labels)))
        return Schedule.fit(profile, ["mrgcn_relex"]).epochs

    assert epochs(8) > 2 * epochs(1)


@pytest.mark.parametrize(("last", "advised"), [(0.45, True), (0.405, False)])
def test_progress_is_shown_between_rows_and_a_late_gain_brings_advice(last, advised):
    out = io.StringIO()
    progress = TrainingProgress(10, 0, out)
    scores = {0: 0.0, 4: 0.3, 8: 0.4, 10: last}
    for step in range(11):
        progress.step({"step": step, "epoch": 3, "score": scores[step]} if step in scores else None)
    progress.advise()
    assert "Step 5 of 10" in out.getvalue()
    assert ("--epochs 6" in out.getvalue()) == advised
