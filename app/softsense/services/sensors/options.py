"""What a user may set on a sensor."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from softsense.services.job_request import YEAR_SECONDS
from softsense.services.predictions import keys_for

STRICT = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)
MAX_NUMBER = 1e100
Number = Annotated[float, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]


class Source(BaseModel):
    """The model is given `scale * reading + offset`."""

    model_config = STRICT

    name: str | None = Field(
        default=None, min_length=1, max_length=500, description="The tag that the plant sends."
    )
    scale: Number = 1.0
    offset: Number = 0.0


class SensorOptions(BaseModel):
    """Null leaves the choice to the sensor."""

    model_config = STRICT

    tag_map: Annotated[dict[str, Source], BeforeValidator(lambda given: {} if given is None else given)] = (
        Field(default={}, max_length=10_000, description="By the name of a model's input.")
    )
    gain: float | None = Field(
        default=None, ge=0, le=1, description="Default: the best in a running back-test."
    )
    bias_limit: float | None = Field(
        default=None, gt=0, le=MAX_NUMBER, description="Default: two standard deviations of the target."
    )
    hold_seconds: float | None = Field(
        default=None, ge=0, le=86400, description="How long a missing tag's last good value stands in."
    )
    stale_seconds: float | None = Field(
        default=None, ge=1, le=YEAR_SECONDS, description="How long a reading is current."
    )
    lab_interval_seconds: float | None = Field(
        default=None,
        ge=0,
        le=YEAR_SECONDS,
        description="A lab is overdue after three of these. 0 expects none.",
    )
    retention_days: float | None = Field(
        default=None,
        ge=1,
        le=36_500,
        description="Older readings are deleted, but for those that a lab needs.",
    )

    def mapped(self, tags: list[str]) -> dict[str, Source]:
        """The entries for one model's inputs. A version may spell a tag in another case than the last one did."""
        keys = keys_for(tags, [self.tag_map]) if self.tag_map else ()
        return {tag: self.tag_map[key] for tag, key in zip(tags, keys, strict=False) if key is not None}


def plant_names(tags: list[str], mapped: dict[str, Source]) -> list[str]:
    return [mapped[tag].name or tag if tag in mapped else tag for tag in tags]
