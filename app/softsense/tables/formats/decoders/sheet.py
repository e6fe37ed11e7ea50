"""Reads a workbook, and writes one sheet of it.

In: a line of JSON (`sheet`, `max_cells`), then the file. Out: a line of JSON (`sheets`, `sheet`, `top`, `width`,
`height`), a line of JSON (the places and the texts of the cells that are not numbers), then every cell as a
double, row after row.
"""

import io
import json
import math
import sys
from array import array
from datetime import timedelta
from itertools import islice

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

# A cover sheet may hold a few numbers too.
_TABLE_NUMBERS = 20
_SAMPLE_ROWS = 3000
_LONGEST_TEXT = 500


def main() -> None:
    request = json.loads(sys.stdin.buffer.readline())
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    entries = [entry for entry in workbook.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names = [entry.name for entry in entries]
    visible = [entry.name for entry in entries if entry.visible == SheetVisibleEnum.Visible]
    wanted = request["sheet"]
    sheet = _first_with_data(workbook, (visible or names) if wanted is None else _named(wanted, names))
    answer: dict[str, object] = {
        "sheets": names,
        "sheet": sheet and sheet.name,
        "top": 1,
        "width": 0,
        "height": 0,
    }
    numbers, places, texts = array("d"), [], []
    if sheet and sheet.start:
        answer |= {"top": sheet.start[0] + 1, "width": sheet.width, "height": sheet.height}
        if sheet.width * sheet.height <= request["max_cells"]:
            for row in sheet.to_python(preserve_errors=True):
                for cell in row:
                    if isinstance(cell, float | int) and not isinstance(cell, bool):
                        numbers.append(cell)
                        continue
                    if cell != "":
                        places.append(len(numbers))
                        texts.append(_text(cell))
                    numbers.append(math.nan)
    for line in (answer, [places, texts]):
        sys.stdout.buffer.write(json.dumps(line).encode() + b"\n")
    sys.stdout.buffer.write(numbers)


def _named(wanted: str, names: list[str]) -> list[str]:
    alike = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
    return alike or [name for number, name in enumerate(names, start=1) if str(number) == wanted]


def _first_with_data(workbook: CalamineWorkbook, names: list[str]) -> CalamineSheet | None:
    best, most = None, -1
    for name in names:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        rows = sheet.to_python(nrows=_SAMPLE_ROWS // (1 + sheet.width // 50)) if sheet.start else []
        numbers = (cell for row in rows for cell in row if str(cell).lstrip(" +-<")[:1].isdigit())
        count = len(list(islice(numbers, _TABLE_NUMBERS)))
        if count > most:
            best, most = sheet, count
        if count == _TABLE_NUMBERS:
            break
    return best


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    # An error cell, such as #N/A, has its text in `value`.
    return str(getattr(cell, "value", cell))[:_LONGEST_TEXT].replace("\0", "")


if __name__ == "__main__":
    main()
