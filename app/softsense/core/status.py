"""A prediction, and the reasons for which it may be doubted or withheld."""

from dataclasses import dataclass
from typing import Literal, NotRequired, TypedDict

import numpy as np

from softsense.core.arrays import Matrix
from softsense.core.formula import Formula
from softsense.core.series import HOUR, MINUTE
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
    raw: NotRequired[float | None]
    """From a sensor: the value before the bias."""


@dataclass(frozen=True)
class Columns:
    """Many predictions, before their reasons have blanked any number."""

    numbers: Matrix
    """A row each for the values, the lower ends and the upper ends."""
    reasons: dict[int, list[Reason]]
    """For the predictions that have any."""

    def settled(self) -> tuple[Matrix, list[Status]]:
        """The numbers, NaN where bad, and each status."""
        numbers, statuses = self.numbers.copy(), [of([])] * self.numbers.shape[1]
        for row, reasons in self.reasons.items():
            statuses[row] = of(reasons)
        numbers[:, [row for row in self.reasons if statuses[row] == "bad"]] = np.nan
        return numbers, statuses


def of(reasons: list[Reason]) -> Status:
    for reason in reasons:
        if reason["code"] in BAD_CODES:
            return "bad"
    return "uncertain" if reasons else "good"


def attach(prediction: Prediction, reason: Reason) -> None:
    prediction["reasons"].append(reason)
    if prediction["status"] != "bad":
        prediction["status"] = of([reason])
    if prediction["status"] == "bad":
        prediction["value"] = prediction["lower"] = prediction["upper"] = None


def nothing(why: Reason) -> Prediction:
    return {"value": None, "lower": None, "upper": None, "status": "bad", "reasons": [why]}


def reason(code: str, tag: str | None, message: str) -> Reason:
    return {"code": code, "tag": tag, "message": message}


UNTRAINED = reason(
    "weak_model",
    None,
    "The model explains almost none of its training rows. Train longer, or on other inputs.",
)
NOT_USABLE = reason("weak_model", None, "Training judged this model not usable; its verdict says why.")
CUT_OFF = reason(
    "cut_off", None, "The database does not answer, so the bias and the model may be out of date."
)
FUTURE = reason(
    "future_time", None, "The reading's time is in the future. Check the clock and the time zone."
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


def past_spike(tag: str) -> Reason:
    return reason(
        "out_of_range",
        tag,
        f"{tag} was out of range within the model's delays, and that still moves the estimate.",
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


def held(tag: str) -> Reason:
    return reason("held", tag, f"{tag} dropped out briefly, and its last good value stands in.")


def frozen(tag: str, value: float) -> Reason:
    return reason("frozen", tag, f"{tag} has stood at {value:.6g} for much longer than it did in training.")


def stale_tag(tag: str) -> Reason:
    return reason("stale", tag, f"{tag} has no good value recent enough to stand in.")


def stale(age: int | None) -> Reason:
    since = "No reading came before it." if age is None else f"The last reading is {_span(age)} old."
    return reason("stale", None, since)


def bias_at_limit(bias: float) -> Reason:
    return reason("bias_limit", None, f"The bias has stopped at its limit of {bias:+.4g}.")


def retrain(why: str) -> Reason:
    return reason("retrain", None, f"The model needs retraining. {why}")


def lab_overdue(age: int) -> Reason:
    return reason("lab_overdue", None, f"No lab has checked the estimate for {_span(age)}.")


def awaiting_labs(count: int) -> Reason:
    return reason(
        "awaiting_labs", None, f"After a long stop the bias may be wrong. Labs still awaited: {count}."
    )


def _span(ticks: int) -> str:
    return f"{ticks / MINUTE:.0f} min" if ticks < 2 * HOUR else f"{ticks / HOUR:,.0f} h"
