from pathlib import Path

import numpy as np
import pytest
import spacy
from evaluation.toy import corpus, news
from spacy.tokens import Span
from typer.testing import CliRunner

from spacy_depre import Argument, Event, Relation, set_events, set_judged, set_relations
from spacy_depre.annotations import DocInfo, set_info
from spacy_depre.annotations.docbin import write_docs
from spacy_depre.cli import app
from spacy_depre.pipeline import factories  # noqa: F401

OTHERS = ["Fen", "Gar", "Hob"]


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Runs the command, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(
        *flags, train=None, dev=None, factory="dpgcn_relex", edit=None, fails=False, **settings
    ):
        nlp = spacy.blank("en")
        nlp.add_pipe(factory, config=settings)
        config = nlp.config
        for part in ("train", "dev"):
            path = f"${{paths.{part}}}"
            config["corpora"][part] = {"@readers": "spacy_depre.Corpus.v1", "path": path}
        if edit:
            edit(config)
        config.to_disk("config.cfg", interpolate=False)
        write_docs(Path("train.spacy"), corpus() if train is None else train)
        write_docs(Path("dev.spacy"), corpus(firms=OTHERS) if dev is None else dev)
        paths = ["--paths.train", "train.spacy", "--paths.dev", "dev.spacy"]
        arguments = ["check", "config.cfg", *paths, *flags]
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert result.exit_code == fails, result.output
        return result.output

    return run


def sourcing(source, *names):
    def edit(config):
        config["components"].update({name: {"source": source} for name in names})
        config["nlp"]["pipeline"] = [*names, *config["nlp"]["pipeline"]]
        config["training"]["frozen_components"] = list(names)

    return edit


@pytest.mark.parametrize(
    "factory", ["dpgcn_relex", "eawgcn_relex", "ceon_lstm_relex", "mrgcn_relex", "dbrnn_events"]
)
def test_sound_data_is_within_reach(check, factory):
    output = check(factory=factory)
    assert "ceiling in train is 100.0%" in output and "ceiling in dev is 100.0%" in output
    assert "0 errors" in output and "No dev text" in output
    assert "examples" not in output


def test_each_relation_out_of_reach_gets_its_cause(check):
    doc = news("Fen met Gar", "Hob met Ibe")
    doc.ents = [*doc.ents[:3], Span(doc, 6, 7, "PERSON")]
    fen, gar, hob, ibe = doc.ents
    rows = [
        ("SUED", fen, gar),
        ("BOUGHT", fen, gar),
        ("SUED", fen, hob),
        ("SUED", hob, ibe),
        ("SUED", fen, doc[1:2]),
        ("SUED", fen, fen),
        ("SUED", fen, gar, hob),
        ("OWNS", gar, fen),
    ]
    set_relations(doc, [Relation(label, args) for label, *args in rows])
    output = check(dev=[doc], fails=True)
    assert "ceiling in dev is 12.5%, 1 of 8 relations" in output
    for cause in [
        "another label or direction",
        "arguments in different sentences. Use --component mrgcn_relex",
        "argument types",
        "an argument that is no mention",
        "one mention as two",
        "more than two",
        "a label or role that train lacks",
    ]:
        assert f"1 with {cause}" in output


def test_overrides_reach_the_component(check):
    output = check("--components.dpgcn_relex.max_distance", "0", fails=True)
    assert "40 with arguments further apart than max_distance" in output


def test_arguments_outside_the_sentence_are_counted(check):
    doc = news("Fen sued Gar", "Hob met Ibe")
    set_events(doc, [Event("SUED", doc[1:2], [Argument("A", doc[:1]), Argument("B", doc[6:7])])])
    output = check(dev=[doc], factory="dbrnn_events")
    assert "50.0%, 1 of 2 arguments" in output
    assert "1 with an argument outside the trigger's sentence" in output


def by_sentence(config):
    config["corpora"]["train"]["sentences"] = True


def test_training_by_sentence_hides_neither_leaks_nor_relations_across_sentences(check):
    docs = [news(f"Avo bought Firm{n}", f"Bex met Firm{n}") for n in range(12)]
    for doc in docs:
        set_relations(doc, [*doc._.relations, Relation("OWNS", (doc.ents[0], doc.ents[3]))])
    output = check(train=docs, dev=docs, edit=by_sentence, fails=True)
    assert "text of 12 of 12 dev" in output and "only in dev" not in output
    assert "ceiling in train is 50.0%, 12 of 24" in output
    assert output.count("12 with arguments in different sentences") == 2


def test_training_by_sentence_hides_no_role_across_sentences(check):
    docs = [news(f"Avo sued Firm{n}", f"Bex met Firm{n}") for n in range(12)]
    for doc in docs:
        arguments = [Argument("A", doc.ents[0]), Argument("Far", doc.ents[3])]
        set_events(doc, [Event("SUED", doc[1:2], arguments)])
    output = check(train=docs, dev=docs, factory="dbrnn_events", edit=by_sentence, fails=True)
    assert "ceiling in train is 50.0%, 12 of 24 arguments" in output and "only in dev" not in output
    assert output.count("12 with an argument outside the trigger's sentence") == 2


