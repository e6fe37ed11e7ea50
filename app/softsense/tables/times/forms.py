"""The ways in which a time is written, and reading cells once the order of day, month and year is given."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from softsense.errors import Invalid
from softsense.tables.arrays import Floats, Mask, Times, matching
from softsense.tables.wording import quoted

Order = Literal["dmy", "mdy", "ymd"]
NO_TIME = np.datetime64("NaT", "us")

_MONTHS = {
    "jan": "jan(uary?|vier|v|eiro|uari)?|jän(ner)?|ene(ro)?|gen(naio)?|янв\\w*",
    "feb": "feb(ruary?|rero|braio|ruari|r)?|f[ée]v(rier|r|ereiro)?|фев\\w*",
    "mar": "mar(ch|s|zo|ço|ts)?|m[äa]rz|mär|mrz|mrt|maart|мар\\w*",
    "apr": "apr(ile?)?|avr(il)?|abr(il)?|апр\\w*",
    "may": "mayo?|maio?|mag(gio)?|mei|maj|ма[йя]",
    "jun": "jun(e|io?|ho)?|juin|giu(gno)?|июн\\w*",
    "jul": "jul(y|io?|ho)?|juil(let)?|lug(lio)?|июл\\w*",
    "aug": "aug(ust(us|i)?)?|ao[uû]t?|ago(sto)?|авг\\w*",
    "sep": "sep(t(ember|embre|iembre)?)?|set(tembre|embro)?|сен\\w*",
    "oct": "oct(ober|obre|ubre)?|okt(ober)?|ott(obre)?|out(ubro)?|окт\\w*",
    "nov": "nov(ember|embre|iembre|embro)?|ноя\\w*",
    "dec": "d[ée]c(ember|embre)?|dez(ember|embro)?|dic(i?embre)?|des(ember)?|дек\\w*",
}
ZONES = {
    name: (hours, region)
    for region, names in {
        "Europe/Berlin": {"CET": 1, "MEZ": 1, "CEST": 2, "MESZ": 2},
        "Europe/Athens": {"EET": 2, "EEST": 3},
        "Europe/Moscow": {"MSK": 3},
        "America/New_York": {"EST": -5, "EDT": -4},
        "America/Denver": {"MST": -7, "MDT": -6},
        "America/Los_Angeles": {"PST": -8, "PDT": -7},
        "Asia/Tokyo": {"JST": 9, "KST": 9},
        "Asia/Singapore": {"SGT": 8},
        "Australia/Sydney": {"AEST": 10, "AEDT": 11},
    }.items()
    for name, hours in names.items()
}
"""The abbreviations that mean one offset, and a zone that uses each. CST, IST and BST are left to `timezone`."""
_ANY_MONTH = "|".join(_MONTHS.values())
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|mo|di|mi|do|fr|sa|so|[a-z]+(?:tag|woch|di))\.?,? "
_YEAR = r"((1[89]|2[01])\d\d|\d\d)"
_HALF = r"[ap]\.? ?m\.?"

CLOCK = (
    rf"(?i:^\d\d?(:\d\d?(:\d\d?([.,:]\d+)?)?|\.\d\d\.\d\d| ?{_HALF}) ?({_HALF})? ?(z|utc|[+-]\d\d:?\d\d)?$)"
)
LIKE_A_DATE = (
    rf"(?i:^'?(\d\d?:[\d:.]+( {_HALF})?,? )?({_WEEKDAY})?("
    r"(1[89]|2[01])\d\d(-\d\d?-|/\d\d?/|\. ?\d\d?\. ?| ?[年년] ?\d\d? ?[月월] ?)\d\d?|"
    rf"\d\d?(-\d\d?-|/\d\d?/|\. ?\d\d?\. ?){_YEAR}|(19|20)\d{{6}}[t _-]\d\d:?\d\d(\d\d)?|"
    rf"(\d\d?(st|nd|rd|th)?|\d{{4}})(\.?[- /]?| de )({_ANY_MONTH})(\.?,?[- /]?| de ){_YEAR}|"
    rf"({_ANY_MONTH})\.?[- /]\d\d?(st|nd|rd|th)?(,? |[-/]){_YEAR}"
    r")($|[.日일 ,t:_-]([^\t;|,]{0,8}\d[:.\d][\w:. +\[\]/-]*(,\d+)?)?$|\s?[hz]?$|[ t]\d\d?:\d\d\S*$| \d\d? ?[ap]m$))"
)
"""Wider than what can be read, so that an unknown form is refused instead of passing for text."""
OPEN_ORDER = r"(^|[^\d:./-])\d\d?(-\d\d?-|/\d\d?/|\. ?\d\d?\. ?)\d\d"
"""A date that does not show by its form where the day and the month are."""

_NAME = "|".join(_MONTHS)
_GAP = r"(?:[-/.,年月년월] ?| |(?<=[a-z])|(?=[a-z]))"
_FORM = re.compile(
    rf"(?:(?P<packed>\d{{8}})|(?P<first>\d{{4}}|\d\d?|{_NAME}){_GAP}(?P<middle>\d\d?|{_NAME}){_GAP}"
    r"(?P<last>\d{4}|\d\d?)[.日일]?)"
    r"(?:(?:[T_:-]|,? | - |(?<=\d{8})|(?<=日))"
    r"(?:(?P<hour>\d\d?)(?P<mark>[:.h-])(?P<minute>\d\d?)(?:(?P=mark)(?P<second>\d\d?))?|(?P<digits>\d{4}|\d{6}))"
    r"(?P<fraction>\.\d{1,9})?(?: ?(?P<half>[AP]M))?"
    r"(?: ?(?:(?P<utc>Z|UTC|GMT)|(?P<offset>[+-]\d\d(?::?\d\d)?)))?)?",
    re.IGNORECASE | re.ASCII,
)
_CODES = {
    **{"packed": "%Y%m%d", "minute": "%M", "second": "%S"},
    **{"fraction": "%.f", "half": "%p", "offset": "%#z"},
}
_REWRITES = (
    (r"\s+", " "),
    (rf"^'|^{_WEEKDAY}| ?\[[\w/+-]+\]$| uhr$| \u0433\.", ""),
    (r"(\d)(?:st|nd|rd|th)\b", "$1"),
    (" de ", " "),
    (r"([ap])\.? ?m\.?( |$)", "${1}m$2"),
    (r"(?:上午|午前|오전) ?([\d:.]+)", "$1 am"),
    (r"(?:下午|午後|오후) ?([\d:.]+)", "$1 pm"),
    (r" (\d\d?) ?([ap]m)$", " $1:00 $2"),
    (r"^(\d\d?:[\d:.]+(?: [ap]m)?),? (.+)", "$2 $1"),
    (r"^(\p{L}+ \d\d?) (\d\d:.+) (\d{4})$", "$1 $3 $2"),
    (r"([ t]\d\d?:\d\d:\d\d)[,:](\d+)", "$1.$2"),
    (r"(?:utc|gmt) ?([+-])(\d)$", "${1}0$2"),
    (r"(?:utc|gmt) ?([+-])", "$1"),
    *((rf" {name.lower()}$", f" {hours:+03}") for name, (hours, _) in ZONES.items()),
    (r" [a-z]{1,3}[sd]t$", ""),
    *(
        (rf"(?<a>^|\P{{L}})(?:{names})\.?(?<b>\P{{L}})", f"${{a}}{month}${{b}}")
        for month, names in _MONTHS.items()
    ),
    (r"^(\d{4}-\d\d)$", "$1-01"),
)
_END_OF_DAY = r"([ t])24([:.]00([:.]00)?)$"
_MOST_FORMS = 40
# Outside these lie placeholders such as 0001-01-01, and two-digit years taken for whole ones.
_EARLIEST, _LATEST = np.datetime64("1900-01-02", "us"), np.datetime64("2200", "us")

# For each count: its start, the microseconds in one, and whether it counts on the local clock.
_EXCEL_START, _EPOCH = np.datetime64("1899-12-30", "us"), np.datetime64("1970", "us")
COUNTS = {
    "excel": (_EXCEL_START, 86_400e6, True),
    "epoch_s": (_EPOCH, 1e6, False),
    "epoch_ms": (_EPOCH, 1e3, False),
    "epoch_us": (_EPOCH, 1.0, False),
    "epoch_ns": (_EPOCH, 1e-3, False),
    "wincc": (_EXCEL_START, 86_400.0, True),
}


@dataclass(frozen=True)
class Stamps:
    """Times as far as they could be read: NaT if not, on the local clock where `local`, else in UTC."""

    times: Times
    local: Mask

    @property
    def read(self) -> Mask:
        return ~np.isnat(self.times)


def read_written(cells: pl.Series, order: Order) -> Stamps:
    """Take the form of the first unread cell and read all that share it, until none is left."""
    stamps = Stamps(np.full(len(cells), NO_TIME), np.ones(len(cells), np.bool_))
    rows, cells = cells.is_not_null().arg_true().to_numpy(), cells.drop_nulls()
    late = rows[:0]
    for attempt in range(_MOST_FORMS):
        if not len(cells):
            break
        unread = np.ones(len(cells), np.bool_)
        if form := _FORM.fullmatch(cells[0]):
            times = _parse(cells, _pattern(form, order))
            if form["digits"]:
                # polars takes the digits that it finds, so %H%M would read 130 as 13:00.
                times[(cells.str.len_bytes() != len(cells[0].encode())).to_numpy()] = NO_TIME
            unread = np.isnat(times)
            stamps.times[rows] = times
            stamps.local[rows] = not (form["utc"] or form["offset"])
        # Most files have one plain form, so only what is left after it pays for rewriting.
        if attempt == 0:
            rows, cells = rows[unread], _rewritten(cells.filter(unread))
            late = rows[matching(cells, _END_OF_DAY)]
            cells = cells.str.replace(_END_OF_DAY, "${1}00$2")
            unread = matching(cells, r"\d.*\d.*\d.*\d")
        elif unread[0]:
            shapes = cells.str.replace_all(r"\d", "0")
            unread &= (shapes != shapes[0]).to_numpy()
        rows, cells = rows[unread], cells.filter(unread)
    stamps.times[late] += np.timedelta64(1, "D")
    return stamps


def read_with_pattern(cells: pl.Series, pattern: str) -> Stamps:
    try:
        # To polars, the %f that Python users write counts nanoseconds.
        times = _parse(cells, pattern.replace(".%f", "%.f"), strict=True)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise Invalid(
            f"{quoted(pattern)} is not a pattern for a time. Set `time_format` to one like %d.%m.%Y %H:%M."
        ) from None
    return Stamps(times, np.full(len(cells), not re.search(r"%[:#]*z|%[s+]", pattern)))


def read_counted(numbers: Floats, count: str) -> Stamps:
    start, microseconds, local = COUNTS[count]
    usable = (numbers > 0) & (numbers < (_LATEST - start).astype(np.int64) / microseconds)
    exact = np.where(usable, numbers, 0) * microseconds
    # A day's fraction is cut to a few digits, so it means the nearest second unless that merges times.
    step = 1e3
    if local and len(np.unique(np.round(exact / 1e6))) == len(np.unique(np.round(exact / 1e3))):
        step = 1e6
    times = start + (np.round(exact / step).astype(np.int64) * int(step)).astype("m8[us]")
    return Stamps(np.where(usable & (times >= _EARLIEST), times, NO_TIME), np.full(len(numbers), local))


def _rewritten(cells: pl.Series) -> pl.Series:
    if not len(cells):
        return cells
    text = pl.first().str.normalize("NFKC").str.to_lowercase()
    for pattern, replacement in _REWRITES:
        text = text.str.replace_all(pattern, replacement)
    different = cells.unique()
    return cells.replace_strict(different, different.to_frame().select(text).to_series())


def _parse(cells: pl.Series, pattern: str, strict: bool = False) -> Times:
    """`strict` lets a faulty pattern raise. A cell that does not fit is NaT either way."""
    try:
        parsed = cells.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    except pl.exceptions.PolarsError:
        if strict:
            raise
        return np.full(len(cells), NO_TIME)
    times = parsed.to_numpy(writable=True)
    times[(times < _EARLIEST) | (times >= _LATEST)] = NO_TIME
    return times


def _pattern(form: re.Match[str], order: Order) -> str:
    """The cell, with each of its parts replaced by that part's code."""
    codes = _CODES | {"hour": "%I" if form["half"] else "%H"}
    codes["digits"] = "%H%M%S"[: len(form["digits"] or "")]
    if not form["packed"]:
        parts = {name: form[name] for name in ("first", "middle", "last")}
        if len(parts["first"]) == 4 or (order == "ymd" and len(parts["last"]) < 4):
            order = "ymd"
        elif parts["first"].isalpha():
            order = "mdy"
        elif parts["middle"].isalpha() or order == "ymd":
            order = "dmy"
        for (name, text), letter in zip(parts.items(), order, strict=True):
            codes[name] = "%b" if text.isalpha() else "%Y" if len(text) == 4 else f"%{letter}"
    pattern = form.string
    for name in sorted((name for name in codes if form[name]), key=form.start, reverse=True):
        pattern = pattern[: form.start(name)] + codes[name] + pattern[form.end(name) :]
    return pattern
