"""The tensors of the Open Inference Protocol, as JSON or in its binary extension."""

import math
from typing import Any

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from fullcycle.errors import FullcycleError

_NUMBER_TYPES = {
    "BOOL": "?",
    **{f"INT{8 * size}": f"<i{size}" for size in (1, 2, 4, 8)},
    **{f"UINT{8 * size}": f"<u{size}" for size in (1, 2, 4, 8)},
    **{f"FP{8 * size}": f"<f{size}" for size in (2, 4, 8)},
}
_DATATYPES = {bool: "BOOL", int: "INT64", float: "FP64", str: "BYTES"}


class Parameters(BaseModel, defer_build=True):
    binary_data_size: NonNegativeInt | None = None


class Tensor(BaseModel, defer_build=True):
    name: str
    shape: list[NonNegativeInt]
    datatype: str
    parameters: Parameters | None = None
    data: list[Any] | None = None

    @property
    def binary_size(self) -> int:
        return (self.parameters.binary_data_size or 0) if self.parameters else 0

    def values(self, binary: bytes) -> list[Any]:
        """In row-major order."""
        if self.datatype != "BYTES" and self.datatype not in _NUMBER_TYPES:
            raise FullcycleError(f"Input {self.name!r}: there is no datatype {self.datatype!r}.")
        values = self._unpacked(binary) if self.data is None else self.data
        for _ in self.shape[1:3]:
            if all(isinstance(each, list) for each in values):
                values = [cell for each in values for cell in each]
        if len(self.shape) > 2 or len(values) != math.prod(self.shape):
            raise FullcycleError(
                f"Input {self.name!r} has {len(values)} values and the shape {self.shape[:8]}. "
                "Give it the shape [rows], or [rows, columns] if it is the only input."
            )
        return values

    def _unpacked(self, binary: bytes) -> list[Any]:
        if self.datatype in _NUMBER_TYPES:
            dtype = np.dtype(_NUMBER_TYPES[self.datatype])
            return np.frombuffer(binary, dtype, len(binary) // dtype.itemsize).tolist()
        values, end = [], 0
        while end < len(binary):
            start, end = end + 4, end + 4 + int.from_bytes(binary[end : end + 4], "little")
            values.append(binary[start:end])
        if end > len(binary):
            raise FullcycleError(f"Input {self.name!r}: its binary data is cut short.")
        return values


def output(name: str, values: list[Any], like: Any) -> dict[str, Any]:
    return {
        "name": name,
        "datatype": _DATATYPES[type(like)],
        "shape": [len(values)],
        "data": values,
    }
