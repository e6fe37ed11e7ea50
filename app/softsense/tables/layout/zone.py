"""What a file says of its own time zone: over or after its times, in a column, or in a title."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from zoneinfo import ZoneInfo

import numpy as np

from softsense.errors import Invalid
from softsense.tables.arrays import Mask, Times, distinct
from softsense.tables.layout.body import Body
from softsense.tables.layout.header import Header
from softsense.tables.table import Note
from softsense.tables.times.forms import ZONES, Stamps
from softsense.tables.times.sources import Source
from softsense.tables.times.zones import Instants, in_utc, is_timezone, to_utc
from softsense.tables.vocabulary import TIME_WORD, Role, role_of
from softsense.tables.wording import listed, quoted

_REGION = r"(?:Africa|America|Asia|Atlantic|Australia|Canada|Etc|Europe|Indian|Pacific|US)/[\w/+-]+"
_SHORT = rf"(?:{'|'.join(ZONES)}|[ECMP]T|(?:C|A[KCW]?|NZ|SA)[SD]T|[BGI]ST|WES?T)"
_OFFSET = r"(?P<sign>[+-]) ?(?P<hours>0?\d|1[0-4])(?::?(?P<minutes>[0-5]\d))?(?::00)?(?!\.?\d)"
_UTC = rf"(?i:(?<![a-z])(?:utc|gmt)(?![a-z]) ?(?:{_OFFSET})?)"
_NAME = re.compile(rf"{_REGION}|{_UTC}|\b{_SHORT}\b")
# A tag's name may stand over its times, so three letters must be set apart: MST_FLOW names no zone.
_IN_HEADER = re.compile(
    rf"(?P<long>{_REGION}|\(?{_UTC}.*)|"
    rf"(?:^|[\[(]|(?i:{TIME_WORD.pattern})[ _,]+)(?P<short>{_SHORT}(?:/{_SHORT})?)[\])]?$"
)
_AFTER_TIME = re.compile(rf"\d ?(?:[AP]M )?({_SHORT})\b|({_REGION})")
_IN_TITLE = re.compile(
    r"(?i:\b(?:time ?zone|zeitzone|fuseau horaire|zona horaria)\b[\s:=]*)(.+)|"
    rf"(?i:\btime(?:s|stamps?)? (?:are |is )?(?:\w+ )?in )((?:{_NAME.pattern}).*)"
)
_LIKE_WINDOWS = re.compile(r"(?i)(standard|daylight|summer) time|^\((utc|gmt)[+-][\d:]+\) ?\w")
_MOST_NAMES = 10


Named = tuple[str, Mask | bool]
"""A zone's name, and the rows that it is for."""


def clocks_of(
    sources: Sequence[Source],
    stamps: Sequence[Stamps],
    header: Header,
    body: Body,
    timezone: str,
    notes: list[Note],
) -> list[Instants]:
    """Each source's times in UTC. The name that stands nearest to a time counts, and `timezone` if there is none."""
    shared = [*_in_columns(header, body), *_in_titles(header)]
    return [
        in_utc(each, _settle(each, [*_with_times(source, each, header, body), *shared], timezone, notes))
        for source, each in zip(sources, stamps, strict=True)
    ]


def _settle(stamps: Stamps, names: Sequence[Named], timezone: str, notes: list[Note]) -> str:
    """The zone of the times that stay local. Those that the file gives an offset are moved to UTC in place."""
    left, zones = stamps.local & stamps.read, set()
    for name, named_rows in names:
        if not (rows := left & named_rows).any():
            continue
        left &= ~rows
        zone = _meaning(name, stamps.times[rows], timezone)
        if isinstance(zone, str):
            zones.add(zone)
        else:
            stamps.times[rows] -= np.timedelta64(zone.utcoffset(None))
            stamps.local[rows] = False
        note = Note(
            "time_zone", None, f"The file names the zone {quoted(name)}, so its times were read in {zone}."
        )
        if str(zone) != timezone and note not in notes:
            notes.append(note)
    if len(zones) > 1:
        raise Invalid(
            f"The file names the zones {listed(sorted(zones))}. Export all times in one, or with offsets."
        )
    return zones.pop() if zones else timezone


