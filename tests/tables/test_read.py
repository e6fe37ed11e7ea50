import contextlib
import random

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from softsense.errors import Invalid, TooLarge
from softsense.tables import ReadOptions, read_table


def read(data, **options):
    return read_table(data if isinstance(data, bytes) else data.encode(), ReadOptions(**options))


def values(table):
    return {column.name: column.values.tolist() for column in table.columns}


def notes(table):
    return {(note.code, note.column): note.message for note in table.notes}


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1.5,-2\n3,4000",
        "\ufeffa,b\r\n1.5,-2\r\n3,4e3\r\n",
        "a,b\r1.5,-2\r3,4000\r",
        "a;b\n1,5;-2\n3;4.000\n",
        "a\tb\n1,5\t\u22122\n3\t4 000\n",
        '"a","b"\n"1,5","-2"\n\n"3", "4000"\n',
        'a,b\n1.5,-2\n3,"4,000.0"\n',
        "\n a , b \n\n 1.5 , -2 \n  \n3,+4000\n,\n",
        "a,b,\n1.5,-2,\n3,4000,\n",
    ],
)
def test_spellings_of_one_table_read_alike(text):
    table = read(text)
    assert values(table) == {"a": [1.5, 3], "b": [-2, 4000]}
    assert table.times is None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_need_no_option(encoding):
    assert values(read("Temp °C,b\n1,2\n".encode(encoding))) == {"Temp °C": [1], "b": [2]}


def test_options_settle_what_the_file_cannot():
    assert values(read("θ;b\n1,234;2\n".encode("cp1253"), encoding="cp1253", decimal=","))["θ"] == [1.234]
    assert values(read("a;b\n1,234;2\n", decimal="."))["a"] == [1234]


def test_empty_text_and_non_finite_cells_are_missing_and_counted():
    table = read('a,b,remark\nBad,1,ok\n,NaN,"two\nlines"\n2,1e999,\n3,-inf,ok\n')
    assert_array_equal(table.columns[0].values, [np.nan, np.nan, 2, 3])
    assert_array_equal(table.columns[1].values, [1, np.nan, np.nan, np.nan])
    assert np.isnan(table.columns[2].values).all()
    found = notes(table)
    assert set(found) == {
        ("status_text", "a"),
        ("empty_cells", "a"),
        ("status_text", "b"),
        ("text_column", "remark"),
    }
    assert "3 cells with text, such as 'NaN'" in found["status_text", "b"]


@pytest.mark.parametrize("row", ["1.25,2.5\n", '"1.25",2.5\n'])
def test_the_end_of_a_long_file_is_read_like_its_start(row):
    start = "a,b\n" + row * 250_000
    table = read(start + "I/O Timeout,7\n")
    assert len(table.columns[0].values) == 250_001
    assert "1 cell with text, such as 'I/O Timeout'" in notes(table)["status_text", "a"]
    with pytest.raises(Invalid, match="Line 250,002 has 1 cell"):
        read(start + "7\n")


def test_repeated_and_empty_names_become_distinct():
    table = read("a,a,,a_2\n1,2,3,4\n")
    assert values(table) == {"a": [1], "a_3": [2], "column_3": [3], "a_2": [4]}
    assert set(notes(table)) == {("renamed_column", "a_3"), ("renamed_column", "column_3")}


@pytest.mark.parametrize(
    ("cell", "options", "utc"),
    [
        ("2025-03-04", {}, "2025-03-04"),
        ("2025/3/4 5:06", {}, "2025-03-04T05:06"),
        ("2025-03-04T05:06:07.25Z", {"timezone": "Asia/Tokyo"}, "2025-03-04T05:06:07.25"),
        ("2025-03-04 05:06:07-0330", {"timezone": "Asia/Tokyo"}, "2025-03-04T08:36:07"),
        ("2025-07-04 05:06", {"timezone": "Europe/Berlin"}, "2025-07-04T03:06"),
        ("13.03.2025 05:06", {}, "2025-03-13T05:06"),
        ("3/13/2025 12:06:00 AM", {}, "2025-03-13T00:06"),
        ("3/13/2025 1:06pm", {}, "2025-03-13T13:06"),
        ("04/03/25", {"day_first": True}, "2025-03-04"),
        ("04/03/2025", {"day_first": False}, "2025-04-03"),
    ],
)
def test_times_come_out_in_utc(cell, options, utc):
    table = read(f"a,when\n1,{cell}\n", **options)
    assert values(table) == {"a": [1]}
    assert table.times.dtype == "datetime64[us]"
    assert table.times[0] == np.datetime64(utc)


def test_rows_are_sorted_stably_whatever_the_form_of_their_times():
    table = read("t,a\n2025-01-02,1\n2025-01-01 09:00,2\n2025-01-02T01:00+01:00,3\n", timezone="UTC")
    assert values(table) == {"a": [2, 1, 3]}
    assert set(notes(table)) == {("reordered", None), ("repeated_times", None)}


