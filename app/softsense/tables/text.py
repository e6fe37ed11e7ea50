"""Bytes as uploaded -> UTF-8 with plain line feeds."""

import re

import chardet

from softsense.errors import Invalid
from softsense.tables.table import Note
from softsense.tables.wording import not_a_table, quoted

# A file of numbers gives the detector little to go on, so it chooses among few.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "gb18030")

_OTHER_FORMATS = {
    "JSON": re.compile(rb'\s*(\{\s*["}]|\[\s*([\[\]{"]|-?[\d.]+\s*[,\]]))'),
    "HTML or XML": re.compile(rb"\s*<([!?]|[A-Za-z][^<>]*>\s*<|html|table)"),
}


def as_text(data: bytes, encoding: str | None) -> tuple[bytes, list[Note]]:
    """The result stays in bytes, since one wide character would double the size of a Python string."""
    notes = []
    if encoding is None:
        found = chardet.detect(data, include_encodings=_ENCODINGS)
        encoding = found["encoding"]
        if encoding is None:
            raise not_a_table(f"it is binary ({found['mime_type']})")
        if not (encoding.lower().startswith("utf") or data.isascii()):
            message = f"The text was read as {encoding}. If names look wrong, set `encoding`."
            notes.append(Note("encoding", None, message))
    text = _recoded(data, encoding)
    if text == data:
        text = data  # Frees a copy of the whole file.
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in text:
        raise not_a_table("it is binary, or not in the `encoding` that it was read in")
    for name, opening in _OTHER_FORMATS.items():
        if opening.match(text):
            raise not_a_table(f"it looks like {name}")
    return text, notes


def _recoded(data: bytes, encoding: str) -> bytes:
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeDecodeError as error:
        raise Invalid(
            f"The file is not valid {encoding} at byte {error.start:,}. "
            "Set `encoding` to the one it was saved in, such as cp1252, or save it as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise Invalid(
            f"The encoding {quoted(encoding)} is unknown. Set `encoding` to a name such as utf-8 or cp1252."
        ) from None
