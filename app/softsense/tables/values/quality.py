"""Which quality codes and statuses mark a value as unusable. Systems disagree: 0 is good in one and bad in the next."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Indices, Mask, distinct, first_distinct, mask, mostly
from softsense.tables.vocabulary import (
    BAD_STATUS,
    CANCELLED,
    GOOD_STATUS,
    LAB_ROLES,
    STANDING,
    STATES,
    folded,
    role_of,
)
from softsense.tables.wording import listed, quoted

_MOST_CODES = 30
_OPC_GOOD = 0xC0
OPC_GOOD_CODES = tuple(map(str, range(_OPC_GOOD, 256)))
_OPC_UA_DOUBTFUL = 0x4000_0000
# Headers of a yes or a no, and the answer that keeps a value.
_FLAGS = {
    "good": True,
    "valid": True,
    "reportable": True,
    "questionable": False,
    "cancelled": False,
    "canceled": False,
}


@dataclass(frozen=True)
class Quality:
    """A verdict on every row of the file."""

    column: str
    cells: pl.Series
    bad: Mask
    kept: list[str]
    cancels: bool
    """Whether a bad row is a lab result that was withdrawn."""


def judge(
    name: str, cells: pl.Series, rows: Indices, *, headers: Sequence[str], good: Sequence[str], lab: bool
) -> Quality | None:
    """None if the file does not show which of the codes in `rows` are good. `headers` may identify the system."""
    texts, codes = distinct(cells)
    counts = np.bincount(codes[rows], minlength=len(texts))
    seen = [texts[place] for place in np.argsort(-counts, kind="stable") if counts[place]]
    # Codes, and words such as `Good`, come from a historian.
    lab = lab and not any(
        folded(text).startswith(("good", "questionable")) or _code(text) is not None for text in (name, *seen)
    )
    is_good = _given_rule(good) if good else _rule(folded(name), seen, set(map(folded, headers)), lab)
    if is_good is None:
        return None
    bad = ~np.array([is_good(text) for text in texts])
    return Quality(name, cells, bad[codes], [text for text in seen if text and is_good(text)], lab)


def unknown_codes(name: str, cells: pl.Series) -> Invalid:
    return Invalid(
        f"The column {quoted(name)} has the quality codes {listed(distinct(cells.drop_nulls())[0])}, and the "
        "file does not show which are good. "
        "Set `good_quality` to each code to keep, or to `all`."
    )


def speaks_of_quality(cells: pl.Series, labelled: bool) -> bool:
    """Whether the cells are unmistakably quality codes. Less proof is needed under a header such as `Status`."""
    texts = first_distinct(cells, _MOST_CODES + 1)
    if len(texts) > _MOST_CODES:
        return False
    codes = [_code(text) for text in texts]
    if _OPC_GOOD in codes:
        return all(code is not None and 0 <= code < 256 for code in codes)
    words = {text: folded(text) for text in texts if len(text) > 1}
    good = [text for text, key in words.items() if GOOD_STATUS.fullmatch(key)]
    if labelled:
        return bool(good) or any(CANCELLED.fullmatch(key) or key == "bad" for key in words.values())
    return mostly(mask(cells.is_in(good)))


def are_opc_codes(columns: Sequence[pl.Series]) -> bool:
    """Whether these columns, taken together, hold OPC's codes. A dead tag's own column has no good one."""
    codes = {_code(text) for cells in columns for text in first_distinct(cells, _MOST_CODES)}
    return _OPC_GOOD in codes and all(code is not None and 0 <= code < 256 and code != 1 for code in codes)


def is_flag(header: str, cells: pl.Series) -> bool:
    """Whether the column says yes or no under a header such as `Good` or `Cancelled`."""
    answers = set(map(folded, first_distinct(cells, _MOST_CODES)))
    known = all(_is_yes(text) or text in (*STATES, "0", "n", "f") for text in answers)
    return folded(header).removeprefix("is") in _FLAGS and known


def _given_rule(good: Sequence[str]) -> Callable[[str], bool]:
    wanted = set(map(_key, good))
    return lambda text: not text or "all" in wanted or _key(text) in wanted


def _rule(header: str, seen: list[str], headers: set[str], lab: bool) -> Callable[[str], bool] | None:
    """`seen` has the commonest first."""
    filled = [text for text in seen if text]
    if (wanted := _FLAGS.get(header.removeprefix("is"))) is not None:
        return lambda text: not text or _is_yes(text) == wanted
    codes = [code for text in filled if (code := _code(text)) is not None]
    if codes and _code(filled[0]) is not None:
        is_good = _code_rule(header, codes, headers)
        return is_good and (lambda text: not text or ((code := _code(text)) is not None and is_good(code)))
    if lab:
        return _lab_rule(list(map(folded, filled)), any(role_of(text) in LAB_ROLES for text in headers))

    def is_bad(text: str) -> bool:
        return bool(BAD_STATUS.fullmatch(folded(text)) or CANCELLED.fullmatch(folded(text)))

    if any(GOOD_STATUS.fullmatch(folded(text)) for text in filled):
        return lambda text: not text or bool(GOOD_STATUS.fullmatch(folded(text)))
    if not seen or not seen[0]:
        return lambda text: not text
    return (lambda text: not is_bad(text)) if sum(not is_bad(text) for text in filled) <= 1 else None


def _lab_rule(statuses: list[str], surely_lab: bool) -> Callable[[str], bool] | None:
    """`statuses` are folded, with the commonest first."""

    def is_good(text: str) -> bool:
        return not (CANCELLED.fullmatch(folded(text)) or folded(text).startswith("bad"))

    # C is complete or cancelled, and R released or rejected. Beside X for cancelled, they are
    # complete and rejected.
    if {"c", "r"} & set(statuses) and "x" not in statuses:
        return (lambda text: True) if len(set(statuses)) == 1 else None
    # The usual status is that of a good result. Any other that we do not know may withdraw one.
    usual = next(filter(is_good, statuses), None)
    unknown = (
        key
        for key in statuses
        if key != usual and not (STANDING.fullmatch(key) or GOOD_STATUS.fullmatch(key))
    )
    return None if surely_lab and any(map(is_good, unknown)) else is_good


def _code_rule(header: str, codes: list[int], headers: set[str]) -> Callable[[int], bool] | None:
    if header.startswith("conf"):  # Honeywell PHD gives a percentage.
        return (lambda code: code == 100) if max(codes) > 1 or min(codes) < 0 else None
    if header == "validity" and "varname" in headers:  # WinCC
        return lambda code: code == 1
    if header == "statuscode" or max(map(abs, codes)) >= _OPC_UA_DOUBTFUL:
        return (lambda code: 0 <= code < _OPC_UA_DOUBTFUL) if 0 in codes else None
    if any(code & 0xFF == _OPC_GOOD for code in codes if code > 0) or header in (
        "opcquality",
        "dataintegrity",
    ):
        # The higher bits say how a historian derived the value.
        return lambda code: code > 0 and code & _OPC_GOOD == _OPC_GOOD
    if header.startswith("iptrend") or headers >= {"name", "ts", "value", "status"}:  # IP.21
        return lambda code: code == 0
    if header == "status" and "svalue" in headers:  # PI's archive table
        return lambda code: code == 0
    # Wonderware; 133 is a query's first value.
    if header == "quality" and headers & {"qualitydetail", "vvalue"}:
        return lambda code: code in (0, 133)
    return (lambda code: True) if len(set(codes)) == 1 else None


def _code(text: str) -> int | None:
    with suppress(ValueError, OverflowError):
        return int(text, 16) if text[:2].lower() == "0x" else int(float(text.replace(",", ".")))
    return None


def _key(text: str) -> str:
    code = _code(text)
    return text.strip().casefold() if code is None else str(code)


def _is_yes(text: str) -> bool:
    return STATES.get(folded(text)) == 1 or folded(text) in ("1", "y", "t", "x")
