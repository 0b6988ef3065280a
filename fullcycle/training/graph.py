"""A small builder of ONNX graphs."""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, compose, helper, numpy_helper

FLOAT, INTEGER, BYTE = TensorProto.FLOAT, TensorProto.INT64, TensorProto.UINT8
OPSETS = {"": 18, "ai.onnx.ml": 3}


class Graph:
    """Values are names. Anything else given as an argument becomes a constant."""

    def __init__(self) -> None:
        self._graph = onnx.GraphProto(name="fullcycle")

    def view(self, name: str, kind: int = FLOAT, rank: int = 2) -> str:
        if name not in {each.name for each in self._graph.input}:
            self._graph.input.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}_{len(self._graph.node)}"
        self._graph.node.append(
            helper.make_node(kind, names, [output], domain=domain, **attributes)
        )
        return output

    def columns(self, matrix: str, positions: Any) -> str:
        return self.op("Gather", matrix, np.array(positions, dtype=np.int64), axis=1)

    def join(self, matrices: list[str]) -> str:
        return self.op("Concat", *matrices, axis=1)

    def fill_missing(self, values: str, filler: Any) -> str:
        return self.op("Where", self.op("IsNaN", values), filler, values)

    def inline(self, model: onnx.ModelProto, *inputs: str) -> list[str]:
        """Add another library's graph, fed by `inputs`. Returns its outputs."""
        inner = compose.add_prefix_graph(_canonical(model.graph), f"inner{len(self._graph.node)}_")
        for given, expected in zip(inputs, inner.input, strict=True):
            self._graph.node.append(helper.make_node("Identity", [given], [expected.name]))
        self._graph.node.extend(inner.node)
        self._graph.initializer.extend(inner.initializer)
        return [output.name for output in inner.output]

    def finish(self, *outputs: str) -> onnx.ModelProto:
        opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
        model = helper.make_model(self._graph, opset_imports=opsets, ir_version=9)
        model.graph.output.extend(helper.make_empty_tensor_value_info(name) for name in outputs)
        return model

    def _constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(array, name))
        return name


def _canonical(graph: onnx.GraphProto) -> onnx.GraphProto:
    """Names and order that depend on the structure alone.

    Converters number things differently on each run, and a model is known by its bytes.
    """
    if any(attribute.HasField("g") for node in graph.node for attribute in node.attribute):
        return graph  # a branch or loop refers to outer values by name
    makers = {output: node for node in graph.node for output in node.output}
    constants = {each.name: each for each in graph.initializer}
    names, result = {"": ""}, onnx.GraphProto()

    def rename(name: str) -> str:
        return names.setdefault(name, str(len(names)))

    result.input.extend(onnx.ValueInfoProto(name=rename(each.name)) for each in graph.input)
    waiting = [each.name for each in graph.output]
    while waiting:
        name = waiting.pop()
        if name in names:
            continue
        if name in constants:
            result.initializer.append(constants[name])
            result.initializer[-1].name = rename(name)
        elif unmade := [each for each in makers[name].input if each not in names]:
            waiting += [name, *unmade]
        else:
            node = makers[name]
            result.node.add(
                op_type=node.op_type,
                domain=node.domain,
                input=map(rename, node.input),
                output=map(rename, node.output),
                attribute=sorted(node.attribute, key=lambda attribute: attribute.name),
            )
    result.output.extend(onnx.ValueInfoProto(name=names[each.name]) for each in graph.output)
    return result
