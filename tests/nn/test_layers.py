"""The layers that the models share."""

from itertools import permutations

import networkx as nx
import numpy as np
import pytest
import torch
from graph_strategies import ints
from nn_inputs import (
    WIDTH,
    assert_close,
    assert_same_gradients,
    doc_arrays,
    randomized,
    segments,
    sentence_slices,
    vectors,
)
from torch.nn import functional as F

from spacy_depre.ml.doc_arrays import ARCS, DocArrays
from spacy_depre.ml.segments import SegmentBatch
from spacy_depre.nn.batches import Bags, Sizes
from spacy_depre.nn.links import BUCKET_WIDTH, LinkEncoder
from spacy_depre.nn.losses import cross_entropy, deferred_backward, probabilities
from spacy_depre.nn.pooling import pool_bags
from spacy_depre.nn.tokens import BiLSTM, Dropout, Standardize, TokenEncoder, TokenSettings


@pytest.mark.parametrize("lengths", [[1], [3, 1, 5], [2] * 10 + [60] + [3] * 10, [2, 1, 4] * 30])
def test_the_bilstm_reads_each_segment_alone(lengths):
    size, ends = sum(lengths), np.cumsum(lengths)
    plain = DocArrays(
        np.zeros((size, 5), dtype=np.int64),
        np.arange(size),
        *ints([[], [], []]),
        np.arange(size),
        ints([0, size]),
    )
    lstm, x = randomized(BiLSTM(WIDTH, 3)), torch.linspace(0, 99, size * WIDTH).sin().view(size, -1)
    found = lstm(x, SegmentBatch(plain, ends - lengths, ends, x).text)
    sides = [(lstm.ahead(own)[0], lstm.behind(own.flip(0))[0].flip(0)) for own in x.split(lengths)]
    expected = torch.cat([torch.cat(pair, -1) for pair in sides])
    assert_close(found, expected)
    assert_same_gradients(lstm, found, expected)
    with torch.no_grad():
        assert_close(lstm(x, SegmentBatch(plain, ends - lengths, ends, x).text), expected)


@pytest.mark.parametrize("training", [True, False])
def test_bags_pool_to_their_maximum_or_to_zero(training):
    x = vectors().requires_grad_(training)
    found = pool_bags(x, Bags(torch.tensor([4, 2, 9, 2]), torch.tensor([0, 0, 3, 4])))
    expected = torch.stack([x[0] * 0, x[[4, 2, 9]].amax(0), x[2], x[0] * 0])
    assert_close(found, expected)
    if training:
        assert_close(*(torch.autograd.grad(y.sum(), x)[0] for y in (found, expected)))


def test_a_link_pools_the_windows_between_and_the_steps_of_the_path():
    encoder = randomized(LinkEncoder(WIDTH, arcs=4, between_width=3, path_width=2))
    text, part, x = doc_arrays(), segments(), vectors()
    pairs = list(permutations([2, 3, 4], 2))
    links = part.links(text.starts, text.ends, *ints(pairs).T)
    found = encoder(*encoder.prepare(x, part.text), links)[:, 4 * BUCKET_WIDTH :]
    before, here, after = encoder.windows(x).chunk(3, -1)
    dependent, head = encoder.steps(x).chunk(2, -1)

    def step(i, j):
        low, high = (i, j) if text.heads[i] == j else (j, i)
        both = dependent[low] + head[high] + encoder.arcs.weight[text.features[low, ARCS]]
        return both.relu().chunk(2)[int(low == j)]

    tree = nx.Graph(list(enumerate(text.heads.tolist())))
    for (a, b), row in zip(pairs, found, strict=True):
        between = range(text.ends[min(a, b)], text.starts[max(a, b)])
        windows = torch.stack([(before[t - 1] + here[t] + after[t + 1]).relu() for t in between])
        path = nx.shortest_path(tree, text.starts[a], text.starts[b])
        steps = torch.stack(list(map(step, path, path[1:])))
        assert_close(row[:-6].view(-1, 3).sum(0), windows.amax(0))
        assert_close(row[-6:], torch.cat([steps.amax(0), steps[0], steps[-1]]))


def test_a_window_stops_at_its_sentence():
    encoder = randomized(LinkEncoder(WIDTH, arcs=4, between_width=3, path_width=0))
    own = sentence_slices()[1]
    alone = SegmentBatch(doc_arrays(), ints([own.start]), ints([own.stop]), vectors()).text
    found = encoder.prepare(vectors(), segments().text)[0][own]
    assert_close(found, encoder.prepare(alone.vectors, alone)[0])


def test_cross_entropy_and_probabilities_agree_with_torch():
    logits, classes = vectors()[:4, :3], torch.tensor([0, 3, 1, 0])
    targets, padded = classes[:, None] == torch.arange(1, 4), F.pad(logits, (1, 0))
    one = F.cross_entropy(padded, classes, reduction="sum")
    several = F.binary_cross_entropy_with_logits(logits, targets.float(), reduction="sum")
    assert_close(cross_entropy(logits, targets, multi_label=False), one)
    assert_close(cross_entropy(logits, targets, multi_label=True), several)
    assert_close(probabilities(logits, None, multi_label=False), padded.softmax(-1)[:, 1:])
    assert_close(probabilities(logits, targets, multi_label=True), logits.sigmoid() * targets)


def test_shared_tensors_pass_on_the_sum_of_their_gradients():
    x = torch.ones(2, requires_grad=True)
    with deferred_backward([3 * x, 5 * x]) as (used, _):
        used.sum().backward()
        used[0].backward()
    assert x.grad.tolist() == [6, 3]


def test_dropout_keeps_the_mean():
    torch.manual_seed(0)
    kept = Dropout(0.25)(torch.ones(20_000))
    assert (kept == 0).float().mean().item() == pytest.approx(0.25, abs=0.02)
    assert kept.mean().item() == pytest.approx(1, abs=0.02)


def test_mention_dropout_hides_the_words_of_mentions_in_training_alone():
    widths = ("tag_width", "arc_width", "type_width", "input_width", "lstm_width", "lstm_depth")
    settings = TokenSettings(**dict.fromkeys(widths, 0), word_dropout=0, mention_dropout=1)
    encoder = TokenEncoder(Sizes(vector=WIDTH, tags=1, arcs=1, types=1, labels=1), settings)
    encoder.dropout.p = 0
    inside = torch.arange(len(vectors())) % 3 == 0
    text = segments().text._replace(boundaries=inside.long())
    assert_close(encoder.train()(text)[0], vectors() * ~inside[:, None])
    assert_close(encoder.eval()(text)[0], vectors())


def test_standardizing_learns_to_remove_a_constant_column_and_ignores_batch_mates():
    layer, words = Standardize(WIDTH), vectors() + 50
    for _ in range(200):
        layer(words)
    assert layer(words[:1]).isfinite().all()
    assert layer.eval()(words).mean(0).abs().max() < 0.01
    assert_close(layer(words[:2]), layer(words)[:2])
