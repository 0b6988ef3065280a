"""Exports decision trees to ONNX, exactly.

The stock converters mishandle missing values and round thresholds to the nearest float32,
which sends some rows down the wrong branch.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fullcycle.training.graph import Graph

AT_MOST, EQUALS, LEAF = b"BRANCH_LEQ", b"BRANCH_EQ", b"LEAF"
_NODE_KEYS = (
    *("modes", "featureids", "values"),
    *("truenodeids", "falsenodeids", "missing_value_tracks_true"),
)


@dataclass
class Trees:
    """Collects trees whose leaves add up to the outputs."""

    outputs: int
    count: int = 0
    _attributes: dict[str, list[Any]] = field(default_factory=lambda: defaultdict(list))

    def add(self, nodes: dict[str, Any], leaves: dict[str, Any]) -> None:
        """Add a tree whose root is its first node. Keys follow ONNX's TreeEnsembleRegressor."""
        size = len(nodes["modes"])
        nodes = nodes | {"treeids": [self.count] * size, "nodeids": range(size)}
        nodes["values"] = _round_down(np.asarray(nodes["values"], dtype=np.float64))
        leaves = leaves | {"treeids": [self.count] * len(leaves["weights"])}
        for prefix, group in (("nodes", nodes), ("target", leaves)):
            for name, values in group.items():
                listed = values.tolist() if isinstance(values, np.ndarray) else values
                self._attributes[f"{prefix}_{name}"].extend(listed)
        self.count += 1

    def build(self, graph: Graph, features: str) -> str:
        return graph.op(
            "TreeEnsembleRegressor",
            features,
            domain="ai.onnx.ml",
            n_targets=self.outputs,
            **self._attributes,
        )

    def add_lightgbm(self, model_text: str, outputs: range) -> None:
        """Add the trees of LightGBM's text format, which cycle through `outputs`."""
        blocks = model_text.split("end of trees")[0].split("\nTree=")[1:]
        for number, block in enumerate(blocks):
            lines = (line.split("=") for line in block.splitlines() if "=" in line)
            tree = {name: values.split() for name, values in lines}
            self.add(*_lightgbm_tree(tree, outputs[number % len(outputs)]))

    def add_scikit(self, tree: Any, leaf_values: np.ndarray) -> None:
        is_leaf = tree.children_left < 0
        nodes = {
            "modes": [LEAF if leaf else AT_MOST for leaf in is_leaf],
            "featureids": np.maximum(tree.feature, 0),
            "values": tree.threshold,
            "truenodeids": np.maximum(tree.children_left, 0),
            "falsenodeids": np.maximum(tree.children_right, 0),
            "missing_value_tracks_true": tree.missing_go_to_left.astype(int),
        }
        # A zero adds nothing, but every leaf must have an entry.
        kept = (leaf_values != 0) | (np.arange(self.outputs) == 0)
        node, output = np.nonzero(is_leaf[:, None] & kept)
        self.add(nodes, {"nodeids": node, "ids": output, "weights": leaf_values[node, output]})


def _lightgbm_tree(tree: dict[str, list[str]], output: int) -> tuple[dict[str, Any], ...]:
    values = [float(value) for value in tree["leaf_value"]]
    splits = len(values) - 1
    leaves = {"nodeids": range(splits, splits + len(values)), "ids": [output] * len(values)}
    nodes: list[tuple[Any, ...]] = [(LEAF, 0, 0.0, 0, 0, 0)] * (splits + len(values))
    names = ("split_feature", "decision_type", "left_child", "right_child")
    columns = (map(int, tree.get(name, [])) for name in names)
    for node, (feature, kind, *children) in enumerate(zip(*columns, strict=True)):
        left, right = (child if child >= 0 else splits + ~child for child in children)
        threshold = float(tree["threshold"][node])
        if kind & 1:
            # A set of categories becomes a chain of tests for one.
            *codes, last = _category_codes(tree, int(threshold))
            for code in codes:
                nodes.append((EQUALS, feature, code, left, right, 0))
                right = len(nodes) - 1
            nodes[node] = (EQUALS, feature, last, left, right, 0)
        else:
            # Where training saw no missing value, LightGBM reads one as zero.
            missing_goes_left = kind & 2 if kind >> 2 else threshold >= 0
            nodes[node] = (AT_MOST, feature, threshold, left, right, int(bool(missing_goes_left)))
    return dict(zip(_NODE_KEYS, zip(*nodes, strict=True), strict=True)), leaves | {
        "weights": values
    }


def _category_codes(tree: dict[str, list[str]], split: int) -> list[int]:
    start, end = map(int, tree["cat_boundaries"][split : split + 2])
    bits = np.array(tree["cat_threshold"][start:end], dtype="<u4").view(np.uint8)
    return np.flatnonzero(np.unpackbits(bits, bitorder="little")).tolist()


def _round_down(thresholds: np.ndarray) -> np.ndarray:
    """The float32 thresholds that divide float32 features as the float64 ones do."""
    largest = np.finfo(np.float32).max
    nearest = np.clip(thresholds, -largest, largest).astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
