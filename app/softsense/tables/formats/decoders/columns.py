"""Reads Parquet, and writes it as Arrow whose columns are all doubles or short text."""

import sys

import polars as pl

_LONGEST_TEXT = 500


def main() -> None:
    frame = pl.scan_parquet(sys.stdin.buffer.read())
    columns = (_plain(pl.nth(place), kind) for place, kind in enumerate(frame.collect_schema().dtypes()))
    plain = frame.select(column.alias(str(place)) for place, column in enumerate(columns)).collect()
    sys.stdout.buffer.write(plain.write_ipc(None).getbuffer())


def _plain(column: pl.Expr, kind: pl.DataType) -> pl.Expr:
    if kind.is_numeric():
        return column.cast(pl.Float64)
    if isinstance(kind, pl.Datetime):
        if kind.time_zone:
            return column.dt.convert_time_zone("UTC").dt.to_string("%F %T%.fZ")
        return column.dt.to_string("%F %T%.f")
    if isinstance(kind, pl.Duration):
        return column.dt.total_microseconds() / 1e6
    if kind.is_nested() or kind == pl.Binary:
        return pl.when(column.is_not_null()).then(pl.lit(str(kind.base_type())))
    return column.cast(pl.String).str.head(_LONGEST_TEXT)


if __name__ == "__main__":
    main()
