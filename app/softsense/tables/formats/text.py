"""Bytes as uploaded -> UTF-8 whose lines end in a line feed.

The text stays in bytes, since one wide character would double the size of a Python string. It is handled in
pieces, since a call on the whole of a large file would keep every other thread waiting.
"""

import codecs
import io
import re
from collections.abc import Iterator

import chardet
import numpy as np
from numpy.typing import NDArray

from softsense.errors import Invalid
from softsense.tables.table import Note
from softsense.tables.wording import not_a_table, quoted

# A file of numbers gives the detector little to go on, so it chooses among few.
_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "utf-32",
    "cp1252",
    "cp1251",
    "gb18030",
    "cp932",
    "cp949",
)
_WORD = re.compile(rb"[0-9@-~\x80-\xff]+")
_PIECE_BYTES = 2**17
_OTHER_FORMATS = {
    "a pdf document": re.compile(rb"%PDF-"),
    "JSON": re.compile(rb'\s*(\{\s*["}]|\[\s*([\[\]{"]|-?[\d.]+\s*[,\]]))'),
    "HTML or XML": re.compile(rb"\s*<([!?]|[A-Za-z][^<>]*>\s*<|html|table)"),
}


def as_text(data: bytes, encoding: str | None, notes: list[Note]) -> bytes:
    if encoding is None:
        found = chardet.detect(_telling(data), include_encodings=_ENCODINGS)
        encoding = found["encoding"]
        if encoding is None:
            raise not_a_table(f"it is binary ({found['mime_type']})")
        if not encoding.lower().startswith("utf"):
            message = f"The text was read as {encoding}. If names look wrong, set `encoding`."
            notes.append(Note("encoding", None, message))
    text = _recoded(data, encoding)
    if b"\0" in text:
        raise not_a_table("it is binary, or not in the `encoding` that it was read in")
    if b"\r" in text and any(map(_has_lone_return, _arrays(text))):
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    for name, opening in _OTHER_FORMATS.items():
        if opening.match(text, 0, _PIECE_BYTES):
            raise not_a_table(f"it looks like {name}")
    return text


def _telling(data: bytes) -> bytes:
    """The first words that are not ASCII. They may be far down, and among numbers the detector misjudges them."""
    if b"\0" in data[:_PIECE_BYTES]:
        return data[:_PIECE_BYTES]
    piece = next((piece for piece in _pieces(data) if not piece.isascii()), b"")
    return b" ".join(word for word in _WORD.findall(piece) if not word.isascii())


def count_lines(text: bytes) -> int:
    return 1 + sum(int(np.count_nonzero(piece[:-1] == ord("\n"))) for piece in _arrays(text))


def _has_lone_return(piece: NDArray[np.uint8]) -> bool:
    return bool(((piece[:-1] == ord("\r")) & (piece[1:] != ord("\n"))).any())


def _arrays(text: bytes) -> Iterator[NDArray[np.uint8]]:
    """Each ends with the first byte of the next."""
    whole, step = np.frombuffer(text, np.uint8), 8 * _PIECE_BYTES
    return (whole[start : start + step + 1] for start in range(0, len(whole), step))


def _pieces(data: bytes) -> Iterator[bytes]:
    """Cut after a line feed where there is one, so that a piece starts with a whole character."""
    start = 0
    while start < len(data):
        least = start + _PIECE_BYTES
        end = data.find(b"\n", least, least + _PIECE_BYTES // 2) + 1 or least
        yield data[start:end]
        start = end


def _recoded(data: bytes, encoding: str) -> bytes:
    """A file that is UTF-8 already is not copied."""
    done, copy = 0, None
    try:
        "a".encode(encoding)
        decoder = codecs.getincrementaldecoder(encoding)()
        for piece in _pieces(data):
            text = decoder.decode(piece, final=done + len(piece) == len(data))
            recoded = (text if done else text.removeprefix("\ufeff")).encode()
            if copy is None and recoded != piece:
                copy = io.BytesIO()
                copy.write(memoryview(data)[:done])
            if copy is not None:
                copy.write(recoded)
            done += len(piece)
    except UnicodeDecodeError as error:
        raise Invalid(
            f"The file is not valid {encoding} near byte {done + error.start:,}. "
            "Set `encoding` to the one it was saved in, such as cp1252, or save it as UTF-8."
        ) from None
    except (LookupError, ValueError):
        raise Invalid(
            f"The encoding {quoted(encoding)} is unknown. Set `encoding` to a name such as utf-8 or cp1252."
        ) from None
    return data if copy is None else copy.getvalue()
