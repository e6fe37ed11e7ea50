"""Tensors as the protocol sends them: inside the JSON, or as bytes after it."""

import math
from contextlib import suppress
from itertools import chain
from typing import Annotated, Any

import numpy as np
import simdjson
from pydantic import BaseModel, Field, ValidationError

from softsense.api.bodies import parse_json
from softsense.api.problems import describe
from softsense.core.arrays import Matrix
from softsense.errors import Invalid
from softsense.services.predictions import numbers

LENGTH_HEADER = "Inference-Header-Content-Length"
DATATYPES = {
    f"{name}{8 * size}": np.dtype(f"<{kind}{size}")
    for name, kind, sizes in (("FP", "f", (2, 4, 8)), ("INT", "i", (1, 2, 4, 8)), ("UINT", "u", (1, 2, 4, 8)))
    for size in sizes
}
MAX_TENSORS = 10_000
LONG_BYTES = 10_000


class InputParameters(BaseModel):
    binary_data_size: int | None = Field(default=None, ge=0)


class Input(BaseModel):
    name: str
    shape: list[Annotated[int, Field(ge=0, lt=2**31)]] = Field(max_length=2)
    datatype: str
    parameters: InputParameters | None = None
    data: Any = None


class OutputParameters(BaseModel):
    binary_data: bool | None = None


class Wanted(BaseModel):
    name: str
    parameters: OutputParameters | None = None


class RequestParameters(BaseModel):
    binary_data_output: bool = False


class InferenceRequest(BaseModel):
    id: str | None = None
    parameters: RequestParameters | None = None
    inputs: list[Input] = Field(min_length=1, max_length=MAX_TENSORS, fail_fast=True)
    outputs: list[Wanted] | None = Field(default=None, max_length=20)


def read(
    body: bytes, json_length: bytes | None
) -> tuple[InferenceRequest, dict[str, tuple[Input, memoryview | None]]]:
    """The request, and each input by name with its bytes, if it came as bytes."""
    if json_length is not None and not (
        json_length.isdigit() and len(json_length) < 12 and int(json_length) <= len(body)
    ):
        raise Invalid(f"{LENGTH_HEADER} must be the length of the JSON at the start of the body.")
    end = len(body) if json_length is None else int(json_length)
    try:
        request = InferenceRequest.model_validate(_parse(body[:end]))
    except ValidationError as error:
        raise Invalid(describe(error.errors())) from None
    inputs = {}
    for tensor in request.inputs:
        size = tensor.parameters.binary_data_size if tensor.parameters else None
        inputs[tensor.name] = tensor, None if size is None else memoryview(body)[end : (end := end + size)]
    if end != len(body):
        raise Invalid(
            f"The JSON and each `binary_data_size` add up to {end:,} bytes, but the body has {len(body):,}."
        )
    if len(inputs) < len(request.inputs):
        raise Invalid("Two inputs have the same name.")
    return request, inputs


def _parse(text: bytes) -> Any:
    if len(text) > LONG_BYTES:
        with suppress(ValueError, RuntimeError, TypeError, KeyError, AttributeError):
            return _parse_flat(text)
    return parse_json(text)


def _parse_flat(text: bytes) -> dict[str, Any]:
    """Most of a long request's cost is an object for each number, and simdjson makes none.

    It raises unless each tensor's `data` is a flat list of finite numbers.
    """
    request: Any = simdjson.Parser().parse(text)
    inputs = request["inputs"]
    # A buffer flattens a list among the numbers, which would move the later ones to other rows.
    lists = 1 + 2 * len(inputs) + isinstance(request.get("outputs"), simdjson.Array)
    brackets = np.count_nonzero(np.frombuffer(text, np.uint8) == ord("["))
    if brackets != lists or not 0 < len(inputs) <= MAX_TENSORS:
        raise ValueError
    tensors = [_fields(one, Input, data=np.frombuffer(one["data"].as_buffer(of_type="d"))) for one in inputs]
    return _fields(request, InferenceRequest, inputs=tensors)


def _fields(found: simdjson.Object, model: type[BaseModel], **ready: Any) -> dict[str, Any]:
    # Of a repeated key, simdjson takes the first value, and other parsers the last.
    if len(names := set(found)) < len(found):
        raise ValueError
    return ready | {name: _plain(found[name]) for name in names.intersection(model.model_fields) - set(ready)}


def _plain(value: Any) -> Any:
    if isinstance(value, simdjson.Object):
        return value.as_dict()
    return value.as_list() if isinstance(value, simdjson.Array) else value


def decode(tensor: Input, raw: memoryview | None) -> Matrix:
    name, count = repr(tensor.name[:80]), math.prod(tensor.shape)
    if (dtype := DATATYPES.get(tensor.datatype)) is None:
        raise Invalid(f"The input {name} must have a numeric datatype, such as FP64.")
    if raw is not None:
        if len(raw) != count * dtype.itemsize:
            raise Invalid(
                f"The input {name} has {len(raw):,} bytes; its shape needs {count * dtype.itemsize:,}."
            )
        with np.errstate(invalid="ignore"):
            return np.frombuffer(raw, dtype).astype(float).reshape(tensor.shape)
    cells = tensor.data
    if not isinstance(cells, list | np.ndarray):
        raise Invalid(f"The input {name} needs a list in `data`, or a `binary_data_size`.")
    if len(cells) and isinstance(cells[0], list):
        if any(not isinstance(row, list) or len(row) != len(cells[0]) for row in cells):
            raise Invalid(f"The rows of the input {name} differ in length.")
        if [len(cells), len(cells[0])] != tensor.shape and len(tensor.shape) == 2:
            raise Invalid(
                f"The input {name} is nested as {[len(cells), len(cells[0])]}, but its shape is {tensor.shape}."
            )
        cells = list(chain.from_iterable(cells))
    if len(cells) != count:
        raise Invalid(
            f"The input {name} has {len(cells):,} values; its shape {tensor.shape} needs {count:,}."
        )
    return (numbers(cells) if isinstance(cells, list) else cells).reshape(tensor.shape)


def encode(name: str, datatype: str, cells: Any, binary: bool) -> tuple[dict[str, Any], bytes]:
    """An output's JSON and its bytes. NaN is null in JSON."""
    tensor: dict[str, Any] = {"name": name, "datatype": datatype, "shape": [len(cells)]}
    if not binary:
        return tensor | {"data": cells}, b""
    if datatype == "BYTES":
        framed = {text: len(text.encode()).to_bytes(4, "little") + text.encode() for text in set(cells)}
        raw = b"".join([framed[text] for text in cells])
    else:
        raw = np.array(cells, DATATYPES[datatype]).tobytes()
    return tensor | {"parameters": {"binary_data_size": len(raw)}}, raw
