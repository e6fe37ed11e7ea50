"""A prediction, and the reasons for which it may be doubted or withheld."""

from typing import Literal, TypedDict

from softsense.core.formula import Formula
from softsense.core.tag import Tag

Status = Literal["good", "uncertain", "bad"]

# Any other code leaves the value, as uncertain.
BAD_CODES = {"missing", "no_history", "unit_down", "overflow"}


class Reason(TypedDict):
    code: str
    tag: str | None
    message: str


class Prediction(TypedDict):
    value: float | None
    lower: float | None
    upper: float | None
    status: Status
    reasons: list[Reason]


def attach(prediction: Prediction, reason: Reason) -> None:
    prediction["reasons"].append(reason)
    if reason["code"] in BAD_CODES:
        prediction.update({"value": None, "lower": None, "upper": None, "status": "bad"})
    elif prediction["status"] == "good":
        prediction["status"] = "uncertain"


def reason(code: str, tag: str | None, message: str) -> Reason:
    return {"code": code, "tag": tag, "message": message}


UNTRAINED = reason(
    "weak_model",
    None,
    "The model explains almost none of its training rows. Train longer, or on other inputs.",
)
OVERFLOW = reason("overflow", None, "The inputs are too large to give a number.")


def missing(tag: str) -> Reason:
    return reason("missing", tag, f"{tag} is missing or not a number.")


def incomputable(source: str) -> Reason:
    return reason(
        "missing", source, f"{source} has no value: its formula fails, or its recent past is missing."
    )


def out_of_range(tag: Tag, value: float) -> Reason:
    return reason(
        "out_of_range", tag.name, f"{tag.name} is {value:.6g}; training saw {tag.low:.6g} to {tag.high:.6g}."
    )


def unit_down(condition: Formula) -> Reason:
    return reason("unit_down", condition.tags[0], f"The model holds only while {condition.text}.")


def no_history(rows: int) -> Reason:
    return reason("no_history", None, f"The model needs the {rows:,} samples before this one, without a gap.")


def unusual_combination(tag: str) -> Reason:
    return reason(
        "unusual_combination",
        tag,
        f"{tag} is in its range, but training never saw it beside these other values.",
    )