def _with_times(source: Source, stamps: Stamps, header: Header, body: Body) -> Iterator[Named]:
    first = int((stamps.local & stamps.read).argmax())
    for column in source.columns:
        if found := _AFTER_TIME.search(body.texts[column][first] or ""):
            yield found[1] or found[2], True
        for cell in (cell for row in header.rows for cell in row.cells[column : column + 1]):
            if found := _IN_HEADER.search(cell[-100:]):
                yield found["long"] or found["short"], True


def _in_columns(header: Header, body: Body) -> Iterator[Named]:
    column = next((column for column, label in enumerate(header.labels) if role_of(label) == Role.ZONE), None)
    if column is None:
        return
    names, codes = distinct(body.texts[column])
    for code, name in enumerate(names if len(names) <= _MOST_NAMES else ()):
        # `TZ` over plain numbers is a tag.
        if name and (len(header.labels[column]) > 2 or re.search(r"[^\d.,-]", name)):
            yield f"+{name}" if name[0].isdigit() else name[:100], codes == code


def _in_titles(header: Header) -> Iterator[Named]:
    # A line such as `Time zone, UTC` may have passed for one of the header's rows.
    settings = [row for row in header.rows[:-1] if sum(map(bool, row.cells)) <= 2]
    for row in (*header.titles, *settings):
        if found := _IN_TITLE.search(" ".join(filter(None, row.cells))[:300]):
            yield found[1] or found[2], True
            return


def _meaning(name: str, times: Times, timezone: str) -> str | dt.timezone:
    """A zone, or a fixed offset. `timezone` settles a name that has several meanings, if it is one of them."""
    found = _NAME.search(name) or re.fullmatch(rf"Z|{_OFFSET}", name)
    word = found[0] if found else ""
    seasons = [dt.datetime(times[0].item().year, month, 1, tzinfo=ZoneInfo(timezone)) for month in (1, 7)]
    fits = timezone != "UTC" or bool(re.match("(?i)local|lokal|server|site|plant", name))
    if re.fullmatch(_REGION, word):
        if is_timezone(word):
            return word
    elif re.fullmatch(_SHORT, word):
        fits = any(_goes_by(season, word) for season in seasons)
        if word in ZONES and not fits and not timezone.startswith("Etc/"):
            # CET is used for the winter's offset alone, and also for a clock that changes.
            fixed, region = ZONES[word]
            if (to_utc(times, region, "null") == times - np.timedelta64(fixed, "h")).all():
                return dt.timezone(dt.timedelta(hours=fixed))
    elif found:
        sign, hours, minutes = found.groups("0")
        offset = dt.timedelta(minutes=int(f"{sign}{int(hours) * 60 + int(minutes)}"))
        if not _LIKE_WINDOWS.search(name):
            return dt.timezone(offset)
        # Windows names a zone by its winter offset, all year.
        fits = fits and any(season.utcoffset() == offset for season in seasons)
    if fits or timezone.startswith("Etc/"):
        return timezone
    raise Invalid(
        f"The file names the zone {quoted(name)}, which has several meanings, and {timezone} is not one of them. "
        "Set `timezone` to the plant's, such as Europe/Berlin, or for a clock that never changes to a fixed one, "
        "such as Etc/GMT-1 for UTC+1."
    )


def _goes_by(season: dt.datetime, word: str) -> bool:
    """Also by the short form for both seasons, such as ET, or by the same name in another language."""
    own = season.tzname() or ""
    return word in (own, re.sub("^([ECMP])[SD]T$", r"\1T", own)) or (
        word in ZONES and ZONES[word] == ZONES.get(own)
    )
