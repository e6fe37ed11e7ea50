"""How large a table may be. The limits keep a small, densely packed file from filling the memory."""

from softsense.errors import TooLarge

MAX_COLUMNS = 10_000
MAX_ROWS = 50_000_000
MAX_CELLS = 250_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_LINE_BYTES = 2**23


def check_size(rows: int, columns: int) -> None:
    check_columns(columns)
    for count, limit, what in ((rows, MAX_ROWS, "rows"), (rows * columns, MAX_CELLS, "cells")):
        if count > limit:
            raise TooLarge(
                f"The file has {count:,} {what} and the limit is {limit:,}. "
                "Export a shorter period or fewer tags."
            )


def check_columns(count: int, what: str = "columns") -> None:
    if count > MAX_COLUMNS:
        raise TooLarge(f"The file has {count:,} {what} and the limit is {MAX_COLUMNS:,}. Export fewer tags.")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise TooLarge(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES:,} bytes. "
            "Export a shorter period or fewer tags."
        )


def check_line(size: int) -> None:
    if size >= MAX_LINE_BYTES:
        raise TooLarge(
            f"A line is longer than {MAX_LINE_BYTES // 2**20} MB. "
            f"Send a file with one row on each line and at most {MAX_COLUMNS:,} columns."
        )
