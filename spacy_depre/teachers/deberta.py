"""DeBERTa-v3 (arXiv:2111.09543) as a graph for ONNX Runtime, made from a classifier's weights.

An exported graph would score all 512 relative positions for every text, and its quantizer would
give a whole batch one scale, which DeBERTa's few large activations use up. This graph reads one
text at a time, so it needs no padding, and no text affects another.
"""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import hadamard
from scipy.special import softmax

Array = NDArray[Any]

# What the graph takes for granted of a model's config.
LAYOUT = {
    "model_type": "deberta-v2",
    "relative_attention": True,
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
    "type_vocab_size": 0,
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
}
UNSUPPORTED = ("conv_kernel_size", "embedding_size", "attention_head_size")
# Without VNNI, a CPU adds two products in 16 bits. Weights of 7 bits cannot overflow that.
LARGEST_WEIGHT, LARGEST_INPUT = 63, 127
BLOCK = 32
ROTATION = (hadamard(BLOCK) / BLOCK**0.5).astype(np.float32)
RUNTIME_DOMAIN = "com.microsoft"


def is_deberta_v3(config: Any) -> bool:
    return (
        all(getattr(config, key, None) == value for key, value in LAYOUT.items())
        and not any(getattr(config, key, None) for key in UNSUPPORTED)
        and sorted(config.pos_att_type or ()) == ["c2p", "p2c"]
        and getattr(config, "position_buckets", 0) > 0
        and config.hidden_size % BLOCK == config.intermediate_size % BLOCK == 0
    )


