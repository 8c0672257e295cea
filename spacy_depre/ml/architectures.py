"""The registered architectures. The docs describe each setting."""

from collections.abc import Callable
from functools import partial
from typing import Literal

from spacy.util import registry

from ..graph.coarsening import Matching
from ..graph.document import EDGE_KINDS
from ..nn.ceon_lstm import CEONLSTM, MAX_OFFSET, Cell, Context, Importance
from ..nn.dpgcn import DPGCN, Gates
from ..nn.eawgcn import EAWGCN, Adjacency, Attention
from ..nn.event_extractor import UNSCALED, Activation, Bridges, EventExtractor, RoleSettings, Scales
from ..nn.losses import cross_entropy, max_margin
from ..nn.mrgcn import MirrorGCN, Pooling
from ..nn.pair_classifier import HeadSettings, PairClassifier, SentenceModel
from ..nn.span_classifier import SpanClassifier
from ..nn.tokens import TokenSettings
from ..nn.tuple_classifier import TupleClassifier, TupleSettings
from .adapter import Adapter, Syntax, Tok2Vec, Tree, build_adapter
from .documents import GraphSettings
from .embed import build_word_embed

EventLoss = Literal["cross_entropy", "max_margin", "max_margin_probabilities"]
# A margin loss leaves a sure trigger at a score of 1 and a sure role at κ/μ = 0.25. Read as logits,
# those are too near to "none" for a threshold. These factors make each a logit of 4.
MARGIN_SCALES = Scales(4.0, 16.0)

registry.architectures.register("spacy_depre.WordEmbed.v1", func=build_word_embed)
registry.architectures.register("spacy_depre.Tokens.v1", func=TokenSettings)
registry.architectures.register("spacy_depre.PairHead.v1", func=HeadSettings)
registry.architectures.register("spacy_depre.TupleHead.v1", func=TupleSettings)
registry.architectures.register("spacy_depre.RoleHead.v1", func=RoleSettings)


def build_sentence_model(
    model: Callable[[int], SentenceModel],
    tok2vec: Tok2Vec,
    tokens: TokenSettings,
    head: HeadSettings,
    syntax: Syntax,
) -> Adapter:
    network = partial(PairClassifier, model=model, tokens=tokens, head=head)
    return build_adapter("sentence_model", tok2vec, network, syntax)


@registry.architectures("spacy_depre.DPGCN.v1")
def build_dpgcn(
    tok2vec: Tok2Vec,
    tokens: TokenSettings,
    head: HeadSettings,
    syntax: Tree,
    width: int,
    depth: int,
    key_width: int,
    rethinks: int,
    gates: Gates,
    temperature: float,
    gate_cost: float,
    tree: bool,
    attention: bool,
    combine_layers: bool,
    prune: int | None,
    project: bool = True,
) -> Adapter:
    model = partial(
        DPGCN,
        width=width,
        depth=depth,
        key_width=key_width,
        rethinks=rethinks,
        gates=gates,
        temperature=temperature,
        gate_cost=gate_cost,
        tree=tree,
        attention=attention,
        combine_layers=combine_layers,
        prune=prune,
        project=project,
    )
    return build_sentence_model(model, tok2vec, tokens, head, Syntax(syntax))


@registry.architectures("spacy_depre.EAWGCN.v1")
def build_eawgcn(
    tok2vec: Tok2Vec,
    tokens: TokenSettings,
    head: HeadSettings,
    syntax: Tree,
    width: int,
    depth: int,
    adjacency: Adjacency,
    prune: int | None,
    residual: bool,
    attention: Attention,
    project: bool = True,
    last_residual: bool = True,
) -> Adapter:
    model = partial(
        EAWGCN,
        width=width,
        depth=depth,
        adjacency=adjacency,
        prune=prune,
        residual=residual,
        attention=attention,
        project=project,
        last_residual=last_residual,
    )
    return build_sentence_model(model, tok2vec, tokens, head, Syntax(syntax))


