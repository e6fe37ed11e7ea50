"""The bias as a pure function of a ledger of labs and operators' actions, whatever the order they came in."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from softsense.core.sensor.bias import DEVIATIONS_IN_INTERVAL, Tracker, Tuning
from softsense.core.status import Prediction

Kind = Literal["freeze", "resume", "set", "void"]
UNTRUSTED_CODES = {"frozen", "stale"}


@dataclass(frozen=True)
class Action:
    kind: Kind
    time: int
    """It follows the labs sampled until then. For `void`, the start of the period."""
    end: int | None = None
    bias: float | None = None
    """The bias that was set or frozen. It belongs to one model, and means nothing to another."""
    model_id: str | None = None


@dataclass(frozen=True)
class Comparand:
    """What a model, without bias, made of a lab's moment."""

    raw: float | None
    deviation: float = 0.0
    fault: str | None = None
    """Why the lab cannot be compared with it."""

    @classmethod
    def of(cls, prediction: Prediction, target_deviation: float) -> "Comparand":
        raw, lower, upper = prediction["value"], prediction["lower"], prediction["upper"]
        reasons = prediction["reasons"]
        if raw is None or lower is None or upper is None:
            return cls(None, fault=f"There is no estimate for its sample time. {reasons[0]['message']}")
        deviation = (upper - lower) / DEVIATIONS_IN_INTERVAL
        # Far out of range, the interval is so wide that no lab looks wild, and the bias would follow nonsense.
        untrusted = UNTRUSTED_CODES | ({"out_of_range"} if deviation > target_deviation else set())
        faults = (reason["message"] for reason in reasons if reason["code"] in untrusted)
        return cls(raw, deviation, next(faults, None))


@dataclass(frozen=True)
class Outcome:
    accepted: bool
    reason: str | None
    estimate: float | None = None
    """The raw value plus the bias from the labs before it, if the lab says anything about the model."""
    wild: bool = False


class Ledger:
    """Walks through labs in the order of their sampling, from a tracker that has seen all up to `after`."""

    def __init__(
        self, tracker: Tracker, after: int | None, tuning: Tuning, actions: Sequence[Action], model_id: str
    ) -> None:
        self.tracker, self._tuning, self._model_id = tracker, tuning, model_id
        self._voids = [action for action in actions if action.kind == "void"]
        steps = [action for action in actions if action.kind != "void"]
        self._steps = deque(step for step in steps if after is None or step.time >= after)
        # A frozen bias stays put even if an earlier lab arrives or changes, but only until it is resumed.
        resumed = max((place for place, step in enumerate(steps) if step.kind == "resume"), default=-1)
        self._open = steps[resumed + 1 :]

    def enter(self, time: int, value: float, comparand: Comparand) -> Outcome:
        while self._steps and self._steps[0].time < time:
            self._act(self._steps.popleft())
        if any(void.time <= time <= (void.end or 0) for void in self._voids):
            return Outcome(False, "It was sampled in a period that has been voided.")
        if comparand.raw is None or comparand.fault:
            return Outcome(False, comparand.fault)
        estimate = comparand.raw + self.tracker.bias
        if not self.tracker.observe(time, value - comparand.raw, comparand.deviation, self._tuning):
            reason = f"It is {value - estimate:+.4g} from the estimate, so it is held back as wild."
            return Outcome(
                False, f"{reason} A second one on the same side will be followed.", estimate, wild=True
            )
        if self.tracker.frozen:
            return Outcome(False, "The bias is frozen.", estimate)
        return Outcome(True, None, estimate)

    def close(self) -> Tracker:
        """The state after the last lab and the last action."""
        while self._steps:
            self._act(self._steps.popleft())
        return self.tracker

    def _act(self, step: Action) -> None:
        if step.kind != "set":
            self.tracker.frozen = step.kind == "freeze"
        binding = step.kind == "set" or step in self._open
        if binding and step.bias is not None and step.model_id == self._model_id:
            self.tracker.set(step.bias, self._tuning)
