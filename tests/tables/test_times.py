"""Every way to write a time, and what order and daylight saving do to rows."""

import numpy as np
import pytest

from softsense.errors import Invalid
from tests.tables.reading import clock, codes, notes, read, values


def timed(*times, header="when"):
    return f"{header};a\n" + "".join(f"{time};{place}\n" for place, time in enumerate(times))


@pytest.mark.parametrize(
    "cell",
    [
        "2025-03-14T17:06",
        "2025/3/14 17:06:00.000",
        "2025-03-14T17:06:00Z",
        "2025-03-14 13:36:00-0330",
        "2025-03-14 18:06:00 +01:00",
        "2025-03-14T18:06:00+01:00[Europe/Oslo]",
        "2025-03-14 17:06:00,000",
        "2025-03-14 17:06:00.0000000",
        "14.03.2025 17:06",
        "14.03.25 17.06.00",
        "14-03-2025 17:06:00:000",
        "3/14/2025 5:06:00 PM",
        "3/14/25 5:06pm",
        "14/03/2025, 5:06 p. m.",
        "17:06 14/03/2025",
        "14-Mar-25 17:06:00",
        "14-MAR-25 17:06:00.0",
        "14MAR2025:17:06:00",
        "14. März 2025 17:06",
        "14 mars 2025 17:06",
        "14 de marzo de 2025 17:06",
        "March 14th, 2025 5:06 PM",
        "Friday, March 14, 2025 5:06:00 PM",
        "Fri Mar 14 18:06:00 CET 2025",
        "Fri, 14 Mar 2025 17:06:00 GMT",
        "2025年3月14日 17:06",
        "2025/3/14 下午 5:06:00",
        "20250314T170600",
        "20250314 17:06",
    ],
)
def test_one_moment_however_it_is_written(cell):
    table = read(timed(cell))
    assert values(table) == {"a": [0]}
    assert table.times.dtype == "datetime64[us]"
    assert (table.times[0], table.time_column) == (np.datetime64("2025-03-14T17:06"), "when")


@pytest.mark.parametrize(
    ("header", "cell", "options", "utc"),
    [
        ("t", "2025-03-04T05:06:07.25Z", {"timezone": "Asia/Tokyo"}, "2025-03-04T05:06:07.25"),
        ("t", "2025-07-04 05:06", {"timezone": "Europe/Berlin"}, "2025-07-04T03:06"),
        ("Time (UTC)", "2025-07-04 05:06", {"timezone": "Europe/Berlin"}, "2025-07-04T05:06"),
        ("Date Time, GMT-05:00", "2025-07-04 05:06", {}, "2025-07-04T10:06"),
        ("t", "3/13/2025 12:06:00 AM", {}, "2025-03-13T00:06"),
        ("t", "2025-03-13 24:00", {}, "2025-03-14"),
        ("t", "04/03/25", {"day_first": True}, "2025-03-04"),
        ("t", "04/03/2025", {"day_first": False}, "2025-04-03"),
        ("t", "25-03-04", {"year_first": True}, "2025-03-04"),
        ("t", "2025d063", {"time_format": "%Yd%j"}, "2025-03-04"),
        ("t", "2025-03-04 05:06:07.25", {"time_format": "%F %T.%f"}, "2025-03-04T05:06:07.25"),
        ("Date", "20000821", {}, "2000-08-21"),
        ("Date", "45730", {}, "2025-03-14"),
        ("Zeit", "45730,04167", {"timezone": "Europe/Berlin"}, "2025-03-14"),
        ("timestamp", "1741971960", {"timezone": "Asia/Tokyo"}, "2025-03-14T17:06"),
        ("t_stamp", "1741971960250", {}, "2025-03-14T17:06:00.25"),
        ("x", "45730.5", {"time_column": "x"}, "2025-03-14T12:00"),
        ("x", "86400", {"time_format": "epoch_s"}, "1970-01-02"),
        ("Date;Time", "14/03/2025;18.00.00", {}, "2025-03-14T18:00"),
        ("Time;Date", "6:00 PM;2025-03-14 00:00:00", {}, "2025-03-14T18:00"),
        ("Date;Time", "45730;18:00", {}, "2025-03-14T18:00"),
        ("Date;Time;Millitm", "2025-03-14;18:00:00;250", {}, "2025-03-14T18:00:00.25"),
        ("Date;Hour", "2025-03-14;18", {}, "2025-03-14T18:00"),
        ("Date;Hour Ending", "2025-03-14;24", {}, "2025-03-15T00:00"),
        ("year;month;day;hour", "2025;3;14;18", {}, "2025-03-14T18:00"),
        ("Date;x", "2025-03-14;18h30", {"clock_column": "x"}, "2025-03-14T18:30"),
    ],
)
def test_times_come_out_in_utc(header, cell, options, utc):
    table = read(timed(cell, header=header), **options)
    assert (values(table), table.times[0]) == ({"a": [0]}, np.datetime64(utc))


