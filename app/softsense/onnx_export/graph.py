"""Writing an ONNX graph as arithmetic: each operation on a Value adds a node."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper


class Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *arguments: Any, name: str = "", **attributes: Any) -> "Value":
        """An argument that is not a Value becomes a constant of its NumPy type."""
        inputs = [self.value(argument).name for argument in arguments]
        name = name or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return Value(self, name)

    def value(self, given: Any) -> "Value":
        if isinstance(given, Value):
            return given
        self.constants.append(numpy_helper.from_array(np.asarray(given), f"constant_{len(self.constants)}"))
        return Value(self, self.constants[-1].name)


@dataclass(frozen=True)
class Value:
    graph: Graph
    name: str

    def op(self, kind: str, *others: Any, **attributes: Any) -> "Value":
        return self.graph.op(kind, self, *others, **attributes)

    def __add__(self, other: Any) -> "Value":
        return self.op("Add", other)

    def __sub__(self, other: Any) -> "Value":
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> "Value":
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> "Value":
        return self.op("Div", other)

    def __matmul__(self, other: Any) -> "Value":
        return self.op("MatMul", other)

    def __le__(self, other: Any) -> "Value":
        return self.op("LessOrEqual", other)

    def __ge__(self, other: Any) -> "Value":
        return self.op("GreaterOrEqual", other)

    def __and__(self, other: Any) -> "Value":
        return self.op("And", other)

    def where(self, chosen: Any, otherwise: Any) -> "Value":
        return self.op("Where", chosen, otherwise)

    def take(self, places: list[int], axis: int) -> "Value":
        return self.op("Gather", np.array(places, np.int64), axis=axis)

    def sum(self, axis: int = -1, *, keep: bool = True) -> "Value":
        return self.op("ReduceSum", np.array([axis], np.int64), keepdims=int(keep))

    def all(self) -> "Value":
        """Along the last axis, which is kept."""
        return self.where(0.0, 1.0).sum() <= 0.0

    def finite(self) -> "Value":
        return self.op("Abs") <= np.finfo(float).max

    def number(self) -> "Value":
        """Whether it is anything but NaN."""
        return self.op("IsNaN").op("Not")
