"""Python's, NumPy's and pandas' values as JSON. Neither library is imported unless the caller has used it."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

import orjson

from softsense.errors import Invalid


def to_json(body: Any) -> bytes:
    """Whatever is missing or not finite becomes null. A time keeps its offset, or its lack of one."""
    try:
        return orjson.dumps(body, _plain, orjson.OPT_NON_STR_KEYS)
    except TypeError as error:
        raise Invalid(f"The request cannot be sent as JSON. {error}.") from None


def _plain(value: Any) -> Any:
    if type(value).__name__ in ("NAType", "NaTType"):
        return None
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, float | Decimal):
        return float(value)
    if type(value).__module__ == "numpy":
        # In nanoseconds, a time would come out as an integer.
        return (value.astype("M8[us]") if value.dtype.kind == "M" else value).tolist()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable) and not isinstance(value, bytes):
        return list(value)
    raise TypeError
