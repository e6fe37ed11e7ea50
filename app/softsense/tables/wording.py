"""Phrases that notes and refusals share."""

from softsense.errors import Invalid

_LONGEST_QUOTE = 60


def quoted(text: str) -> str:
    """A user's text, short and printable enough for a message."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def not_a_table(why: str) -> Invalid:
    return Invalid(
        f"The file is not a table: {why}. Send a CSV with one row of column names, then rows of numbers "
        "separated by commas, semicolons or tabs."
    )
