"""Bytes as uploaded -> text. chardet names the encoding and `io` decodes it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

import chardet

from softsense.errors import Invalid
from softsense.tables.table import Note
from softsense.tables.wording import not_a_table, quoted

# A file of numbers gives the detector little to go on. Offered more, it misjudges Western European files.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "gb18030", "shift_jis"),
)
# Other threads wait while the detector looks.
_EXAMINED_BYTES = 2**23


@dataclass(frozen=True)
class Text:
    """It is decoded anew for each pass, so that a large file is never held twice."""

    data: bytes
    encoding: str

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        try:
            stream = io.TextIOWrapper(io.BytesIO(self.data), self.encoding)
        except (LookupError, ValueError):
            raise Invalid(
                f"The encoding {quoted(self.encoding)} is unknown. "
                "Set `encoding` to a name such as utf-8 or cp1252."
            ) from None
        try:
            yield stream
        except UnicodeError:
            raise Invalid(
                f"The file is not valid {self.encoding}. "
                "Set `encoding` to the one it was saved in, such as cp1252, or save it as UTF-8."
            ) from None


def as_text(data: bytes, encoding: str | None, notes: list[Note]) -> Text:
    if encoding is None:
        found = chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=_EXAMINED_BYTES)
        encoding = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
        if encoding is None:
            raise not_a_table(f"it is binary ({found['mime_type']})")
        if not encoding.lower().startswith("utf"):
            message = (
                f"The file is not Unicode, and was read as {encoding}. If names look wrong, set `encoding`."
            )
            notes.append(Note("encoding", None, message))
    return Text(data, encoding)
