"""Whether a sensor's model still fits its plant."""

from dataclasses import dataclass
from typing import Literal

from softsense.core.sensor.bias import RECENT_LABS, Tracker
from softsense.core.verdict import Grade

State = Literal["ok", "watch", "retrain"]

# Each pair is the level for `watch`, then for `retrain`.
LEVEL = (1.0, 4.0)
STRETCH = (1.6, 2.2)
MISSES = (5, 9)
# 3.3 standard errors of the chart's moving average.
CHART = 1.1
STRANGE_SHARE = 0.3
# A step in the process is remembered for this many labs.
MOVED_LABS = 5


@dataclass(frozen=True)
class Symptom:
    code: str
    message: str


@dataclass(frozen=True)
class Health:
    state: State
    reasons: list[Symptom]


def assess(tracker: Tracker, at_limit: bool, strange_share: float, grade: Grade) -> Health:
    """`strange_share` is that of recent readings with inputs unlike those of training."""
    found: list[tuple[bool, Symptom]] = []

    def note(code: str, message: str, grave: bool = False) -> None:
        found.append((grave, Symptom(code, message)))

    if at_limit:
        note("bias_limit", "The bias is at its limit.", grave=True)
    if (level := abs(tracker.level)) > LEVEL[0]:
        side = "above" if tracker.level > 0 else "below"
        note(
            "bias_trend",
            f"Labs run {side} the raw estimate by {level:.1f} times its usual error.",
            level > LEVEL[1],
        )
    if abs(tracker.chart) > CHART:
        note(
            "residuals",
            f"Recent labs lie {'above' if tracker.chart > 0 else 'below'} the estimate, even with the bias.",
        )
    if tracker.moved_at is not None and tracker.labs - tracker.moved_at < MOVED_LABS:
        # With the bias frozen or its gain at 0, the estimate stays that far off.
        unfollowed = tracker.moved_at == tracker.labs and tracker.wild != 0
        message = "Two labs in a row were far off on the same side. Check the instruments."
        note("process_moved", message, unfollowed)
    if (stretch := tracker.stretch) > STRETCH[0]:
        note("scatter", f"Labs scatter {stretch:.1f} times as widely as in training.", stretch > STRETCH[1])
    if (misses := tracker.misses.bit_count()) >= MISSES[0]:
        among = min(tracker.labs, RECENT_LABS)
        note("coverage", f"{misses} of the last {among} labs fell outside the interval.", misses >= MISSES[1])
    if strange_share > STRANGE_SHARE:
        # Unfamiliar inputs alone may do no harm. Together with labs that disagree, they do.
        note(
            "input_drift",
            f"{strange_share:.0%} of recent readings are unlike those of training.",
            bool(found),
        )
    if grade != "usable":
        note("weak_model", f"Training judged the model {grade.replace('_', ' ')}.", grade == "not_usable")
    found.sort(key=lambda finding: not finding[0])
    return Health(
        "ok" if not found else "retrain" if found[0][0] else "watch", [symptom for _, symptom in found]
    )
