"""Turns a transformer's states for each token into one vector for each text."""

import re
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

# The last layer says what a text is about. Its tone and wording are clearer in earlier ones.
DEPTHS = (1 / 3, 2 / 3)
_LAYER = re.compile(r"/layers?\.(\d+)/")


def pooled(model: onnx.ModelProto) -> onnx.ModelProto:
    """Joins the mean state at a few depths, with operators that mean the same in every opset."""
    graph = model.graph
    states = [*_inner_states(graph), graph.output[0].name]

    def add(kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"pool_{len(graph.node)}"
        graph.node.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    shapes = {"pool_row": [0, 1, -1], "pool_flat": [0, -1]}
    graph.initializer.extend(numpy_helper.from_array(np.array(v), k) for k, v in shapes.items())
    mask = add("Reshape", add("Cast", "attention_mask", to=TensorProto.FLOAT), "pool_row")
    sums = [add("Reshape", add("MatMul", mask, state), "pool_flat") for state in states]
    joined = add("Concat", *(add("LpNormalization", each) for each in sums), axis=1)
    del graph.output[:]
    graph.output.append(helper.make_empty_tensor_value_info(joined))
    return model


def _inner_states(graph: onnx.GraphProto) -> list[str]:
    """Exporters name nodes after their layers, and a layer ends by adding or normalising."""
    ends = {
        found[1]: node.output[0]
        for node in graph.node
        if node.op_type in ("Add", "LayerNormalization") and (found := _LAYER.search(node.name))
    }
    outputs = list(ends.values())
    layers = {round(depth * len(outputs)) for depth in DEPTHS} - {0, len(outputs)}
    return [outputs[layer - 1] for layer in sorted(layers)]
