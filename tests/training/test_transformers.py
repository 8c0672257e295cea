import pytest
import spacy
import torch
from spacy.lang.en import English
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_depre.annotations import SPANS_KEY
from spacy_depre.annotations.docbin import read_docs
from spacy_depre.ml.transformers import standardize
from spacy_depre.pipeline.factories import FACTORIES
from spacy_depre.training import optimizer
from spacy_depre.training.choices import Choices
from spacy_depre.training.config import make_config
from spacy_depre.training.inputs import without_gold
from spacy_depre.training.profile import Profile

pytest.importorskip("spacy_transformers")
transformers = pytest.importorskip("transformers")

ALL = [flag for name in FACTORIES for flag in ("--component", name)]
WEIGHT = "encoder.layer.0.output.dense.weight"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    letters = [chr(code) for code in range(33, 127)]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    vocab = {piece: i for i, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocab, model_max_length=512).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    model = transformers.BertModel(
        transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    )
    model.save_pretrained(folder)
    return folder, model.state_dict()[WEIGHT]


@pytest.fixture
def planned(tiny, news, parser):
    """Some components of the pipeline that init-config plans on the tiny transformer."""

    def make(mentions, *names):
        choices = Choices(
            ["eawgcn_relex"], mentions=mentions, transformer=str(tiny[0]), keep_parser=False
        )
        blocks = make_config(choices, Profile.of(read_docs(news, Vocab())), parser).config[
            "components"
        ]
        components = {name: blocks[name] for name in names}
        return English.from_config(
            {"nlp": {"lang": "en", "pipeline": list(names)}, "components": components}
        )

    return make


def moved(nlp, tiny):
    return (
        (nlp.get_pipe("transformer").model.transformer.state_dict()[WEIGHT] - tiny[1]).abs().max()
    )


def test_every_component_listens_to_one_fine_tuned_transformer(trained, tiny, news):
    nlp = spacy.load(trained(*ALL, "--transformer", tiny[0], "--bfloat16"))
    steps, rate = (
        nlp.config["training"]["max_steps"],
        nlp.config["training"]["optimizer"]["learn_rate"],
    )
    assert 0 < moved(nlp, tiny) < 0.1 * steps * rate["initial_rate"]
    calls = []
    nlp.get_pipe("transformer").model.transformer.register_forward_hook(lambda *_: calls.append(1))
    nlp.get_pipe("dpgcn_relex").threshold = 0.0
    assert nlp(without_gold(next(read_docs(news, nlp.vocab)), mentions=True))._.relations
    assert len(calls) == 1


def test_a_frozen_transformer_stays_and_reads_long_documents_in_windows(trained, tiny):
    flags = ["--transformer", tiny[0], "--freeze-transformer", "--mentions", "given"]
    nlp = spacy.load(trained("--component", "eawgcn_relex", *flags))
    assert moved(nlp, tiny) == 0
    doc = nlp("it is so and " * 200)
    vectors = nlp.get_pipe("eawgcn_relex").model.predict([doc]).vectors
    assert len(vectors) == 800 and torch.count_nonzero(vectors.abs().sum(1)) == 800


@pytest.mark.parametrize("finder", ["ner", "spancat"])
def test_a_finder_reads_the_transformer_beside_the_words(tiny, planned, finder):
    nlp = planned(finder, "transformer", finder)
    spans = [(0, 4, "ORG")]
    answers = {"entities": spans, "spans": {SPANS_KEY: spans}}
    examples = [Example.from_dict(nlp.make_doc("Acme grew fast"), answers)]
    sgd = nlp.initialize(lambda: examples)
    for _ in range(25):
        nlp.update(examples, sgd=sgd)
    assert moved(nlp, tiny) > 0
    loaded = English.from_config(nlp.config).from_bytes(nlp.to_bytes())
    empty, doc = loaded.pipe(["", "Acme grew fast"])
    assert [span.text for span in doc.ents or doc.spans[SPANS_KEY]] == ["Acme"]
    assert not empty.ents and not loaded("").ents


@pytest.mark.parametrize("rows", [1, 7])
def test_standardizing_has_the_values_and_gradient_of_batch_norm(rows):
    words = (3 * torch.randn(rows, 4) + 5).requires_grad_()
    gradient = torch.randn(rows, 4)
    wanted = torch.nn.functional.batch_norm(
        words, torch.zeros(4), torch.ones(4), training=rows > 1, eps=0.01
    )
    wanted.backward(gradient)
    values = words.detach().numpy()
    layer = standardize().initialize(X=values)
    found, backprop = layer.begin_update(values)
    assert found == pytest.approx(wanted.detach().numpy(), abs=1e-4)
    assert backprop(gradient.numpy()) == pytest.approx(words.grad.numpy(), abs=1e-4)
    for _ in range(150):
        layer.begin_update(values)
    # Training divides by the batch's own variance, and prediction by the unbiased one.
    variance = values.var(0)
    correction = (
        ((variance + 0.01) / (variance * rows / (rows - 1) + 0.01)) ** 0.5 if rows > 1 else 1
    )
    assert layer.predict(values[:1]) == pytest.approx(found[:1] * correction, abs=1e-4)


def test_the_transformer_learns_where_torch_gets_copies_of_its_weights(tiny, planned, monkeypatch):
    """Apple's GPUs do so."""
    monkeypatch.setattr(optimizer, "xp2torch", torch.tensor)
    nlp = planned("given", "transformer")
    nlp.initialize()
    shim = nlp.get_pipe("transformer").model.layers[0].shims[0]
    dict(shim._model.named_parameters())[WEIGHT].sum().backward()
    shim.finish_update(optimizer.TransformerAdam(0.1, transformer_scale=0.01))
    assert moved(nlp, tiny) == pytest.approx(0.001, rel=0.01)
