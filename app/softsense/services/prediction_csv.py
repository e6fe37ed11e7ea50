"""Predictions as CSV, with the fields of the REST answer."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from softsense.core.series import Ticks
from softsense.tables import write_csv

Page = tuple[Sequence[Mapping[str, Any]], Ticks | None]
"""Some predictions, and their times."""


def lines(pages: Iterable[Page], more: Mapping[str, type] | None = None) -> Iterator[bytes]:
    """`more` names further fields, with their types."""
    for page, (predictions, times) in enumerate(pages):
        columns = {
            name: np.array([p[name] for p in predictions], float) for name in ("value", "lower", "upper")
        }
        columns["status"] = np.array([p["status"] for p in predictions], object)
        columns["reasons"] = np.array(
            [in_a_cell(p["reasons"]) if p["reasons"] else None for p in predictions], object
        )
        columns |= {
            name: np.array([p.get(name) for p in predictions], kind) for name, kind in (more or {}).items()
        }
        text = write_csv(columns, None if times is None else times.view("datetime64[us]"))
        yield text.partition(b"\n")[2] if page else text


def in_a_cell(reasons: Iterable[Mapping[str, Any]]) -> str:
    return "; ".join(r["code"] if r["tag"] is None else f"{r['code']} ({r['tag']})" for r in reasons)