@pytest.mark.parametrize("cells", [("0,25", "0,75"), ("6", "18"), ("600", "1800"), ("06.00", "18.00")])
def test_a_time_of_day_may_be_a_number(cells):
    assert clock(read(timed(*(f"2025-03-14;{cell}" for cell in cells), header="Date;Time")).times) == [
        "06:00",
        "18:00",
    ]


def test_a_date_may_be_printed_once_a_day():
    assert clock(read(timed("2025-03-14;06:00", ";07:00", header="Date;Time")).times) == ["06:00", "07:00"]


@pytest.mark.parametrize(
    "numbers",
    [(20250130, 20250131, 20250201), (1741971960, 1741972020, 1741972080), (45730.25, 45730.5, 45730.75)],
)
def test_numbers_that_tick_like_a_clock_are_times_under_any_header(numbers):
    text = timed(*numbers, header="x")
    assert list(values(read(text))) == ["a"]
    assert values(read(text, time_format="none"))["x"] == list(numbers)


@pytest.mark.parametrize(
    ("header", "numbers"),
    [
        ("FQ101", (45730.21, 45733.97, 45741.02)),
        ("row", (45730, 45731, 45732)),
        ("Run time", (45730, 45731, 45732)),
        ("Time (s)", (45730, 45790, 45850)),
        ("time", (0, 60, 120)),
        ("id", (1741971960, 1741971961, 1741971962)),
    ],
)
def test_counters_and_durations_are_not_times(header, numbers):
    assert read(timed(*numbers, header=header)).times is None


@pytest.mark.parametrize(
    "text",
    [
        timed("01/02/2025", "13/02/2025"),
        timed("01/02/2025;13/02/2025", header="Sampled;Reported"),
        timed("01/02/2025;45689", header="Date;Timestamp"),
    ],
)
def test_any_evidence_in_the_file_settles_day_against_month(text):
    assert read(text).times[0] == np.datetime64("2025-02-01")


def test_dates_that_a_spreadsheet_half_converted_are_put_back():
    table = read(timed("2025-11-02", "2025-12-02", "13/02/2025", "14/02/2025"))
    assert [str(time)[5:10] for time in table.times] == ["02-11", "02-12", "02-13", "02-14"]
    assert "swapped_dates" in codes(table)


def test_the_sample_time_wins_and_can_be_overruled():
    text = timed("2025-01-02;2025-01-01", header="Result date;Sampled")
    assert read(text).time_column == "Sampled"
    assert read(text, time_column="result date").times[0] == np.datetime64("2025-01-02")


def test_rows_are_sorted_and_copies_dropped():
    table = read("t,a\n2025-01-02,1\n2025-01-01 09:00,2\n2025-01-02T01:00+01:00,1\n")
    assert values(table) == {"a": [2, 1]}
    assert codes(table) == {"reordered", "repeated_rows"}