def test_one_date_settles_the_order_of_day_and_month_for_all():
    assert read("t,a\n01/02/2025,1\n13/02/2025,2\n").times[0] == np.datetime64("2025-02-01")


def test_the_time_column_can_be_chosen():
    table = read("reported,sampled,a\n2025-01-02,2025-01-01,1\n", time_column="Sampled")
    assert table.times[0] == np.datetime64("2025-01-01")


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b"", {}, "is empty"),
        ("\ufeff \r\n", {}, "is empty"),
        ("a,b\n\n", {}, "only a header"),
        (b"%PDF-1.4\n1 0 obj", {}, "not a table.*pdf"),
        (b"\x89PNG\r\n\x1a\n\0\0", {}, "not a table.*png"),
        (b"PK\3\4\0\0", {}, "not a table.*zip"),
        (bytes(range(256)), {}, "not a table.*binary"),
        ('[{"a": 1, "b": 2}]', {}, "not a table.*JSON"),
        ("<!DOCTYPE html>\n<p>1</p>", {}, "not a table.*HTML"),
        ("Dear Ann,\nhere, at last, are the data.\n", {}, "not a table"),
        ("This is not a table at all", {}, "not a table"),
        ("a,b\nx,y\n", {}, "not a table: no column holds numbers"),
        ("a,b\n1,2\n\n3\n", {}, "Line 4 has 1 cell, but the header has 2"),
        ('a,b\n1,"x\ny"\n3,4,5\n', {}, "Line 4 has 3 cells"),
        ('a,b\n1,"2\n3,4\n', {}, "Line 2 is not valid CSV"),
        ("1,2\n3,4\n", {}, "not column names"),
        ("Report,,\na,b,c\n1,2,3\n", {}, "line 2, under a title"),
        ("a,b\n1,2\nTotal,2\n", {}, "Line 3 is a summary"),
        ("tag,time,value\nTI1,2025-01-01,1\nTI2,2025-01-01,2\n", {}, "one column for each tag"),
        ("a;b\n1,234;2\n", {}, "'1,234'.*`decimal`"),
        ("a;b\n1,5;2,5\n3.5;4\n", {}, "Line 3 has '3.5'.*`decimal`"),
        ("t,a\n01/02/2025,1\n", {}, "Set `day_first`"),
        ("t,a\n25-03-04,1\n", {}, "`day_first`"),
        ("t,a\n13/02/2025,1\n02/13/2025,2\n", {}, "Line 3.*cannot be read as a time"),
        ("t,a\n2025-02-28,1\n2025-02-30,2\n", {}, "Line 3.*cannot be read as a time"),
        ("t,a\n2025-02-28,1\n,2\n", {}, "Line 3.*cannot be read as a time"),
        ("t,a\n21-Aug-00 10:00,1\n", {}, "cannot be read as a time"),
        ("d,t,a\n2025-01-01,10:00,1\n", {}, "Join them"),
        ("d;t;a\n13/01/2025;18.00.00;1\n", {}, "Join them"),
        ("t1,a,t2,b\n2025-01-01,1,2025-01-02,2\n", {}, "'t1' and 't2' hold times.*`time_column`"),
        ("t,a\n2025-10-26 02:30,1\n", {"timezone": "Europe/Berlin"}, "skipped or repeated"),
        ("a\n1\n", {"timezone": "Mars/Olympus"}, "time zone 'Mars/Olympus' is unknown"),
        ("a\n1\n", {"timezone": ""}, "time zone '' is unknown"),
        ("a\n1\n", {"encoding": "hex"}, "encoding 'hex' is unknown"),
        (b"\xb0C\n1\n", {"encoding": "utf-8"}, "not valid utf-8"),
        ("time,a\n2025-01-01,1\n", {"time_column": "tme"}, "nearest names are 'time'"),
    ],
)
def test_a_refusal_names_its_cause(data, options, cause):
    with pytest.raises(Invalid, match=cause):
        read(data, **options)


@pytest.mark.parametrize("columns", [10_001, 5_000_000])
def test_too_many_columns_are_refused(columns):
    with pytest.raises(TooLarge, match="10,000"):
        read("a," * (columns - 1) + "a\n1\n")


def test_a_damaged_file_is_read_or_refused_and_never_crashes():
    rng = random.Random(0)
    sound = b't,a,b\n2025-01-13 10:00:00+01:00,1.5,Bad\n14/01/2025 1:00 PM,"2",3\n'
    for _ in range(300):
        data = bytearray(sound)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 9])] = [rng.choice(b'\n\r\t,;"\0\xff .-:09e')]
        with contextlib.suppress(Invalid):
            table = read(bytes(data))
            assert not any(np.isinf(column.values).any() for column in table.columns)
