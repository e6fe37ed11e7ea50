"""What a user may say about a file. Each field is also a query option of an upload."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

DecimalMark = Literal[".", ","]
Text = Annotated[str, Field(max_length=500)]
Line = Annotated[int, Field(le=10_000)]


class ReadOptions(BaseModel):
    """An option that is not set leaves the choice to the file."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    encoding: Text | None = Field(default=None, description="Such as cp1252 or shift_jis.")
    code_pages: Text | None = Field(
        default=None,
        description="Without `encoding`, those that a file which is not Unicode may be in, such as cp1251,cp1252.",
    )
    separator: Literal[",", ";", "|", "tab", "space"] | None = Field(
        default=None, description="What stands between the cells of a text file."
    )
    sheet: Text | None = Field(
        default=None, description="A sheet's name or number (from 1), or a file's name in a zip archive."
    )
    header_row: Line | None = Field(
        default=None, ge=0, description="The line of the column names, from 1. 0 says that there is none."
    )
    data_row: Line | None = Field(default=None, ge=1, description="The first line of values, from 1.")
    bad_rows: Literal["drop", "refuse"] | None = Field(
        default=None,
        description="Rows with an unreadable time or the wrong number of cells. Default: drop them if rare.",
    )
    footer_rows: int | None = Field(
        default=None, ge=0, le=10_000, description="How many filled lines at the end are not data."
    )

    time_column: Text | None = Field(default=None, description="The column that says when a row was sampled.")
    clock_column: Text | None = Field(default=None, description="The time of day, if the date stands alone.")
    time_format: Text | None = Field(
        default=None,
        pattern=r"^(none|excel|epoch_(s|ms|us|ns))$|%",
        description="`excel`, `epoch_s`, `epoch_ms`, `epoch_us`, `epoch_ns`, a pattern such as "
        "`%d.%m.%Y %H:%M`, or `none` to read the file without times.",
    )
    timezone: Text | None = Field(
        default=None, description="For times without an offset, such as Europe/Oslo."
    )
    day_first: bool | None = Field(default=None, description="Whether 01/02/2026 is the first of February.")
    year_first: bool | None = Field(default=None, description="Whether 25-03-04 is in 2025.")
    repeated_times: Literal["first", "last", "all"] | None = Field(
        default=None,
        description="Which of the rows that share a time to keep. Default: the last if they are rare, else all.",
    )

    layout: Literal["wide", "long", "paired"] | None = Field(
        default=None,
        description="A column for each tag, a row for each value, or a time column for each tag.",
    )
    tag_column: tuple[Text, ...] = Field(
        default=(), description="The columns that name a row's series, such as sample point and component."
    )
    value_column: Text | None = Field(default=None, description="The values of a long file.")
    quality_column: Text | None = Field(default=None, description="The quality or status of each row.")
    good_quality: tuple[Text, ...] = Field(
        default=(), description="The quality codes or statuses to keep, such as 192. `all` keeps every value."
    )
    unit: tuple[Text, ...] = Field(default=(), description="The unit to keep where a series has several.")

    decimal: DecimalMark | None = Field(default=None, description="The decimal mark.")
    missing: tuple[Text, ...] = Field(default=(), description="Numbers or text that mean a missing value.")
    keep: tuple[Text, ...] = Field(
        default=(), description="Numbers that look like stand-ins but are real, such as -200, or `all`."
    )
    lab_notation: Literal["number", "half", "missing"] | None = Field(
        default=None,
        description="How to read `<0.5` and `58.1H`. Default: `number`. `half` halves a `<` limit.",
    )
