"""Bytes as uploaded -> text. chardet names the encoding and `io` decodes it."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TextIO

import chardet

from softsense.errors import Invalid
from softsense.tables.options import ReadOptions
from softsense.tables.table import Note
from softsense.tables.wording import not_a_table, quoted

_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
# A file of numbers gives the detector little to go on. Offered more, it misjudges Western European files.
_CODE_PAGES = "cp1252,gb18030,shift_jis"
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


def as_text(data: bytes, options: ReadOptions, notes: list[Note]) -> Text:
    if (encoding := options.encoding) is None:
        pages = [page.strip() for page in (options.code_pages or _CODE_PAGES).split(",")]
        try:
            found = chardet.detect(
                data,
                include_encodings=[*_UNICODE, *pages],
                no_match_encoding=pages[0],
                max_bytes=_EXAMINED_BYTES,
            )
        except ValueError as error:
            raise Invalid(f"{error}. Check `code_pages` and SOFTSENSE_CODE_PAGES.") from None
        encoding = "utf-8" if found["encoding"] == "ascii" else found["encoding"]
        if encoding is None:
            raise not_a_table(f"it is binary ({found['mime_type']})")
        if not encoding.lower().startswith("utf"):
            message = (
                f"The file is not Unicode, and was read as {encoding}. If names look wrong, set `encoding`."
            )
            notes.append(Note("encoding", None, message))
    return Text(data, encoding)
