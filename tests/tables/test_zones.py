"""Files that name their own time zone."""

import pytest

from softsense.errors import Invalid
from tests.tables.reading import clock, notes, read

WINTER, SUMMER = "2025-01-14 12:00", "2025-07-14 12:00"


@pytest.mark.parametrize(
    ("file", "options", "utc"),
    [
        (f"Time (Europe/Oslo),a\n{SUMMER},1", {}, "10:00"),
        (f"Time (Europe/Oslo),a\n{SUMMER},1", {"timezone": "Asia/Tokyo"}, "10:00"),
        (f"Time (CET),a\n{WINTER},1", {}, "11:00"),
        (f"Time (CET),a\n{SUMMER},1", {"timezone": "Europe/Oslo"}, "10:00"),
        (f"Time (CET),a\n{SUMMER},1", {"timezone": "Etc/GMT-1"}, "11:00"),
        (f"Zeit MEZ/MESZ,a\n{SUMMER},1", {"timezone": "Europe/Vienna"}, "10:00"),
        (f"TIME_JST,a\n{SUMMER},1", {"timezone": "Europe/Oslo"}, "03:00"),
        (f"Time,a\n{SUMMER} CDT,1", {"timezone": "America/Chicago"}, "17:00"),
        (f"Time,TI1\nUTC,kPa\n{SUMMER},1", {"timezone": "Europe/Oslo"}, "12:00"),
        ("Date,Time (UTC),a\n2025-07-14,12:00,1", {"timezone": "Europe/Oslo"}, "12:00"),
        (f"Time (UTC),a\n{SUMMER},1", {"timezone": "Europe/Oslo", "time_format": "%F %R"}, "12:00"),
        (f"Time zone:,America/Chicago\nTime,a\n{SUMMER},1", {}, "17:00"),
        (f"# All times are in UTC+5:30\nTime,a\n{SUMMER},1", {}, "06:30"),
        (f"Time zone: (UTC+01:00) Amsterdam\nTime,a\n{SUMMER},1", {"timezone": "Europe/Oslo"}, "10:00"),
        (f"Time zone: local\nTime,a\n{SUMMER},1", {}, "12:00"),
        (f"MST_FLOW,,B1,\n{SUMMER},1,{SUMMER},2", {}, "12:00"),
        (f"Time,TZ\n{SUMMER},-5\n", {}, "12:00"),
    ],
)
def test_times_are_read_in_the_zone_that_the_file_names(file, options, utc):
    assert clock(read(file, **options).times) == [utc]


@pytest.mark.parametrize(
    ("header", "winter", "summer"),
    [("Time Zone", "-05:00", "-04:00"), ("tz_cd", "EST", "EDT"), ("UTC offset", "-5", "-4")],
)
def test_a_column_gives_each_row_its_zone(header, winter, summer):
    table = read(f"Time,{header},a\n{WINTER},{winter},1\n{SUMMER},{summer},2\n")
    assert clock(table.times) == ["17:00", "16:00"]
    assert "read in UTC-04:00" in notes(table)["time_zone", None]


@pytest.mark.parametrize(
    ("file", "timezone"),
    [
        (f"Time (CET),a\n{SUMMER},1", None),
        (f"Time,a\n{WINTER} CST,1", "Europe/Oslo"),
        (f"Time zone: GMT Standard Time\nTime,a\n{SUMMER},1", None),
        (f"Time zone: (UTC+01:00) Amsterdam\nTime,a\n{SUMMER},1", "Asia/Tokyo"),
        (f"Time,Time Zone,a\n{WINTER},Europe/Oslo,1\n{SUMMER},Asia/Tokyo,1", None),
    ],
)
def test_a_name_with_several_meanings_is_refused(file, timezone):
    with pytest.raises(Invalid, match="names the zone"):
        read(file, timezone=timezone)
