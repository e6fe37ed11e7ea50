"""Unpacking gzip and zip, within the limit on unpacked size."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from softsense.errors import Invalid
from softsense.tables.limits import check_unpacked
from softsense.tables.names import find_name
from softsense.tables.table import Note
from softsense.tables.wording import damaged, listed, not_a_table, quoted

_GZIP, _ZIP = b"\x1f\x8b", b"PK\3\4"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_PIECE_BYTES = 2**20
# Text of numbers seldom packs tighter than this.
_USUAL_RATIO = 12


def unpack(data: bytes, wanted: str | None, notes: list[Note]) -> tuple[bytes, str | None]:
    """The file inside an archive, or the data itself; and `wanted`, unless it was used to pick the file."""
    if data.startswith(_GZIP):
        with _refusing_damage("gzip"):
            return _inflate(lambda: gzip.GzipFile(fileobj=io.BytesIO(data)), len(data)), wanted
    if not data.startswith(_ZIP) or is_zipped_workbook(data):
        return data, wanted
    with _refusing_damage("zip"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        # macOS adds a hidden companion for every file.
        files = [
            entry.filename
            for entry in archive.infolist()
            if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
        ]
        if not files or "[Content_Types].xml" in files:
            raise not_a_table("it is a zip archive or a document with no table in it")
        name = files[0]
        if len(files) > 1:
            if wanted is None:
                raise Invalid(f"The archive holds {listed(files)}. Set `sheet` to the one to read.")
            name, wanted = find_name(wanted, files, "file", "in the archive"), None
        entry = archive.getinfo(name)
        check_unpacked(entry.file_size)
        # zipfile unpacks the other methods with no bound on a piece's size.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Invalid(
                "The archive uses an unusual compression. Send an ordinary zip, or the file itself."
            )
        notes.append(Note("archive", None, f"{quoted(name)} was read from the archive."))
        return _inflate(lambda: archive.open(name), len(data)), wanted


def is_zipped_workbook(data: bytes) -> bool:
    return data.startswith(_ZIP) and any(entry.filename in _WORKBOOK_PARTS for entry in _entries(data))


def declared_size(data: bytes) -> int:
    """What a file says that it unpacks to."""
    return sum(entry.file_size for entry in _entries(data)) if data.startswith(_ZIP) else len(data)


def _entries(data: bytes) -> list[zipfile.ZipInfo]:
    with _refusing_damage("zip or Excel"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return archive.infolist()


def _inflate(opened: Callable[[], IO[bytes] | gzip.GzipFile], packed_bytes: int) -> bytes:
    """A file that packs suspiciously well is measured to its end before it is kept."""
    kept, size = io.BytesIO(), 0
    with opened() as stream:
        while piece := stream.read(_PIECE_BYTES):
            check_unpacked(size := size + len(piece))
            if size <= _USUAL_RATIO * packed_bytes:
                kept.write(piece)
    return kept.getvalue() if kept.tell() == size else _inflate(opened, size)


@contextmanager
def _refusing_damage(kind: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, RuntimeError, ValueError, zlib.error, zipfile.BadZipFile):
        raise damaged(kind) from None
