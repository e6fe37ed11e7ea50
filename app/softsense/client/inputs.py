"""What users hand to the client: a file or a frame to upload, and rows to predict."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO, Protocol

from softsense.errors import Invalid


class Frame(Protocol):
    """A pandas or polars frame."""

    @property
    def columns(self) -> Any: ...


FilePath = str | os.PathLike[str]
Data = FilePath | BinaryIO | Frame
Row = Mapping[str, Any]
Rows = Row | Iterable[Row] | Frame
Moment = datetime | str
Times = Iterable[Any] | str | None
"""A datetime or ISO 8601 text for each row, or the name of a frame's column."""


class Upload(io.RawIOBase):
    """A file that is sent piece by piece. `on_read` hears the share sent so far, and may raise to stop it."""

    def __init__(self, name: str, file: io.BufferedIOBase, reading: Mapping[str, Any]) -> None:
        self.name, self._file, self.reading = name, file, reading
        self._size = file.seek(0, os.SEEK_END)
        self.on_read: Callable[[float], None] = lambda _: None

    def read(self, size: int = -1) -> bytes:
        self.on_read(self._file.tell() / (self._size or 1))
        return self._file.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return self._file.seek(offset, whence)


@contextmanager
def opened(data: Data) -> Iterator[Upload]:
    if isinstance(data, str | os.PathLike):
        with Path(data).open("rb") as file, opened(file) as upload:
            yield upload
    elif isinstance(data, io.BufferedIOBase):
        name = Path(str(getattr(data, "name", "file"))).name.encode(errors="replace").decode()
        # A request states its length first, which a pipe cannot tell.
        yield Upload(name, data if data.seekable() else io.BytesIO(data.read()), {})
    else:
        from softsense.client import frames

        yield Upload(*frames.as_file(data))


def rows_and_times(rows: Rows, times: Times) -> tuple[list[Row], list[Any] | None]:
    if isinstance(rows, str | os.PathLike):
        raise Invalid("Give rows or a frame here. For a file, use `models.score` or `sensors.feed`.")
    if hasattr(type(rows), "columns"):
        from softsense.client import frames

        rows, times = frames.as_rows(rows, times)
    # A pandas row is no Mapping, but has keys.
    listed: list[Any] = [dict(rows)] if hasattr(rows, "keys") else list(rows)  # type: ignore[arg-type]
    moments = None if times is None else [times] if isinstance(times, str | datetime) else list(times)
    if moments is not None and len(moments) != len(listed):
        raise Invalid(f"There are {len(listed):,} rows but {len(moments):,} times. Give one per row.")
    return listed, moments


def save(pieces: Iterator[bytes], path: FilePath) -> None:
    """The file is opened only once the server has agreed, so a refusal leaves an older one as it was."""
    first = next(pieces, b"")
    with Path(path).open("wb") as file:
        file.write(first)
        file.writelines(pieces)
