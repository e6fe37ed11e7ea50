"""An operator's actions on a sensor's bias."""

from typing import Self

from pydantic import BaseModel, Field, model_validator

from softsense.core.sensor.ledger import Action, Kind
from softsense.db import Database
from softsense.errors import Invalid
from softsense.services.sensors import changes, feedback, state
from softsense.services.sensors.options import STRICT, Number
from softsense.services.sensors.state import Sensor
from softsense.services.sensors.windows import BEGINNING
from softsense.services.times import Time, now_ticks, ticks

NEEDS: dict[Kind, set[str]] = {"freeze": set(), "resume": set(), "set": {"value"}, "void": {"start", "end"}}


class BiasAction(BaseModel):
    model_config = STRICT

    action: Kind
    value: Number | None = Field(None, description="For `set`: the new bias.")
    start: Time | None = Field(None, description="For `void`: the labs sampled from `start` to `end`.")
    end: Time | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        needs = NEEDS[self.action]
        if self.model_dump(exclude={"action"}, exclude_none=True).keys() != needs:
            raise ValueError(
                f"`{self.action}` takes {' and '.join(sorted(needs, reverse=True)) or 'no other field'}"
            )
        return self


def act(db: Database, name: str, request: BiasAction, by: str | None) -> None:
    with state.editing(db, name) as (connection, sensor):
        seats = sensor.seats(connection)
        standing = sensor.standing(seats[0])
        if request.action == ("freeze" if standing.tracker.frozen else "resume"):
            return
        if request.start and request.end:
            if request.end < request.start:
                raise Invalid("`end` is before `start`.")
            action = Action("void", ticks(request.start), ticks(request.end))
        else:
            bias = standing.bias if request.value is None else request.value
            if abs(bias) > (limit := standing.tuning.limit):
                raise Invalid(f"The bias may be {limit:.4g} at most, either way. Raise `bias_limit` first.")
            kept = None if request.action == "resume" else bias
            action = Action(request.action, _clock(sensor), bias=kept, model_id=sensor.model_id)
        # Resuming also releases the bias that the freeze had pinned.
        freezes = [step["time"] for step in sensor.actions if step["kind"] == "freeze"]
        sensor.actions.append(vars(action))
        feedback.revise(connection, sensor, seats, freezes[-1] if action.kind == "resume" else action.time)
        changes.log(
            connection,
            sensor,
            by,
            request.action,
            **request.model_dump(exclude={"action"}, exclude_none=True),
        )


def _clock(sensor: Sensor) -> int:
    """The newest time in the sensor's data, so that an action also has its place while history is loaded."""
    steps = (step["time"] for step in sensor.actions if step["kind"] != "void")
    newest = [min(sensor.pulse.last_reading or BEGINNING, now_ticks()), sensor.last_lab or BEGINNING, *steps]
    return int(max(newest))
