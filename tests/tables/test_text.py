"""Text files: encodings, separators, quotes, and rows that do not fit."""

import contextlib
import random

import numpy as np
import pytest

from softsense.errors import Invalid
from tests.tables.reading import codes, notes, read, values


@pytest.mark.parametrize(
    "text",
    [
        "a,b\n1.5,-2\n3,4000",
        "\ufeffa,b\r\n1.5,-2\r\n3,4e3\r\n",
        "a,b\r1.5,-2\r3,4000\r",
        "a;b\n1,5;-2\n3;4.000\n",
        "a\tb\n1,5\t\u22122\n3\t4 000\n",
        "a|b\n1.5|-2\n3|4000\n",
        "a b\n1.5 -2\n3 4000\n",
        "# a b\n1,5 -2\n3 4000\n",
        "    a      b\n  ---  -----\n  1.5     -2\n    3   4000\n",
        "sep=;\na;b\n1.5;-2\n3;4000\n",
        '"a","b"\n"1,5","-2"\n\n"3", "4000"\n',
        'a,b\n1.5,-2\n3,"4,000.0"\n',
        "\n a , b \n\n 1.5 , -2 \n  \n3,+4000\n,\n",
        "a,b,\n1.5,-2,\n3,4000,\n",
        "a,b\n1.5,-2,\n3,4000,,\n",
        ",a,,b\n,1.5,,-2\n,3,,4000\n",
    ],
)
def test_spellings_of_one_table_read_alike(text):
    table = read(text)
    assert values(table) == {"a": [1.5, 3], "b": [-2, 4000]}
    assert table.times is None


@pytest.mark.parametrize("text", ["a\n1.5\n2\n", "a\n1,5\n2\n", "Flow rate\n1,5\n2\n"])
def test_a_single_column_is_not_split(text):
    assert list(values(read(text)).values()) == [[1.5, 2]]


@pytest.mark.parametrize("header", ["time a b", "date time a b", "a b"])
def test_a_space_inside_a_time_does_not_shift_the_names(header):
    table = read(f"{header}\n2025-01-02 10:00 1.5 2\n2025-01-02 11:00 3 4\n")
    assert values(table) == {"a": [1.5, 3], "b": [2, 4]}
    assert table.times[1] == np.datetime64("2025-01-02T11:00")


def test_aligned_columns_may_hold_words():
    table = read(
        "Time              Top temp     Flow\n2025-01-02 10:00  I/O Timeout  2.5\n"
        "2025-01-02 11:00  3.5 -4.5\n2025-01-02 12:00  4.5          5.5\n"
    )
    assert values(table) == {"Top temp": [None, 3.5, 4.5], "Flow": [2.5, -4.5, 5.5]}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *(("Temp °C", encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")),
        *((name, "cp1252") for name in ("Débit", "Rücklauf m³/h", "Presión", "Tetthet på topp", "Vazão")),
        ("塔頂温度と還流量", "cp932"),
        ("稳定塔顶温度和压力", "gb18030"),
    ],
)
def test_common_encodings_need_no_option(name, encoding):
    file = f"{name},b\n" + "".join(f"{row}.5,2\n" for row in range(300))
    assert values(read(file.encode(encoding))) == {name: [row + 0.5 for row in range(300)], "b": [2] * 300}


def test_an_accent_far_down_still_shows_the_encoding():
    table = read(("a,b\n" + "1.25,2.5\n" * 40_000 + "Gerät gestört,1\n2,3\n").encode("cp1252"))
    assert codes(table) == {"encoding", "status_text"}


def test_text_that_comes_out_garbled_is_refused_until_its_encoding_is_given():
    file = "Температура верха;b\n1,5;2\n".encode("cp1251")
    with pytest.raises(Invalid, match=r"garbled.*`encoding`"):
        read(file)
    assert values(read(file, encoding="cp1251"))["Температура верха"] == [1.5]


def test_files_joined_end_to_end_are_one_table():
    assert values(read("\ufeffa,b\r\n1.5,2\r\n\ufeffa,b\r\n3,4\r\n")) == {"a": [1.5, 3], "b": [2, 4]}


def test_options_settle_what_the_file_cannot():
    assert values(read("θ;b\n1,234;2\n".encode("cp1253"), encoding="cp1253", decimal=","))["θ"] == [1.234]
    assert values(read("a;b\n1,234;2\n", decimal="."))["a"] == [1234]
    assert values(read("a\n1,2\n", separator=",", header_row=0, data_row=2)) == {
        "column_1": [1],
        "column_2": [2],
    }


