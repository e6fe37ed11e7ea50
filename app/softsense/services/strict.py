"""Checking untrusted JSON against the annotations of a dataclass or a pydantic model.

The check is derived from the class, so a field that is added there is checked too. It converts no text to a
number, takes only finite numbers and known keys, and stops at a list's first fault, since there may be millions.
"""

import operator
from collections.abc import Mapping
from dataclasses import is_dataclass
from functools import cache, reduce
from types import UnionType
from typing import Annotated, Any, NotRequired, Union, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import (
    BaseModel,
    ConfigDict,
    FailFast,
    Field,
    PlainValidator,
    TypeAdapter,
    ValidationError,
    with_config,
)
from typing_extensions import TypedDict

Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Numbers = Annotated[list[Number], FailFast()]
VECTOR: TypeAdapter[list[float]] = TypeAdapter(Numbers)
MATRIX: TypeAdapter[list[list[float]]] = TypeAdapter(Annotated[list[Numbers], FailFast()])


def check(kind: type, data: Any) -> Any:
    """The same data, with every float a float. Raises ValidationError."""
    return _adapter(kind).validate_python(data)


def first_fault(error: ValidationError, *within: str) -> str:
    fault = error.errors(include_url=False, include_input=False, include_context=False)[0]
    place = ".".join(str(step)[:80] for step in (*within, *fault["loc"]))
    message = "Unknown field" if fault["type"] == "extra_forbidden" else fault["msg"]
    return f"{place}: {message.removeprefix('Value error, ')}."


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(_strict(kind))


def _strict(kind: Any) -> Any:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return reduce(operator.or_, map(_strict, arguments))
    if origin in (list, tuple):
        return Annotated[list.__class_getitem__(_strict(arguments[0])), FailFast()]
    if origin in (dict, Mapping):
        return dict.__class_getitem__((str, _strict(arguments[1])))
    if origin is np.ndarray:
        return Annotated[Any, PlainValidator(_array)]
    if is_dataclass(kind):
        return _record({name: _strict(hint) for name, hint in get_type_hints(kind).items()})
    if origin is None and isinstance(kind, type) and issubclass(kind, BaseModel):
        fields = {
            name: (_strict(field.annotation), field.is_required())
            for name, field in kind.model_fields.items()
        }
        return _record(
            {name: hint if needed else NotRequired[hint] for name, (hint, needed) in fields.items()}
        )
    return _SCALARS.get(kind, kind)


def _record(fields: dict[str, Any]) -> Any:
    record: Any = TypedDict("Record", fields)  # type: ignore[misc]
    return with_config(ConfigDict(extra="forbid"))(record)


def _array(data: Any) -> list[float] | list[list[float]]:
    if not (isinstance(data, list) and data and isinstance(data[0], list)):
        return VECTOR.validate_python(data)
    rows = MATRIX.validate_python(data)
    if len(set(map(len, rows))) > 1:
        raise ValueError("Its rows should be of one length")
    return rows


def _floats(data: Any) -> Any:
    """In nested lists of any form. A program that rewrites JSON may spell 2.0 as 2."""
    if isinstance(data, list):
        return [_floats(item) for item in data]
    return VECTOR.validate_python([data])[0] if type(data) in (int, float) else data


_SCALARS = {
    float: Number,
    int: Annotated[int, Field(strict=True, ge=-(2**63), le=2**63 - 1)],
    bool: Annotated[bool, Field(strict=True)],
    Any: Annotated[Any, PlainValidator(_floats)],
}