@pytest.mark.parametrize("factory", ["dpgcn_relex", "dbrnn_events"])
def test_types_that_the_pipelines_ner_never_gives_count_in_the_ceiling(check, factory):
    base = spacy.blank("en")
    base.add_pipe("entity_ruler").add_patterns([{"label": "FIRM", "pattern": "Avo"}])
    base.to_disk("base")
    output = check(factory=factory, edit=sourcing("base", "entity_ruler"), fails=True)
    assert "types ORG, which entity_ruler never gives. It gives FIRM." in output
    assert "ceiling in train is 0.0%" in output and "40 with an argument of a type" in output
    output = check(factory=factory, edit=sourcing("base", "entity_ruler"), type_map={"FIRM": "ORG"})
    assert "ceiling in train is 100.0%" in output and "never gives" not in output


def test_rare_labels_and_those_on_one_side(check):
    dev = [*corpus(firms=OTHERS), news("Fen owns Gar")]
    output = check(train=[*corpus(), news("Avo hired Bex")], dev=dev)
    assert "under 10 training examples: HIRED (1)." in output
    assert "only in dev, and so cannot be learned: OWNS (1)." in output
    assert "go unmeasured: HIRED." in output


def test_shared_text_is_an_error_only_when_it_is_nearly_all(check):
    assert "1 of 19 dev" in check(dev=[*corpus(firms=OTHERS), news("AVO met Bex")])
    assert "60 of 60 dev" in check(dev=corpus(), fails=True)


def test_data_that_cannot_teach_or_test(check):
    assert "needs a parse, missing in 60 of 60" in check(train=corpus(parsed=False), fails=True)
    assert "no relations in the training data" in check(train=corpus(["met"]), fails=True)
    assert "dev data has no relations" in check(dev=corpus(["met"], OTHERS), fails=True)
    assert "dev data has no text" in check(dev=[], fails=True)
    assert "Set `spans_key`" in check(spans_key="other", fails=True)
    assert "Pass --paths.dev" in check("--paths.dev", "null", fails=True)


def test_readers_that_lose_what_the_model_needs(check):
    def withhold(config):
        config["corpora"]["dev"]["mentions"] = False

    def erase(config):
        config["corpora"]["train"].update({"@readers": "spacy.Corpus.v1", "gold_preproc": True})

    assert "no mentions in dev" in check(edit=withhold, fails=True)
    assert "gold_preproc, which erases" in check(edit=erase, fails=True)


def test_another_parser_than_the_datas(check, parser):
    train, dev = corpus(), corpus(firms=OTHERS)
    for doc in train:
        set_info(doc, DocInfo(parser=f"en_core_web_sm-{parser.meta['version']}"))
    set_info(dev[0], DocInfo(parser="en_core_web_lg-3.8.0"))
    output = check(train=train, dev=dev, edit=sourcing("en_core_web_sm", "tok2vec", "parser"))
    assert "dev data has a parse by en_core_web_lg-3.8.0 in 1 document" in output
    assert "train data has" not in output and "has no parser" not in output


def test_missing_pipelines_and_vectors(check):
    output = check()
    assert "reads word vectors, but the config names none" in output and "no parser" in output
    assert "en_core_web_sm has none" in check("--initialize.vectors", "en_core_web_sm")
    assert "spacy download xx_none" in check(edit=sourcing("xx_none", "parser"), fails=True)


@pytest.mark.parametrize("flags", [(), ("--initialize.vectors", "base")])
def test_data_is_read_though_a_borrowed_pipeline_has_vectors(check, flags):
    base = spacy.blank("en")
    base.vocab.set_vector("Fen", np.ones(2, dtype=np.float32))
    base.add_pipe("sentencizer")
    base.to_disk("base")

    def edit(config):
        sourcing("base", "sentencizer")(config)
        config["corpora"]["train"]["sentences"] = True

    train = [news("Fen met Gar", "Hob met Ibe"), *corpus()]
    assert "ceiling in train is 100.0%" in check(*flags, train=train, edit=edit)


def test_a_borrowed_component_needs_its_own_vectors(check):
    base = spacy.blank("en")
    base.vocab.set_vector("Avo", np.ones(2, dtype=np.float32))
    base.add_pipe("tok2vec", config={"model": {"pretrained_vectors": True}})
    base.initialize()
    base.to_disk("base")
    assert 'vectors = "base"' in check(edit=sourcing("base", "tok2vec"), fails=True)
    assert "vectors" not in check("--initialize.vectors", "base", edit=sourcing("base", "tok2vec"))


def test_a_label_that_is_never_denied_and_a_judged_sample_as_dev_are_warned_of(check):
    train, dev = corpus(), corpus(firms=OTHERS)
    for doc in train:
        set_judged(doc, [doc.ents], labels=["BOUGHT" if doc[1].text == "bought" else "SUED"])
    set_info(dev[0], DocInfo(meta={"judged_sample": True}))
    output = check(train=train, dev=dev)
    assert "may therefore give to any pair: BOUGHT." in output
    assert "1 of 18 dev documents judge only what a pipeline proposed" in output


def test_a_rare_detail_is_warned_of(check):
    train = corpus()
    set_relations(train[0], [Relation("BOUGHT", train[0].ents, details={"how": train[0][1:2]})])
    assert "details with under 10 training examples: BOUGHT.how (1)" in check(train=train)