@registry.architectures("spacy_depre.CEONLSTM.v1")
def build_ceon_lstm(
    tok2vec: Tok2Vec,
    tokens: TokenSettings,
    head: HeadSettings,
    syntax: Tree,
    width: int,
    levels: int,
    key_width: int,
    position_width: int,
    bidirectional: bool,
    cell: Cell,
    context: Context,
    importance: Importance,
    importance_scale: float,
    importance_weight: float,
    path_weight: float,
    max_offset: int = MAX_OFFSET,
) -> Adapter:
    model = partial(
        CEONLSTM,
        width=width,
        levels=levels,
        key_width=key_width,
        position_width=position_width,
        bidirectional=bidirectional,
        cell=cell,
        context=context,
        importance=importance,
        importance_scale=importance_scale,
        importance_weight=importance_weight,
        path_weight=path_weight,
        max_offset=max_offset,
    )
    reads_parse = bool(tokens.tag_width or tokens.arc_width or head.path_width)
    return build_sentence_model(model, tok2vec, tokens, head, Syntax(syntax, reads_parse))


@registry.architectures("spacy_depre.MrGCN.v1")
def build_mrgcn(
    tok2vec: Tok2Vec,
    tokens: TokenSettings,
    head: TupleSettings,
    syntax: Tree,
    lstm_scope: Literal["sentence", "document"],
    width: int,
    levels: int,
    matching: Matching,
    pooling: Pooling,
    residual: bool,
    typed_edges: bool,
    level_links: bool | None = None,
) -> Adapter:
    model = partial(
        MirrorGCN,
        width=width,
        levels=levels,
        pooling=pooling,
        residual=residual,
        edge_kinds=EDGE_KINDS if typed_edges else 0,
        level_links=level_links,
    )
    network = partial(TupleClassifier, model=model, tokens=tokens, head=head)
    adapter = build_adapter("mrgcn", tok2vec, network, Syntax(syntax))
    adapter.attrs["graph"] = GraphSettings(matching, levels, lstm_scope)
    return adapter


@registry.architectures("spacy_depre.DBRNN.v2")
def build_joint_dbrnn(
    tok2vec: Tok2Vec,
    tokens: TokenSettings,
    head: RoleSettings,
    syntax: Tree,
    width: int,
    bridges: Bridges,
    sentence_vector: bool,
    trigger_activation: Activation,
    interaction_width: int,
    interaction_pooling: bool,
    interaction_attention: bool,
    loss: EventLoss,
    role_weight: float,
    role_cost: float,
    joint: bool = True,
    trigger_inputs: bool = True,
    candidate_features: bool = True,
    scale_margins: bool = True,
) -> Adapter:
    scales = MARGIN_SCALES if scale_margins and loss == "max_margin" else UNSCALED
    network = partial(
        EventExtractor,
        tokens=tokens,
        head=head,
        width=width,
        bridges=bridges,
        sentence_vector=sentence_vector,
        trigger_activation=trigger_activation,
        interaction_width=interaction_width,
        interaction_pooling=interaction_pooling,
        interaction_attention=interaction_attention,
        joint=joint,
        trigger_inputs=trigger_inputs,
        candidate_features=candidate_features,
        scales=scales,
    )
    adapter = build_adapter("dbrnn", tok2vec, network, Syntax(syntax))
    margin = partial(max_margin, on_probabilities=loss == "max_margin_probabilities")
    # The joint margin's maximum separates into one for the trigger and one for each role.
    adapter.attrs["losses"] = (
        (cross_entropy, cross_entropy)
        if loss == "cross_entropy"
        else (
            partial(margin, weight=1 / scales.triggers, cost=1.0),
            partial(margin, weight=role_weight / scales.roles, cost=role_cost),
        )
    )
    return adapter


@registry.architectures("spacy_depre.DBRNN.v1")
def build_dbrnn(
    tok2vec: Tok2Vec,
    tokens: TokenSettings,
    head: RoleSettings,
    syntax: Tree,
    width: int,
    bridges: Bridges,
    sentence_vector: bool,
    trigger_activation: Activation,
    interaction_width: int,
    interaction_pooling: bool,
    interaction_attention: bool,
    loss: EventLoss,
    role_weight: float,
    role_cost: float,
) -> Adapter:
    """For stored pipelines. It decides the triggers first, and learns roles for gold ones."""
    return build_joint_dbrnn(**locals(), joint=False, scale_margins=False)


@registry.architectures("spacy_depre.SpanClassifier.v1")
def build_span_classifier(
    tok2vec: Tok2Vec, tokens: TokenSettings, width: int, syntax_dropout: float
) -> Adapter:
    network = partial(SpanClassifier, tokens=tokens, width=width, syntax_dropout=syntax_dropout)
    syntax = Syntax("parse" if tokens.arc_width else "chain", to_predict=False)
    return build_adapter("span_classifier", tok2vec, network, syntax)