class Deberta:
    """Called with a text's piece ids, it gives each label's probability. Threads may share it."""

    def __init__(self, config: Any, weights: Mapping[str, Array], *, int8: bool) -> None:
        # From the moment it is imported, the runtime would report its use to its maker.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        graph = _Classifier(config, weights, int8=int8).serialized()
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._words = weights["deberta.embeddings.word_embeddings.weight"]
        self._heads, self._rows = config.num_attention_heads, _position_rows(config)

    def __call__(self, pieces: Sequence[int]) -> Array:
        places = np.arange(len(pieces))
        rows = self._rows[places[:, None] - places + len(self._rows) // 2]
        first, count = rows.min(), np.ptp(rows) + 1
        inputs = {"words": self._words[pieces], "first": first[None], "last": (first + count)[None]}
        # Where the score of a query and a key lies among those of each piece with each position.
        for name, piece in (("of_query", places[:, None]), ("of_key", places)):
            inputs[name] = np.tile((piece * count + rows - first).ravel(), (self._heads, 1))
        (logits,) = self._session.run(None, inputs)
        return softmax(logits[0])


def _position_rows(config: Any) -> Array:
    """The embedding of each distance from -n to n. Beyond the near ones, buckets grow wider."""
    buckets, near = config.position_buckets, config.position_buckets // 2
    most = config.max_position_embeddings
    far = config.max_relative_positions if config.max_relative_positions > 0 else most
    distances = np.arange(-most, most + 1)
    growth = np.log(np.maximum(abs(distances), near) / near) / np.log((far - 1) / near)
    wide = np.sign(distances) * (np.ceil(growth * (near - 1)) + near)
    rows = np.where(abs(distances) <= near, distances, wide) + buckets
    return rows.clip(0, 2 * buckets - 1).astype(np.int64)


class _Classifier:
    """Each method adds nodes, and gives the name of their result. States are (pieces, width)."""

    def __init__(self, config: Any, weights: Mapping[str, Array], *, int8: bool) -> None:
        self.config, self.weights, self.int8 = config, weights, int8
        self.heads = config.num_attention_heads
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def serialized(self) -> bytes:
        from onnx import TensorProto, helper

        states = self.norm("words", "deberta.embeddings.LayerNorm")
        for number in range(layers := self.config.num_hidden_layers):
            states = self.layer(states, f"deberta.encoder.layer.{number}", number == layers - 1)
        pooled = self.node("Gelu", self.exact_linear(states, "pooler.dense"))
        logits = self.exact_linear(pooled, "classifier")
        value = helper.make_tensor_value_info
        inputs = [value("words", TensorProto.FLOAT, ["pieces", self.config.hidden_size])]
        inputs += (value(name, TensorProto.INT64, [1]) for name in ("first", "last"))
        inputs += (value(name, TensorProto.INT64, [None, None]) for name in ("of_query", "of_key"))
        outputs = [value(logits, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self.nodes, "deberta", inputs, outputs, self.constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, ir_version=9, opset_imports=opsets).SerializeToString()

    def layer(self, states: str, name: str, is_last: bool) -> str:
        attended = self.attention(states, f"{name}.attention.self")
        if is_last:  # The classifier reads only the first piece.
            attended, states = (self.node("Slice", x, [0], [1], [0]) for x in (attended, states))
        states = self.output(attended, states, f"{name}.attention.output")
        wide = self.node("Gelu", *self.linears(states, f"{name}.intermediate.dense"))
        return self.output(wide, states, f"{name}.output")

    def output(self, inputs: str, residual: str, name: str) -> str:
        added = self.node("Add", *self.linears(inputs, f"{name}.dense"), residual)
        return self.norm(added, f"{name}.LayerNorm")

    def attention(self, states: str, name: str) -> str:
        """A score adds up query × key, query × position and position × key."""
        parts = [f"{name}.{part}_proj" for part in ("query", "key", "value")]
        query, key, value = map(self.by_head, self.linears(states, *parts))
        content = self.node("MatMul", query, self.node("Transpose", key, perm=[0, 2, 1]))
        of_query = self.position_scores(query, parts[1], "of_query")
        of_key = self.position_scores(key, parts[0], "of_key")
        positions = self.node("Add", of_query, of_key)
        positions = self.node("Reshape", positions, self.node("Shape", content))
        scale = np.float32((3 * self.config.hidden_size / self.heads) ** -0.5)
        scores = self.node("Mul", self.node("Add", content, positions), scale)
        attended = self.node("MatMul", self.node("Softmax", scores), value)
        return self.node("Reshape", self.node("Transpose", attended, perm=[1, 0, 2]), [0, -1])

    def position_scores(self, pieces: str, projection: str, places: str) -> str:
        """(heads, pieces²). The runtime projects the positions once, as they are constant."""
        embedded = self.weights["deberta.encoder.rel_embeddings.weight"]
        projected = self.exact_linear(self.norm(embedded, "deberta.encoder.LayerNorm"), projection)
        table = self.node("Transpose", self.by_head(projected), perm=[0, 2, 1])
        scores = self.node("MatMul", pieces, self.node("Slice", table, "first", "last", [2]))
        return self.node("GatherElements", self.node("Reshape", scores, [0, -1]), places, axis=1)

    def by_head(self, states: str) -> str:
        split = self.node("Reshape", states, [0, self.heads, -1])
        return self.node("Transpose", split, perm=[1, 0, 2])

    def norm(self, states: str | Array, name: str) -> str:
        epsilon = self.config.layer_norm_eps
        return self.node("LayerNormalization", states, *self.parameters(name), epsilon=epsilon)

    def exact_linear(self, states: str, name: str) -> str:
        return self.node("Gemm", states, *self.parameters(name), transB=1)

    def linears(self, states: str, *names: str) -> list[str]:
        """In int8, each piece and each row of weights has its own scale.

        Both are first rotated in blocks, which spreads their large values and leaves the product
        as it was (as in QuaRot, arXiv:2404.00456).
        """
        if not self.int8:
            return [self.exact_linear(states, name) for name in names]
        blocks = self.node("MatMul", self.node("Reshape", states, [-1, BLOCK]), ROTATION)
        rotated = self.node("Reshape", blocks, self.node("Shape", states))
        largest = self.node("ReduceMax", self.node("Abs", rotated), [1])
        largest = self.node("Max", largest, np.float32(1e-8))
        step, zero = np.float32(1 / LARGEST_INPUT), np.uint8(128)
        rounded = self.node("QuantizeLinear", self.node("Div", rotated, largest), step, zero)
        results = []
        for weight, bias in map(self.parameters, names):
            weight = (weight.reshape(-1, BLOCK) @ ROTATION).reshape(weight.shape)
            steps = abs(weight).max(axis=1).clip(min=1e-8) / LARGEST_WEIGHT
            integers = (weight.T / steps).round().astype(np.int8)
            product = self.node(
                "MatMulIntegerToFloat", rounded, integers, step, steps, zero, domain=RUNTIME_DOMAIN
            )
            results.append(self.node("Add", self.node("Mul", product, largest), bias))
        return results

    def parameters(self, name: str) -> tuple[Array, Array]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """An input that is not a name is a constant."""
        from onnx import helper

        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        result = f"node{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def constant(self, value: Any) -> str:
        from onnx import numpy_helper

        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name