@pytest.mark.parametrize("remark", ['"two\nlines"', '6" pipe', '"unclosed', '"a ""b"", c"', "low, then high"])
def test_a_remark_cannot_move_or_swallow_rows(remark):
    table = read(f"a,b,remark\n1,2,{remark}\n3,4,\n5,6,{remark}\n7,8,ok\n")
    assert values(table) == {"a": [1, 3, 5, 7], "b": [2, 4, 6, 8], "remark": [None] * 4}


@pytest.mark.parametrize("row", ["1.25,2.5\n", '"1.25",2.5\n'])
def test_the_end_of_a_long_file_is_read_like_its_start(row):
    table = read("a,b\n" + row * 250_000 + "I/O Timeout,7\n7\n")
    assert len(table.columns[0].values) == 250_001
    assert "1 cell with text, such as 'I/O Timeout'" in notes(table)["status_text", "a"]
    assert "line 250,003" in notes(table)["bad_rows", None]


@pytest.mark.parametrize("broken", ["1,3,5,2", "1,2"])
def test_a_rare_row_that_does_not_fit_is_left_out_and_never_shifted(broken):
    text = "a,b,c\n" + "1,2,3\n" * 20 + broken + "\n1,2,3\n"
    assert values(read(text)) == {"a": [1] * 21, "b": [2] * 21, "c": [3] * 21}
    with pytest.raises(Invalid, match="Line 22 has"):
        read(text, bad_rows="refuse")


def test_rows_may_leave_out_their_last_empty_cells():
    table = read("a,b,lab\n1,2\n1,2\n1,2,3\n1,2\n")
    assert values(table)["lab"] == [None, None, 3, None]
    assert "short_rows" in codes(table)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (b"", {}, "is empty"),
        ("\ufeff \r\n", {}, "is empty"),
        ("a,b\n\n", {}, "only a header"),
        (b"%PDF-1.4\n1 0 obj", {}, "not a table.*pdf"),
        (b"\x89PNG\r\n\x1a\n\0\0", {}, "not a table.*png"),
        (bytes(range(256)), {}, "not a table.*binary"),
        ('[{"a": 1, "b": 2}]', {}, "not a table.*JSON"),
        ("<!DOCTYPE html>\n<p>1</p>", {}, "not a table.*HTML"),
        ("Dear Ann,\nhere, at last, are the data.\n", {}, "not a table"),
        ("This is not a table at all", {}, "not a table"),
        ("t\n2025-01-01\n2025-01-01\n", {}, "not a table: it has only times"),
        ("a,b\nx,y\n", {}, "not a table: no column holds numbers"),
        ("a,b\n1,2\n\n3\n4,5\n", {}, "Line 4 has 1 cell, but the table has 2"),
        ('a,b\n1,"x\ny"\n1,2\n3,4,5\n', {}, "Line 5 has 3 cells"),
        ("a,b\n1,5,2,5\n3,5,4,5\n", {}, "2 names.*quote them"),
        ("a\n1\n", {"encoding": "hex"}, "encoding 'hex' is unknown"),
        (b"\xb0C\n1\n", {"encoding": "utf-8"}, "not valid utf-8"),
    ],
)
def test_a_refusal_names_its_cause(data, options, cause):
    with pytest.raises(Invalid, match=cause):
        read(data, **options)


@pytest.mark.parametrize(
    "sound",
    [
        b't,a,b\n2025-01-13 10:00:00+01:00,1.5,Bad\n14/01/2025 1:00 PM,"2",3\n',
        b"Report\nTag;Date;Time;Value;Quality;Unit\nA1;13.1.25;10:00;1,5;192;kPa\nB1;14.1.25;11:00;<2;0;K\n",
        b"A1,,B1,\nTime,Value,Time,Value\n45000.5,1,45000.5,2\n45001.5,-9999,,\nTotal,1,,2\n",
        b"title\n  a   b\n  1   2.5\n  3   4\n",
    ],
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(sound):
    rng = random.Random(0)
    for _ in range(20):
        data = bytearray(sound)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 9])] = [rng.choice(b'\n\r\t,;"\xff .-:09e')]
        with contextlib.suppress(Invalid):
            assert not any(np.isinf(column.values).any() for column in read(bytes(data)).columns)
