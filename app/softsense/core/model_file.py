"""A model as versioned JSON data. Nothing in it is ever run as code."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from softsense.core.model import Model

VERSION = 1


def dump(model: Model) -> dict[str, Any]:
    return {"version": VERSION, **_plain(model)}


def load(document: dict[str, Any]) -> Model:
    if document["version"] != VERSION:
        raise ValueError(f"The model has format version {document['version']}; this release reads {VERSION}.")
    model: Model = _typed(Model, document)
    return model


def _plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def _typed(kind: Any, value: Any) -> Any:
    """The inverse of _plain, led by the dataclasses' annotations."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is UnionType and NoneType in arguments:
        return None if value is None else _typed(arguments[0], value)
    if isinstance(kind, type) and is_dataclass(kind):
        hints = get_type_hints(kind)
        return kind(**{field.name: _typed(hints[field.name], value[field.name]) for field in fields(kind)})
    if origin is Mapping:
        return {name: _typed(arguments[1], item) for name, item in value.items()}
    if origin is tuple:
        return tuple(_typed(arguments[0], item) for item in value)
    return np.array(value, float) if origin is np.ndarray else value
