"""Running a format's decoder in a process of its own.

A workbook with one cell in its far corner, or a Parquet page that unpacks to gigabytes, makes the library ask
for more memory than there is, which ends the process. And python-calamine holds the interpreter's lock while
it builds rows, which would stall predictions.
"""

import os
import re
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from softsense.errors import TooLarge
from softsense.tables.wording import damaged

_MOST_SECONDS = 300
_OUT_OF_MEMORY = re.compile(rb"(?i)memory|allocat|capacity overflow|limit exceeded")


def decode(program: str, kind: str, data: bytes, memory_bytes: int) -> bytes:
    """What a program in `decoders` writes when given this data."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("decoders") / program)]
    variables = os.environ | {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=variables) as process:
        if sys.platform == "linux":
            import resource

            # The program waits for its input, so the limits are in place before it decodes anything.
            with suppress(OSError):
                resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
                resource.prlimit(process.pid, resource.RLIMIT_DATA, (memory_bytes, memory_bytes))
        try:
            output, errors = process.communicate(data, _MOST_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            raise _too_large(kind, f"{_MOST_SECONDS} seconds") from None
    if not process.returncode:
        return output
    if _OUT_OF_MEMORY.search(errors):
        raise _too_large(kind, f"{memory_bytes / 1e6:,.0f} MB of memory for a file of its size")
    raise damaged(kind)


def _too_large(kind: str, limit: str) -> TooLarge:
    return TooLarge(
        f"Unpacking the {kind} file takes more than the limit of {limit}. "
        "Remove stray cells far from the table and very long text, or export it as CSV."
    )
