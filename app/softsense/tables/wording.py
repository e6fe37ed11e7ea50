"""Phrases that notes and refusals share."""

from collections.abc import Sequence

from softsense.errors import Invalid

_LONGEST_QUOTE = 60
_LONGEST_LIST = 8


def quoted(text: str) -> str:
    """A user's text, short and printable enough for a message."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def listed(texts: Sequence[str]) -> str:
    shown = ", ".join(map(quoted, texts[:_LONGEST_LIST]))
    return shown if len(texts) <= _LONGEST_LIST else f"{shown} and {len(texts) - _LONGEST_LIST:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def not_a_table(why: str) -> Invalid:
    return Invalid(
        f"The file is not a table: {why}. Send rows of numbers as CSV or text, an Excel workbook or Parquet."
    )


def damaged(kind: str) -> Invalid:
    return Invalid(f"The {kind} file is damaged, cut short or locked by a password. Export it again.")
