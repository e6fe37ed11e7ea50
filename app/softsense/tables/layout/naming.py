"""Header rows -> each column's name, unit and description. The rows may come in any order."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from softsense.tables.formats.grid import Row
from softsense.tables.names import distinct_names
from softsense.tables.table import Note
from softsense.tables.vocabulary import TIME_ROLES, VALUE_ROLES, Role, is_tag_like, is_unit, role_of

_BRACKETED = re.compile(r"\[(.+)\]|\((.+)\)")
_UNIT_IN_NAME = re.compile(r".+?(?:\[([^\[\]]+)\]|[(（]([^()]+)[)）]|[,，] ?([^,，]+))")  # noqa: RUF001
_NUMBER = re.compile(r"[+-]?[\d.,]+")


@dataclass(frozen=True)
class Heading:
    name: str
    label: str
    """The cell that says what kind of column it is, such as `Value` under a tag. Empty if it has no header."""
    unit: str | None
    description: str | None
    renaming: Note | None


def name_columns(
    rows: Sequence[Row], width: int, used: Sequence[int], names_line: int | None, notes: list[Note]
) -> tuple[list[Heading], list[Row]]:
    """Also gives the rows that were of use. `used` are the columns that hold values."""
    blank = Row(0, [""] * width)
    rows = [
        Row(row.line, [" ".join(cell.split()) for cell in row.cells] + blank.cells[len(row.cells) :])
        for row in rows
    ]
    names = next((row for row in rows if row.line == names_line), None)
    names = names or max(reversed(rows), key=lambda row: _fitness(row, used, len(rows) > 1), default=blank)
    if not names_line and len(used) > 2 and sum(map(bool, names.cells)) == 1:
        rows, names = [], blank
    others = [row for row in rows if row is not names]
    units = max(others, key=lambda row: _unit_share(row, used), default=blank)
    units = units if _unit_share(units, used) > 0.3 else blank
    others = [row for row in others if row is not units and _share(row, used, _NUMBER.fullmatch) <= 0.5]
    upper = next((row for row in reversed(others) if row.line < names.line), blank)
    lower = next((row for row in others if row.line > names.line), blank)
    described = [row for row in others if _label(row, used) == Role.DESCRIPTION] or [
        row for row in others if _coverage(row, used) > 0.5 and _share(row, used, role_of) <= 0.5
    ]
    descriptions = described[0] if described else blank

    given, labels = _given_names(names.cells, upper.cells, lower.cells, used)
    for column, label in enumerate(labels):
        timely = (row.cells[column] for row in rows if role_of(row.cells[column]) in TIME_ROLES)
        if not label or (len(rows) > 1 and column in used[:1]):
            labels[column] = next(timely, label)
            given[column] = labels[column] if not label or role_of(label) else given[column]
    distinct, renamings = distinct_names(given)
    renamed = {note.column: note for note in renamings if rows}
    headings = [
        Heading(
            name,
            label,
            _unit(unit, name),
            description if description not in name else None,
            renamed.get(name),
        )
        for name, label, unit, description in zip(
            distinct, labels, units.cells, descriptions.cells, strict=True
        )
    ]
    kept = [
        row for row in rows if any(row is chosen for chosen in (names, units, upper, lower, descriptions))
    ]
    if len(kept) > 1:
        parts = {"names": names, "units": units, "descriptions": descriptions}
        found = ", ".join(f"{part} on line {row.line}" for part, row in parts.items() if row.line)
        message = f"The header has {len(kept)} rows: {found}. `header_row` and `data_row` overrule this."
        notes.append(Note("header_rows", None, message))
    return headings, kept


def _given_names(
    names: list[str], upper: list[str], lower: list[str], used: Sequence[int]
) -> tuple[list[str], list[str]]:
    """A merged cell holds its text in the first of its columns. It is a group, and the row below has the names."""
    own, groups = list(names), _spread(upper, names)
    spread = _spread(names, lower)
    for column, below in enumerate(lower):
        merged = not names[column] or (names[column + 1 : column + 2] == [""] and bool(lower[column + 1]))
        repeated = (
            bool(names[column])
            and names[column] in names[max(column - 1, 0) : column] + names[column + 1 : column + 2]
        )
        if below and (merged or repeated or role_of(below) in VALUE_ROLES):
            own[column], groups[column] = below, spread[column]
    counts = Counter(own)
    given = list(own)
    for column, (name, group) in enumerate(zip(own, groups, strict=True)):
        if group and role_of(name) in VALUE_ROLES and (counts[name] > 1 or len(used) <= 3):
            given[column] = group
        elif group and counts[name] > 1:
            given[column] = f"{group} {name}".strip()
    return given, own


def _spread(cells: list[str], under: list[str]) -> list[str]:
    spread = list(cells)
    for column in range(1, len(cells)):
        if not cells[column] and under[column]:
            spread[column] = spread[column - 1]
    return spread


def _fitness(row: Row, used: Sequence[int], several: bool) -> tuple[float, ...]:
    """How well a row would serve as the names."""
    cells = [row.cells[column] for column in used if row.cells[column]]
    label = _label(row, used) if several else None
    return (
        _share(row, used, _NUMBER.fullmatch) <= 0.5,
        _unit_share(row, used) <= 0.5,
        _coverage(row, used) > 0.5,
        len(used) > 2 and len({role_of(cell) for cell in cells} - {None}) > 2,
        (label in (Role.TAG, Role.NAME)) - (label in (Role.DESCRIPTION, Role.REMARK)),
        _share(row, used, is_tag_like) > 0.5,
        len(set(cells[1:])),
        -sum(cell.count(" ") for cell in cells),
        -sum(map(len, cells)),
    )


def _label(row: Row, used: Sequence[int]) -> Role | None:
    """Some exports say in the first column what each header row is."""
    return role_of(row.cells[used[0]]) if used else None


def _coverage(row: Row, used: Sequence[int]) -> float:
    columns = used[1:] or used
    return sum(bool(row.cells[column]) for column in columns) / max(len(columns), 1)


def _share(row: Row, used: Sequence[int], test: Callable[[str], object]) -> float:
    """Among the filled cells, but for the first column, which is often the time's."""
    cells = [row.cells[column] for column in used[1:] or used if row.cells[column]]
    return sum(bool(test(cell)) for cell in cells) / max(len(cells), 1)


def _unit_share(row: Row, used: Sequence[int]) -> float:
    if (
        _label(row, used) == Role.UNIT
        and _share(row, used, role_of) == 0
        and _share(row, used, is_tag_like) < 0.5
    ):
        return 1.0
    return _share(row, used, lambda cell: is_unit(cell) or _BRACKETED.fullmatch(cell))


def _unit(cell: str, name: str) -> str | None:
    if found := _BRACKETED.fullmatch(cell):
        return found[1] or found[2]
    if not cell and (found := _UNIT_IN_NAME.fullmatch(name[-100:])):
        inside = found[1] or found[2] or found[3]
        return inside if is_unit(inside) else None
    return cell if cell not in ("", "-") else None
