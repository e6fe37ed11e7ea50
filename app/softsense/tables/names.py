"""Column names: making a header's distinct, and finding the one that a user means."""

import difflib
from collections.abc import Sequence

from softsense.errors import Invalid
from softsense.tables.table import Note
from softsense.tables.wording import quoted

_COMPARED_CHARACTERS = 60
_SHORTLIST = 50


def find_name(wanted: str, names: Sequence[str], role: str, among: str = "a column") -> str:
    """The exact name, or else the only one that differs in case or padding. `role` is for the refusal."""
    if wanted in names:
        return wanted
    alike = names_like(wanted, names)
    if len(alike) == 1:
        return alike[0]
    nearest = ", ".join(map(quoted, alike[:5] or _nearest(folded(wanted), names)))
    offer = f"The nearest names are {nearest}." if names else "There are no columns to choose from."
    raise Invalid(f"The {role} {quoted(wanted)} is not {among}. {offer}")


def column_named(names: Sequence[str], wanted: str, role: str) -> int:
    return names.index(find_name(wanted, names, role))


def names_like(wanted: str, names: Sequence[str]) -> list[str]:
    """The names that equal this one but for case and padding."""
    key = folded(wanted)
    return [name for name in names if folded(name) == key]


def distinct_names(header: Sequence[str]) -> tuple[list[str], list[Note]]:
    """A name for every column. A made-up name never takes one that the file uses."""
    given = [" ".join(cell.strip().splitlines()) for cell in header]
    in_file = set(given)
    suffixes: dict[str, int] = {}
    names: dict[str, None] = {}
    notes = []
    for position, own in enumerate(given, start=1):
        name = stem = own or f"column_{position}"
        while name in names or (name != own and name in in_file):
            suffixes[stem] = suffixes.get(stem, 1) + 1
            name = f"{stem}_{suffixes[stem]}"
        names[name] = None
        if name != own:
            why = f"repeats the name {quoted(own)}" if own else "has no name"
            notes.append(Note("renamed_column", name, f"Column {position} {why}, so it is {quoted(name)}."))
    return list(names), notes


def folded(name: str) -> str:
    return name.strip().casefold()


def _nearest(key: str, names: Sequence[str]) -> list[str]:
    matcher = difflib.SequenceMatcher(b=key[:_COMPARED_CHARACTERS])

    def against(name: str) -> difflib.SequenceMatcher[str]:
        matcher.set_seq1(folded(name)[:_COMPARED_CHARACTERS])
        return matcher

    # The full comparison is up to cubic in the length, so a cheap bound picks who gets it.
    shortlist = sorted(names, key=lambda name: -against(name).quick_ratio())[:_SHORTLIST]
    return sorted(shortlist, key=lambda name: -against(name).ratio())[:3]