@pytest.mark.parametrize(("choice", "kept"), [(None, [0, 2, 3]), ("first", [0, 1, 3]), ("all", [0, 1, 2, 3])])
def test_a_rarely_repeated_time_keeps_its_last_row(choice, kept):
    table = read(timed(*(f"2025-01-01 0{hour}:00" for hour in (1, 2, 2, 3))), repeated_times=choice)
    assert values(table) == {"a": kept}
    assert "1 row sharing a time with another, such as line 4" in notes(table)["repeated_times", None]


def test_commonly_repeated_dates_keep_every_row():
    assert values(read(timed(*["2025-01-02"] * 2, *["2025-01-01"] * 2))) == {"a": [2, 3, 0, 1]}


@pytest.mark.parametrize(
    "local", [("01:00", "02:00", "02:00", "03:00"), ("01:30", "02:00", "02:30", "02:00", "02:30", "03:00")]
)
@pytest.mark.parametrize("step", [1, -1], ids=["oldest first", "newest first"])
def test_the_repeated_hour_is_resolved_by_file_order(local, step):
    table = read(timed(*(f"2025-10-26 {time}" for time in local[::step])), timezone="Europe/Berlin")
    assert values(table)["a"] == list(range(len(local)))[::step]
    assert len(set(np.diff(table.times))) == 1


def test_a_time_in_the_skipped_hour_is_kept_and_noted():
    table = read(timed("2025-03-30 01:00", "2025-03-30 02:30", "2025-03-30 04:00"), timezone="Europe/Berlin")
    assert clock(table.times) == ["00:00", "01:30", "02:00"]
    assert "skipped_hour" in codes(table)


def test_a_rare_unreadable_time_costs_only_its_row():
    table = read(timed(*(f"2025-02-{day}" for day in (10, 11, 12, 13, 30, 15, 16, 17, 18, 19))))
    assert "line 6" in notes(table)["bad_rows", None]
    assert 4 not in values(table)["a"]


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (timed("01/02/2025", "02/02/2025"), {}, "Set `day_first`"),
        (timed("01.02.25 10:00"), {}, "Set `day_first`"),
        (timed("25-03-04"), {}, "`year_first`"),
        (timed("25/03/04", "25/03/05"), {}, "`year_first`"),
        (timed("13/02/2025", "02/13/2025"), {}, "both '13/02/2025'.*'02/13/2025'"),
        (timed("13/02/2025"), {"day_first": False}, "Line 2.*cannot be read as a time"),
        (timed("2025-02-28", "2025-02-30"), {}, "Line 3.*cannot be read as a time"),
        (timed("2025-02-27 1230", "2025-02-28 130"), {}, "Line 3.*cannot be read as a time"),
        (timed("2025-02-27", "", "2025-02-28"), {}, "Line 3.*`bad_rows=drop`"),
        (timed("14 maalis 2025", header="Date"), {}, "`time_format`"),
        (timed("2025-01-01;2025-01-02", header="t1;t2"), {}, "'t1' and 't2' hold times.*`time_column`"),
        (timed("2025-01-01"), {"time_format": "%Q"}, "`time_format`"),
        (timed("2025-01-01"), {"time_column": "wen"}, "nearest names are 'when'"),
        ("a\n1\n", {"timezone": "Mars/Olympus"}, "time zone 'Mars/Olympus' is unknown"),
        ("a\n1\n", {"timezone": ""}, "time zone '' is unknown"),
    ],
)
def test_a_refusal_names_the_option_that_settles_it(text, options, cause):
    with pytest.raises(Invalid, match=cause):
        read(text, **options)


def test_rows_that_share_a_time_complete_each_other():
    rows = "".join(
        f"2025-01-01 0{hour}:00,{cells}\n" for hour, cells in [(1, "1,"), (1, ",2"), (2, ",3"), (3, "4,5")]
    )
    assert values(read("t,a,b\n" + rows)) == {"a": [1, None, 4], "b": [2, 3, 5]}
