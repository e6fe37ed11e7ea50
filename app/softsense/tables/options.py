"""What a user may say about a file."""

from dataclasses import dataclass
from typing import Literal

DecimalMark = Literal[".", ","]


@dataclass(frozen=True)
class ReadOptions:
    """None leaves the choice to the file. `timezone` applies to times without an offset."""

    time_column: str | None = None
    timezone: str = "UTC"
    day_first: bool | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
